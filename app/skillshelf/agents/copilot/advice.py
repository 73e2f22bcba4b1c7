"""The client's own causes for a skill that is not shown, and the setting or field behind each."""

from skillshelf.agents.copilot.places import config_folder
from skillshelf.skills.advice import Advice
from skillshelf.skills.agent import Loadout
from skillshelf.skills.catalog import Catalog
from skillshelf.skills.disk import join
from skillshelf.skills.placement import Placement, State
from skillshelf.skills.workspace import Workspace


class _CopilotAdvice(Advice):
    def personal_folder(self, workspace: Workspace) -> str:
        return join(config_folder(workspace), "skills")

    def sharing_rule(self, catalog: Catalog) -> str:
        return "Entries are taken in catalog order. The first that does not fit, and all after it, keep only a name."

    def fix(self, loadout: Loadout, placement: Placement) -> str:
        if placement.state is State.MANUAL_ONLY:
            return "Call it by its name, or remove disable-model-invocation to let the model choose."
        return ""


PART = _CopilotAdvice()
