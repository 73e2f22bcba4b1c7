"""GitHub Copilot CLI: what it loads, and the catalog it sends."""

from skillshelf.agents.copilot.loadout import BUILT_INS, load
from skillshelf.agents.copilot.places import AGENT_ID, config_folder
from skillshelf.skills.agent import Agent, Loadout
from skillshelf.skills.disk import Disk, Kind
from skillshelf.skills.workspace import Workspace


class Copilot(Agent):
    id = AGENT_ID
    title = "Copilot CLI"
    version = BUILT_INS.client_version

    def is_present(self, disk: Disk, workspace: Workspace) -> bool:
        return disk.kind(config_folder(workspace)) is Kind.FOLDER

    def load(self, disk: Disk, workspace: Workspace) -> Loadout:
        return load(disk, workspace)


AGENT = Copilot()
