"""Cursor: an inventory of the folders that its documentation names. Its catalog is not known."""

from skillshelf.agents.cursor.loadout import AGENT_ID, load
from skillshelf.model.agent import Agent
from skillshelf.model.disk import Disk, Kind, join
from skillshelf.model.loadout import Loadout, Workspace


class Cursor(Agent):
    id = AGENT_ID
    title = "Cursor"
    version = "as documented in mid-2026"

    def is_present(self, disk: Disk, workspace: Workspace) -> bool:
        return disk.kind(join(workspace.home, ".cursor")) is Kind.FOLDER

    def load(self, disk: Disk, workspace: Workspace) -> Loadout:
        return load(disk, workspace)


AGENT = Cursor()
