"""Predicts what Gemini CLI loads, and what its catalog costs."""

from skillshelf.agents.gemini.loading import BUILT_INS, load
from skillshelf.agents.gemini.places import AGENT_ID, config_folder
from skillshelf.agents.gemini.switches import GeminiSwitches
from skillshelf.model.agent import Agent
from skillshelf.model.agent_setup import Setup, Workspace
from skillshelf.model.checks import Checks
from skillshelf.model.disk import Disk, Kind, join
from skillshelf.model.placement import Placement, SourceKind, State


class GeminiChecks(Checks):
    """Tells findings and diagnoses what is particular to Gemini CLI."""

    def personal_folder(self, workspace: Workspace) -> str:
        return join(config_folder(workspace), "skills")

    def is_meant_to_load(self, setup: Setup, placement: Placement) -> bool:
        """Returns whether it lies deeper than the one level that the client reads."""
        return not placement.entry and not placement.source.plugin

    def fix(self, setup: Setup, placement: Placement) -> str:
        # A file that was read and is still not loaded is held back by trust, or by its extension.
        if placement.state is not State.NOT_LOADED or not placement.description:
            return ""
        if placement.source.kind is SourceKind.PROJECT:
            return "Start Gemini CLI in this project, and choose to trust the folder."
        return "Switch its extension on for this project."


def _is_present(disk: Disk, workspace: Workspace) -> bool:
    return disk.kind(config_folder(workspace)) is Kind.FOLDER


AGENT = Agent(
    id=AGENT_ID,
    title="Gemini CLI",
    version=BUILT_INS.client_version,
    is_present=_is_present,
    load=load,
    checks=GeminiChecks(),
    switches=GeminiSwitches,
)
