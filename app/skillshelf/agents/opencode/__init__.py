"""OpenCode: what it loads, and what its catalog costs."""

from skillshelf.agents.opencode.loadout import BUILT_INS, load
from skillshelf.agents.opencode.places import AGENT_ID, config_folders
from skillshelf.model.agent import Agent
from skillshelf.model.disk import Disk, Kind
from skillshelf.model.loadout import Loadout, Workspace


class OpenCode(Agent):
    id = AGENT_ID
    title = "OpenCode"
    version = BUILT_INS.client_version

    def is_present(self, disk: Disk, workspace: Workspace) -> bool:
        return any(disk.kind(folder) is Kind.FOLDER for folder in config_folders(workspace))

    def load(self, disk: Disk, workspace: Workspace) -> Loadout:
        return load(disk, workspace)


AGENT = OpenCode()
