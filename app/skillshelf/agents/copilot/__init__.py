"""Predicts what GitHub Copilot CLI loads, and the catalog that it sends."""

from typing import ClassVar

from skillshelf.agents.copilot.fitting import CopilotFitModel
from skillshelf.agents.copilot.loading import BUILT_INS, CopilotSetup, load
from skillshelf.agents.copilot.places import AGENT_ID
from skillshelf.agents.copilot.settings import config_folder
from skillshelf.agents.copilot.switches import CopilotSwitches
from skillshelf.model.agent import Agent
from skillshelf.model.agent_setup import Setup, Workspace
from skillshelf.model.catalog import Catalog
from skillshelf.model.checks import Checks, Fault, Rejections
from skillshelf.model.disk import Disk, Kind, join
from skillshelf.model.placement import Placement, State


class CopilotChecks(Checks):
    """Tells findings and diagnoses what is particular to Copilot CLI."""

    fields = frozenset({"allowed-tools", "disable-model-invocation", "user-invocable"})
    rejections: ClassVar[Rejections] = {
        **Checks.rejections,
        Fault.LONG_DESCRIPTION: ("description has",),
        Fault.LONG_NAME: ("name has",),
        Fault.NAME_FORM: ("name must",),
    }

    def personal_folder(self, workspace: Workspace) -> str:
        return join(config_folder(workspace), "skills")

    def sharing_rule(self, catalog: Catalog) -> str:
        return "Entries are taken in catalog order. The first that does not fit, and all after it, keep only a name."

    def fix(self, setup: Setup, placement: Placement) -> str:
        if placement.state is State.MANUAL_ONLY:
            return "Call it by its name, or remove disable-model-invocation to let the model choose."
        if self.is_switched_off(setup, placement.source.plugin):
            return "Switch its plugin on in Copilot CLI."
        return ""

    def is_switched_off(self, setup: Setup, plugin: str) -> bool:
        assert isinstance(setup, CopilotSetup)
        return any(installed.key == plugin and installed.why_off for installed in setup.plugins)


def _is_present(disk: Disk, workspace: Workspace) -> bool:
    return disk.kind(config_folder(workspace)) is Kind.FOLDER


AGENT = Agent(
    id=AGENT_ID,
    title="Copilot CLI",
    version=BUILT_INS.client_version,
    is_present=_is_present,
    load=load,
    checks=CopilotChecks(),
    switches=CopilotSwitches,
    fit_model=CopilotFitModel,
)
