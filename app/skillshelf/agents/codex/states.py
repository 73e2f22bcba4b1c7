"""What the client makes of each file that it finds."""

import os

from skillshelf.agents.codex.client import AGENT_ID, SystemSkill
from skillshelf.agents.codex.config import Config, Rules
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

Verdict = tuple[State, str]


class States:
    """Give it the files in the client's order: the first way to a file is the one that counts."""

    def __init__(self, disk: Disk, workspace: Workspace, config: Config) -> None:
        self._disk = disk
        self._shorten = workspace.shorten
        self._rules = Rules(disk, workspace, config)
        self._prefixes = Prefixes(disk)
        self._loaded: set[str] = set()
        self._no_system_skills = self._switched_off(config, "skills", "bundled", "enabled")
        self._no_catalog = self._switched_off(config, "skills", "include_instructions")
        self._names_only = config.names_only

    def _switched_off(self, config: Config, *keys: str) -> str:
        layer = config.origin(*keys)
        return f"{'.'.join(keys)} is false in {self._shorten(layer.path)}" if layer and not layer.get(*keys) else ""

    def place(self, found: Found) -> Placement:
        try:
            fields = self._disk.own_reading(found.file, FIELDS)
        except UnreadableError as error:
            fields = Fields(error=str(error))
        folder, plugin = os.path.dirname(found.file), found.root.plugin
        own_name = fields.name or one_line(os.path.basename(folder))
        name = (f"{plugin.name}:" if plugin else self._prefixes.of(folder)) + own_name
        state, reason = self._why_not_loaded(found, fields.error or _name_fault(own_name, name)) or self._visibility(
            name, found.file, policy_of(self._disk, folder)
        )
        text = fields.description
        if len(text) > DESCRIPTION_CAP:
            text = text[: DESCRIPTION_CAP - len(_ELLIPSIS)] + _ELLIPSIS
        return Placement(
            AGENT_ID, name, found.root.source, found.path, found.file, state, reason, found.entry, found.parked,
            description=fields.description, text=text,
        )  # fmt: skip

    def place_unpacked_later(self, root: Root, skill: SystemSkill) -> Placement:
        """A system skill that is not on disk yet."""
        file = os.path.join(root.real, skill.name, SKILL_FILE)
        state, reason = self._system_verdict() or self._visibility(skill.name, file, Policy(not skill.length))
        return Placement(AGENT_ID, skill.name, root.source, "", fileless(AGENT_ID, skill.name), state, reason)

    def _system_verdict(self) -> Verdict | None:
        return (State.OFF, f"{self._no_system_skills}.") if self._no_system_skills else None

    def _why_not_loaded(self, found: Found, fault: str) -> Verdict | None:
        plugin = found.root.plugin
        if found.parked:
            return State.OFF, "It is in the disabled folder."
        if found.root.source.kind is SourceKind.BUILT_IN and (verdict := self._system_verdict()):
            return verdict
        if plugin and plugin.inactive:
            return State.NOT_LOADED, plugin.inactive
        if plugin and plugin.portable and found.route.count(os.sep) != 1:
            return State.NOT_LOADED, "A plugin in the portable format loads only skills/NAME/SKILL.md."
        return (State.REJECTED, fault) if fault else None

    def _visibility(self, name: str, file: str, policy: Policy) -> Verdict:
        if policy.for_other_products:
            return State.NOT_LOADED, "policy.products in its agents/openai.yaml leaves Codex out."
        if (rule := self._rules.deciding(name, file)) and not rule.enabled:
            where = self._shorten(rule.file)
            return State.OFF, f"A [[skills.config]] entry in {where} switches it off by {rule.selector}."
        if file in self._loaded:
            return State.SHADOWED, "The same file is already loaded by another path."
        self._loaded.add(file)
        if policy.manual_only:
            return State.MANUAL_ONLY, f"Its agents/openai.yaml forbids implicit use, so only typing ${name} runs it."
        if self._no_catalog:
            return State.MANUAL_ONLY, f"{self._no_catalog}, so Codex sends no catalog."
        if self._names_only:
            return State.NAME_ONLY, "Codex sends no descriptions until features.omit_skill_descriptions is false."
        return State.DESCRIBED, ""


def _name_fault(own_name: str, prefixed: str) -> str:
    for name, limit in ((own_name, NAME_LIMIT), (prefixed, _PREFIXED_NAME_LIMIT)):
        if len(name) > limit:
            return f"Its name has {len(name):,} characters, and Codex allows {limit}."
    return ""
