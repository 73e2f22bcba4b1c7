"""Decides what the client makes of each file that it finds."""

import os

from skillshelf.agents.codex.client import AGENT_ID, SystemSkill
from skillshelf.agents.codex.config import CATALOG_SETTING, SYSTEM_SKILLS_SETTING, Config, Rules
from skillshelf.agents.codex.discovery import Found, Root
from skillshelf.agents.codex.fields import FIELDS, NAME_LIMIT, Fields, one_line
from skillshelf.agents.codex.plugins.manifests import Prefixes
from skillshelf.agents.codex.policy import Policy, policy_of
from skillshelf.disk.walk import SKILL_FILE
from skillshelf.model.agent_setup import Workspace
from skillshelf.model.disk import Disk
from skillshelf.model.errors import UnreadableError
from skillshelf.model.placement import Placement, SourceKind, State, fileless

DESCRIPTION_CAP = 1024
_PREFIXED_NAME_LIMIT = 129
_ELLIPSIS = "..."

Verdict = tuple[State, str]  # with the reason for it


class States:
    """Turns files into placements. Give it the files in the client's order, as the first way to a file counts."""

    def __init__(self, disk: Disk, workspace: Workspace, config: Config) -> None:
        self._disk = disk
        self._shorten = workspace.shorten
        self._rules = Rules(disk, workspace, config)
        self._prefixes = Prefixes(disk)
        self._loaded_files: set[str] = set()
        self._why_no_system_skills = self._why_off(config, SYSTEM_SKILLS_SETTING)
        self._why_no_catalog = self._why_off(config, CATALOG_SETTING)
        self._names_only = config.names_only

    def _why_off(self, config: Config, keys: tuple[str, ...]) -> str:
        """Returns a clause on where a setting is false, or nothing if it is not."""
        if layer := config.switched_off_in(*keys):
            return f"{'.'.join(keys)} is false in {self._shorten(layer.path)}"
        return ""

    def place(self, found: Found) -> Placement:
        """Returns the placement of a file, with the name, text and state that the client gives it."""
        fields = self._read(found.file)
        folder = os.path.dirname(found.file)
        own_name = fields.name or one_line(os.path.basename(folder))
        name = self._prefix(found.root, folder) + own_name

        fault = fields.error or _name_fault(own_name, name)
        verdict = self._why_not_loaded(found, fault)
        if verdict is None:
            verdict = self._visibility(name, found.file, policy_of(self._disk, folder))
        state, reason = verdict

        return Placement(
            agent=AGENT_ID,
            name=name,
            source=found.root.source,
            path=found.path,
            file=found.file,
            state=state,
            reason=reason,
            entry=found.entry,
            parked=found.parked,
            description=fields.description,
            text=_capped(fields.description),
        )

    def place_unpacked_later(self, root: Root, skill: SystemSkill) -> Placement:
        """Returns the placement of a system skill that the client has yet to write to the disk."""
        verdict = self._system_skills_off()
        if verdict is None:
            future_file = os.path.join(root.real, skill.name, SKILL_FILE)
            policy = Policy(manual_only=not skill.length)
            verdict = self._visibility(skill.name, future_file, policy)
        state, reason = verdict

        return Placement(
            agent=AGENT_ID,
            name=skill.name,
            source=root.source,
            path="",
            file=fileless(AGENT_ID, skill.name),
            state=state,
            reason=reason,
        )

    def _read(self, file: str) -> Fields:
        try:
            return self._disk.own_reading(file, FIELDS)
        except UnreadableError as error:
            return Fields(error=str(error))

    def _prefix(self, root: Root, folder: str) -> str:
        if root.plugin:
            return f"{root.plugin.name}:"
        return self._prefixes.of(folder)

    def _system_skills_off(self) -> Verdict | None:
        if self._why_no_system_skills:
            return State.OFF, f"{self._why_no_system_skills}."
        return None

    def _why_not_loaded(self, found: Found, fault: str) -> Verdict | None:
        """Returns the verdict on a file that its place or its own fault keeps from loading, or else None."""
        if found.parked:
            return State.OFF, "It is in the disabled folder."
        if self._why_no_system_skills and found.root.source.kind is SourceKind.BUILT_IN:
            return self._system_skills_off()
        plugin = found.root.plugin
        if plugin and plugin.inactive:
            return State.NOT_LOADED, plugin.inactive
        if plugin and plugin.portable and found.route.count(os.sep) != 1:
            return State.NOT_LOADED, "A plugin in the portable format loads only skills/NAME/SKILL.md."
        if fault:
            return State.REJECTED, fault
        return None

    def _visibility(self, name: str, file: str, policy: Policy) -> Verdict:
        """Returns the verdict on a sound file, and notes the file as loaded if it is."""
        if policy.for_other_products:
            return State.NOT_LOADED, "policy.products in its agents/openai.yaml leaves Codex out."
        rule = self._rules.deciding(name, file)
        if rule and not rule.enabled:
            where = self._shorten(rule.file)
            return State.OFF, f"A [[skills.config]] entry in {where} switches it off by {rule.selector}."
        if file in self._loaded_files:
            return State.SHADOWED, "The same file is already loaded by another path."

        self._loaded_files.add(file)
        if policy.manual_only:
            return State.MANUAL_ONLY, f"Its agents/openai.yaml forbids implicit use, so only typing ${name} runs it."
        if self._why_no_catalog:
            return State.MANUAL_ONLY, f"{self._why_no_catalog}, so Codex sends no catalog."
        if self._names_only:
            return State.NAME_ONLY, "Codex sends no descriptions until features.omit_skill_descriptions is false."
        return State.DESCRIBED, ""


def _name_fault(own_name: str, prefixed_name: str) -> str:
    """Returns a sentence on a name that is too long, or nothing."""
    for name, limit in ((own_name, NAME_LIMIT), (prefixed_name, _PREFIXED_NAME_LIMIT)):
        if len(name) > limit:
            return f"Its name has {len(name):,} characters, and Codex allows {limit}."
    return ""


def _capped(description: str) -> str:
    if len(description) <= DESCRIPTION_CAP:
        return description
    return description[: DESCRIPTION_CAP - len(_ELLIPSIS)] + _ELLIPSIS
