"""Says why the client rejects or hides a skill, and names the setting or field behind each cause."""

import os
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

from skillshelf.agents.codex.client import codex_home
from skillshelf.agents.codex.config import RULES_SETTING
from skillshelf.agents.codex.loading import CodexSetup
from skillshelf.agents.codex.policy import Policy, policy_of
from skillshelf.disk.walk import SKILL_FILE
from skillshelf.model.agent_setup import Setup, Workspace
from skillshelf.model.catalog import Catalog, Entry
from skillshelf.model.checks import Checks, Fault, Obstacle, Rejections
from skillshelf.model.disk import Disk, Kind, is_within, join
from skillshelf.model.placement import Placement, SourceKind, State


class CodexChecks(Checks):
    """Tells findings and diagnoses what is particular to Codex."""

    home_variable = "CODEX_HOME"
    rejections: ClassVar[Rejections] = {
        Fault.ENCODING: ("not UTF-8", "no frontmatter"),
        Fault.BYTE_ORDER_MARK: ("byte-order mark",),
        Fault.NO_FRONTMATTER: ("no frontmatter", "no closing", "CR alone"),
        Fault.INVALID_YAML: ("cannot read its frontmatter",),
        Fault.NO_DESCRIPTION: ("description",),
        Fault.LONG_NAME: ("name has",),
    }

    def personal_folder(self, workspace: Workspace) -> str:
        return join(codex_home(workspace), "skills")

    def is_meant_to_load(self, setup: Setup, placement: Placement) -> bool:
        """Returns whether the search of a skills folder left it out: as a link, as too deep, or past its limits."""
        return not placement.entry and not placement.source.plugin

    def served_before(self, catalog: Catalog, entry: Entry, now: float) -> Sequence[Entry]:
        """Returns the earlier entries for a dropped one, and all the others for a cut one, as texts grow in step."""
        if entry.state is State.DROPPED:
            return super().served_before(catalog, entry, now)
        return [other for other in catalog.entries if other is not entry]

    def sharing_rule(self, catalog: Catalog) -> str:
        if len(catalog.sent) < len(catalog.entries):
            return "Names and paths alone do not fit, so they are kept in catalog order and the rest are dropped."
        return "Names and paths go first, and all descriptions are cut to about the same length."

    def is_switched_off(self, setup: Setup, plugin: str) -> bool:
        assert isinstance(setup, CodexSetup)
        return setup.config.get("plugins", plugin, "enabled") is False

    def ignored_switch(self, setup: Setup, placement: Placement) -> Obstacle | None:
        """Returns the first `[[skills.config]]` entry that is meant to switch the skill off and does not."""
        assert isinstance(setup, CodexSetup)
        for layer in setup.config.layers:
            for entry in layer.get(*RULES_SETTING) or ():
                if entry["enabled"]:
                    continue
                if cause := _why_ignored(setup, layer.path, entry, placement):
                    where = setup.workspace.shorten(layer.path)
                    return Obstacle(
                        explanation=f"A [[skills.config]] entry in {where} is meant to switch it off, but {cause}.",
                        fix="Switch it off with skillshelf, which uses a way that works, or remove that entry.",
                    )
        return None

    def fix(self, setup: Setup, placement: Placement) -> str:
        assert isinstance(setup, CodexSetup)
        if placement.state is State.NAME_ONLY:
            return _note_on_setting(setup)
        if placement.state not in (State.MANUAL_ONLY, State.NOT_LOADED):
            return ""

        policy = _policy(setup.disk, placement)
        if policy.for_other_products:
            return "Add codex to policy.products in its agents/openai.yaml."
        if placement.state is State.NOT_LOADED:
            if _is_linked_file(setup.disk, placement.path):
                return "Link the skill's folder instead of its SKILL.md."
            return ""
        if not policy.manual_only:
            return _note_on_setting(setup)
        if placement.source.kind is SourceKind.BUILT_IN:
            return f"Type ${placement.name} to run it."
        return f"Type ${placement.name} to run it, or remove allow_implicit_invocation from its agents/openai.yaml."


def _note_on_setting(setup: CodexSetup) -> str:
    """Returns the note that names the setting which holds all skills back, and the file that decides it."""
    return setup.notes[0]


def _policy(disk: Disk, placement: Placement) -> Policy:
    """Returns a held-back skill's policy. A system skill with no file yet is taken to be manual by its own."""
    if not placement.path:
        return Policy(manual_only=True)
    return policy_of(disk, os.path.dirname(placement.file))


def _is_linked_file(disk: Disk, path: str) -> bool:
    return disk.is_link(path) and disk.kind(path) is Kind.FILE


def _why_ignored(setup: CodexSetup, config_file: str, entry: Mapping[str, Any], placement: Placement) -> str:
    """Returns a clause on why an entry misses the skill that it is meant for.

    Returns nothing for an entry about another skill, and for one that works and that a later one outvotes.
    """
    shorten = setup.workspace.shorten
    name = entry.get("name", "").strip()
    path = ""
    if "path" in entry:
        path = setup.disk.resolve(setup.workspace.absolute(entry["path"], os.path.dirname(config_file)))

    if name == placement.name or path == placement.file:
        if not any(layer.path == config_file for layer in setup.config.own):
            return f"Codex takes such entries only from {shorten(setup.config.user.path)} and profiles"
        if name and path:
            return "it has both a name and a path"
        return ""
    if path == os.path.dirname(placement.file):
        return f"its path names the folder, and not the {SKILL_FILE} in it"
    if _lacks_the_prefix(setup, name, placement):
        return f"the skill's whole name is {placement.name}"
    if _is_in_another_version(setup, path, placement):
        return f"its path is that of another version of the plugin: {shorten(path)}"
    return ""


def _lacks_the_prefix(setup: CodexSetup, name: str, placement: Placement) -> bool:
    """Returns whether the name is this skill's without its `PLUGIN:`, and is no other skill's."""
    _, _, unprefixed_name = placement.name.partition(":")
    if not name or name != unprefixed_name:
        return False
    return not any(other.name == name for other in setup.placements)


def _is_in_another_version(setup: CodexSetup, path: str, placement: Placement) -> bool:
    """Returns whether the path was this skill's before an update moved its plugin into a new version's folder."""
    if _folder_name(path) != _folder_name(placement.file):
        return False
    for plugin in setup.plugins:
        if plugin.key == placement.source.plugin:
            all_versions = setup.disk.resolve(os.path.dirname(plugin.folder))
            return is_within(path, all_versions)
    return False


def _folder_name(file: str) -> str:
    return os.path.basename(os.path.dirname(file))
