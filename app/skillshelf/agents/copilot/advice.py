"""The client's own causes for a skill that is not shown, and the setting or field behind each."""

from skillshelf.model.catalog import Catalog
from skillshelf.model.checks import Advice
from skillshelf.model.loadout import Loadout
from skillshelf.model.placement import Placement, State


class _CopilotAdvice(Advice):
    def sharing_rule(self, catalog: Catalog) -> str:
        return "Entries are taken in catalog order. The first that does not fit, and all after it, keep only a name."

    def fix(self, loadout: Loadout, placement: Placement) -> str:
        if placement.state is State.MANUAL_ONLY:
            return "Call it by its name, or remove disable-model-invocation to let the model choose."
        return ""


PART = _CopilotAdvice()
