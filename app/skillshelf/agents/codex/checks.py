"""Why the client rejects or hides a skill, and the setting or field behind each cause."""

import os
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

from skillshelf.agents.codex.client import codex_home
from skillshelf.agents.codex.loading import CodexSetup
from skillshelf.agents.codex.policy import Policy, policy_of
from skillshelf.disk.walk import SKILL_FILE
from skillshelf.model.agent_setup import Setup, Workspace
from skillshelf.model.catalog import Catalog, Entry
from skillshelf.model.checks import Checks, Fault, Obstacle, Rejections
from skillshelf.model.disk import Kind, is_within, join
from skillshelf.model.placement import Placement, SourceKind, State


class CodexChecks(Checks):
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
        """The search of a skills folder left it out: a linked file, one too deep, or one past the search's limits."""
        return not placement.entry and not placement.source.plugin

    def served_before(self, catalog: Catalog, entry: Entry, now: float) -> Sequence[Entry]:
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
        assert isinstance(setup, CodexSetup)
        for layer in setup.config.layers:
            for rule in layer.get("skills", "config") or ():
                if rule.get("enabled") is False and (cause := _why_ignored(setup, layer.path, rule, placement)):
                    where = setup.workspace.shorten(layer.path)
                    return Obstacle(
                        f"A [[skills.config]] entry in {where} is meant to switch it off, but {cause}.",
                        "Switch it off with skillshelf, which uses a way that works, or remove that entry.",
                    )
        return None

    def fix(self, setup: Setup, placement: Placement) -> str:
        assert isinstance(setup, CodexSetup)
        if placement.state is State.NAME_ONLY:
            return setup.notes[0]  # it names the setting and the file that decides it
        if placement.state not in (State.MANUAL_ONLY, State.NOT_LOADED):
            return ""
        policy = policy_of(setup.disk, os.path.dirname(placement.file)) if placement.path else Policy(True)
        if policy.for_other_products:
            return "Add codex to policy.products in its agents/openai.yaml."
        if placement.state is State.NOT_LOADED:
            is_linked = setup.disk.is_link(placement.path) and setup.disk.kind(placement.path) is Kind.FILE
            return "Link the skill's folder instead of its SKILL.md." if is_linked else ""
        if not policy.manual_only:
            return setup.notes[0]
        if placement.source.kind is SourceKind.BUILT_IN:
            return f"Type ${placement.name} to run it."
        return f"Type ${placement.name} to run it, or remove allow_implicit_invocation from its agents/openai.yaml."


def _why_ignored(setup: CodexSetup, file: str, rule: Mapping[str, Any], placement: Placement) -> str:
    """Empty for a rule about another skill, and for one that works and that a later one outvotes."""
    disk, workspace, folder = setup.disk, setup.workspace, os.path.dirname(placement.file)
    name = str(rule.get("name", "")).strip()
    path = disk.resolve(workspace.absolute(str(rule["path"]), os.path.dirname(file))) if "path" in rule else ""
    if name == placement.name or path == placement.file:
        if all(file != layer.path for layer in setup.config.own):
            return f"Codex takes such entries only from {workspace.shorten(setup.config.user.path)} and profiles"
        return "it has both a name and a path" if name and path else ""
    if path == folder:
        return f"its path names the folder, and not the {SKILL_FILE} in it"
    if name and name == placement.name.partition(":")[2] and all(p.name != name for p in setup.placements):
        return f"the skill's whole name is {placement.name}"
    plugin = next((plugin for plugin in setup.plugins if plugin.key == placement.source.plugin), None)
    was_this = os.path.basename(os.path.dirname(path)) == os.path.basename(folder)
    # An update moves a plugin into the folder of its new version.
    if was_this and plugin and is_within(path, disk.resolve(os.path.dirname(plugin.folder))):
        return f"its path is that of another version of the plugin: {workspace.shorten(path)}"
    return ""
