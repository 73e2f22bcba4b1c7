"""Tells a skill that fails to load from one that is not meant to: a clone, a plugin that is off, an example."""

import os
from collections.abc import Mapping
from functools import cached_property

from skillshelf.analysis.findings.facts import FACTS, Facts
from skillshelf.disk.walk import SKILL_FILE, is_skill_file
from skillshelf.model.checks import Checks
from skillshelf.model.disk import Disk, Kind, ancestors, is_within, join
from skillshelf.model.errors import UnreadableError
from skillshelf.model.inventory import Inventory
from skillshelf.model.placement import ENABLED, Placement, SourceKind, State

_NEVER_MEANT_TO_LOAD = (SourceKind.LEFTOVER, SourceKind.SYNCED, SourceKind.BUILT_IN)
_SET_ASIDE_ENDINGS = ("disabled", "archive", "deprecated", "backup")  # of folders' names


class LoadFailures:
    """Judges the placements of one inventory that are not enabled."""

    def __init__(self, inventory: Inventory, checks: Mapping[str, Checks]) -> None:
        self._inventory = inventory
        self._disk = inventory.disk
        self._checks = checks

    def is_failure(self, placement: Placement) -> bool:
        """Returns whether a placement that does not load was meant to."""
        if placement.parked or placement.state is State.OFF:
            return False
        if placement.source.kind in _NEVER_MEANT_TO_LOAD or not placement.path:
            return False
        if placement.state is State.REJECTED:  # the agent did open it, so it lies where skills are meant to load
            return True
        if self._is_set_aside(placement):
            return False

        # The agent knows some cases for certain. For the rest, only a damaged skill file is a failure.
        setup = self._inventory.setup(placement.agent)
        if self._checks[placement.agent].is_meant_to_load(setup, placement):
            return True
        if self._is_in_unused_plugin(placement):
            return False
        return is_skill_file(placement.path) and self._is_damaged(placement)

    def _is_in_unused_plugin(self, placement: Placement) -> bool:
        plugin = placement.source.plugin
        return bool(plugin) and (placement.agent, plugin) not in self._plugins_in_use

    @cached_property
    def _plugins_in_use(self) -> set[tuple[str, str]]:
        """Returns the pairs of an agent and a plugin of which it loads at least one skill."""
        in_use = set()
        for skill in self._inventory.skills:
            for placement in skill.placements:
                if placement.state in ENABLED:
                    in_use.add((placement.agent, placement.source.plugin))
        return in_use

    def _is_set_aside(self, placement: Placement) -> bool:
        """Returns whether the skill is in a hidden or archive folder below its root, or inside another skill."""
        root = placement.source.root
        own_folder = os.path.dirname(placement.path)
        if not root or not is_within(own_folder, root):
            return False

        for folder in ancestors(own_folder):
            if folder == root:
                break
            name = os.path.basename(folder)
            if name.startswith((".", "_")) or name.lower().endswith(_SET_ASIDE_ENDINGS):
                return True
            if folder != own_folder and self._disk.kind(join(folder, SKILL_FILE)) is Kind.FILE:
                return True
        return False

    def _is_damaged(self, placement: Placement) -> bool:
        """Returns whether the skill's file is named in the wrong case, or cannot be read."""
        if os.path.basename(placement.path) != SKILL_FILE:
            return is_misnamed_skill(self._disk, placement.path)
        return _facts_if_readable(self._disk, placement.file) is None


def is_misnamed_skill(disk: Disk, path: str) -> bool:
    """Returns whether a file such as skill.md is meant as a skill, and is not a page about skills."""
    folder = os.path.dirname(path)
    if SKILL_FILE in disk.children(folder):
        return False

    facts = _facts_if_readable(disk, path)
    has_name_field = facts is not None and bool(facts.name)
    is_in_skills_folder = os.path.basename(os.path.dirname(folder)) == "skills"
    return is_in_skills_folder or has_name_field


def _facts_if_readable(disk: Disk, path: str) -> Facts | None:
    try:
        return disk.read(path, FACTS)
    except UnreadableError:
        return None
