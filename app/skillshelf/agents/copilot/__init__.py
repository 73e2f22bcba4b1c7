"""GitHub Copilot CLI: what it loads, and the catalog it sends."""

from skillshelf.agents.copilot.loadout import BUILT_INS, load
from skillshelf.agents.copilot.places import AGENT_ID, config_folder
from skillshelf.model.agent import Agent
from skillshelf.model.disk import Disk, Kind
from skillshelf.model.loadout import Loadout, Workspace


class Copilot(Agent):
    id = AGENT_ID
    title = "Copilot CLI"
    version = BUILT_INS.client_version

    def is_present(self, disk: Disk, workspace: Workspace) -> bool:
        return disk.kind(config_folder(workspace)) is Kind.FOLDER

    def load(self, disk: Disk, workspace: Workspace) -> Loadout:
        return load(disk, workspace)


AGENT = Copilot()
