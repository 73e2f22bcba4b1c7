"""The client's own causes for a skill that is not shown, and the setting or field behind each."""

from skillshelf.model.checks import Advice
from skillshelf.model.loadout import Loadout
from skillshelf.model.placement import Placement, State


class _OpenCodeAdvice(Advice):
    def fix(self, loadout: Loadout, placement: Placement) -> str:
        return "Add a description to its frontmatter." if placement.state is State.MANUAL_ONLY else ""


PART = _OpenCodeAdvice()
