"""Telling a skill that fails to load from one that is not meant to: a clone, a plugin that is off, an example."""

import os
from collections.abc import Mapping
from functools import cached_property

from skillshelf.analysis.findings.facts import FACTS, Facts, is_skill_file
from skillshelf.disk.walk import SKILL_FILE
from skillshelf.model.checks import Checks
from skillshelf.model.disk import Disk, Kind, ancestors, is_within, join
from skillshelf.model.errors import UnreadableError
from skillshelf.model.inventory import Inventory
from skillshelf.model.placement import ENABLED, Placement, SourceKind, State

_NEVER_MEANT = (SourceKind.LEFTOVER, SourceKind.SYNCED, SourceKind.BUILT_IN)
_SET_ASIDE = ("disabled", "archive", "deprecated", "backup")


class LoadFailures:
    def __init__(self, inventory: Inventory, checks: Mapping[str, Checks]) -> None:
        self._inventory = inventory
        self._disk = inventory.disk
        self._checks = checks

    def is_one(self, placement: Placement) -> bool:
        source = placement.source
        if placement.parked or placement.state is State.OFF or source.kind in _NEVER_MEANT or not placement.path:
            return False
        if placement.state is State.REJECTED:
            return True
        if self._is_set_aside(placement):
            return False
        if self._checks[placement.agent].is_meant_to_load(self._inventory.setup(placement.agent), placement):
            return True
        in_use = not source.plugin or (placement.agent, source.plugin) in self._plugins_in_use
        return in_use and is_skill_file(placement.path) and self._is_damaged(placement)

    @cached_property
    def _plugins_in_use(self) -> set[tuple[str, str]]:
        placements = (p for skill in self._inventory.skills for p in skill.placements)
        return {(p.agent, p.source.plugin) for p in placements if p.state in ENABLED}

    def _is_set_aside(self, placement: Placement) -> bool:
        """In a hidden or archive folder, or inside another skill."""
        root, folder = placement.source.root, os.path.dirname(placement.path)
        if not root or not is_within(folder, root):
            return False
        for step in ancestors(folder):
            if step == root:
                break
            name = os.path.basename(step)
            if name.startswith((".", "_")) or name.lower().endswith(_SET_ASIDE):
                return True
            if step != folder and self._disk.kind(join(step, SKILL_FILE)) is Kind.FILE:
                return True
        return False

    def _is_damaged(self, placement: Placement) -> bool:
        if os.path.basename(placement.path) != SKILL_FILE:
            return is_misnamed_skill(self._disk, placement.path)
        return _facts(self._disk, placement.file) is None


def is_misnamed_skill(disk: Disk, path: str) -> bool:
    """Whether a file such as skill.md is meant as a skill, and is not a page about skills."""
    folder = os.path.dirname(path)
    if SKILL_FILE in disk.children(folder):
        return False
    facts = _facts(disk, path)
    return os.path.basename(os.path.dirname(folder)) == "skills" or bool(facts and facts.name)


def _facts(disk: Disk, path: str) -> Facts | None:
    try:
        return disk.read(path, FACTS)
    except UnreadableError:
        return None
