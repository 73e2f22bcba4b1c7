"""Copilot CLI's own switch: a list of names in the user's settings."""

from collections.abc import Sequence
from functools import cached_property

from skillshelf.agents.copilot.places import settings_file
from skillshelf.skills.fixed_loadout import FixedLoadout
from skillshelf.skills.placement import Placement
from skillshelf.skills.plan import Edit, Target
from skillshelf.skills.switches import ON_OR_OFF, Switches


class CopilotSwitches(Switches[FixedLoadout]):
    def targets(self, placement: Placement, here: bool) -> frozenset[Target]:
        return frozenset() if here else ON_OR_OFF

    def edits(self, placement: Placement, target: Target, here: bool) -> Sequence[Edit]:
        return [
            Edit(self._file, "jsonc", ("disabledSkills",), placement.name, "add" if target is Target.OFF else "drop")
        ]

    @cached_property
    def _file(self) -> str:
        return self.disk.resolve(settings_file(self.workspace))


PART = CopilotSwitches()
