"""The client's own causes for a skill that is not shown, and the setting or field behind each."""

from skillshelf.model.checks import Advice
from skillshelf.model.loadout import Loadout
from skillshelf.model.placement import Placement, State


class _CursorAdvice(Advice):
    def fix(self, loadout: Loadout, placement: Placement) -> str:
        if placement.state is State.MANUAL_ONLY:
            return f"Type /{placement.name} to run it, or remove disable-model-invocation to let the model choose."
        return ""


PART = _CursorAdvice()
