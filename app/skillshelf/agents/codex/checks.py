"""Why the client rejects or hides a skill, and the setting or field behind each cause."""

import os
from collections.abc import Sequence
from typing import ClassVar

from skillshelf.agents.codex.client import codex_home
from skillshelf.agents.codex.loadout import CodexLoadout
from skillshelf.agents.codex.policy import Policy, policy_of
from skillshelf.model.catalog import Catalog, Entry
from skillshelf.model.checks import Checks, Fault, Rejections
from skillshelf.model.disk import Kind, join
from skillshelf.model.loadout import Loadout, Workspace
from skillshelf.model.placement import Placement, SourceKind, State


class CodexChecks(Checks):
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

    def is_meant_to_load(self, loadout: Loadout, placement: Placement) -> bool:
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

    def fix(self, loadout: Loadout, placement: Placement) -> str:
        assert isinstance(loadout, CodexLoadout)
        if placement.state is State.NAME_ONLY:
            return loadout.notes[0]  # it names the setting and the file that decides it
        if placement.state not in (State.MANUAL_ONLY, State.NOT_LOADED):
            return ""
        policy = policy_of(loadout.disk, os.path.dirname(placement.file)) if placement.path else Policy(True)
        if policy.for_other_products:
            return "Add codex to policy.products in its agents/openai.yaml."
        if placement.state is State.NOT_LOADED:
            is_linked = loadout.disk.is_link(placement.path) and loadout.disk.kind(placement.path) is Kind.FILE
            return "Link the skill's folder instead of its SKILL.md." if is_linked else ""
        if not policy.manual_only:
            return loadout.notes[0]
        if placement.source.kind is SourceKind.BUILT_IN:
            return f"Type ${placement.name} to run it."
        return f"Type ${placement.name} to run it, or remove allow_implicit_invocation from its agents/openai.yaml."
