"""Predicts what OpenCode loads, and what its catalog costs."""

from skillshelf.agents.opencode.loading import BUILT_INS, OpenCodeSetup, load
from skillshelf.agents.opencode.places import AGENT_ID, config_folders
from skillshelf.agents.opencode.switches import OpenCodeSwitches
from skillshelf.model.agent import Agent
from skillshelf.model.agent_setup import Setup, Workspace
from skillshelf.model.checks import Checks, Obstacle
from skillshelf.model.disk import Disk, Kind, join
from skillshelf.model.placement import Placement, SourceKind, State


class OpenCodeChecks(Checks):
    """Tells findings and diagnoses what is particular to OpenCode."""

    def personal_folder(self, workspace: Workspace) -> str:
        return join(config_folders(workspace).main, "skills")

    def fix(self, setup: Setup, placement: Placement) -> str:
        if placement.state is State.MANUAL_ONLY:
            return "Add a description to its frontmatter."
        if placement.state is State.LOADED and placement.source.kind is SourceKind.PLUGIN_IN_PLACE:
            return "Ask OpenCode to list its skills. To be sure of this one, add its folder to skills.paths."
        return ""

    def denial(self, setup: Setup, placement: Placement) -> Obstacle | None:
        assert isinstance(setup, OpenCodeSetup)
        if not setup.why_not_starting:
            return None
        return Obstacle(setup.why_not_starting, fix="Correct that file.", headline="OpenCode does not start.")

    def unknown_reach(self, setup: Setup) -> str:
        assert isinstance(setup, OpenCodeSetup)
        return "But a plugin can add that folder as it starts, and skillshelf runs none." if setup.has_plugins else ""


def _is_present(disk: Disk, workspace: Workspace) -> bool:
    return any(disk.kind(folder) is Kind.FOLDER for folder in config_folders(workspace))


AGENT = Agent(
    id=AGENT_ID,
    title="OpenCode",
    version=BUILT_INS.client_version,
    is_present=_is_present,
    load=load,
    checks=OpenCodeChecks(),
    switches=OpenCodeSwitches,
)
