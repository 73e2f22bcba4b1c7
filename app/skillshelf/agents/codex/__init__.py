"""Codex: what it loads, and the catalog it sends."""

from skillshelf.agents.codex.client import CLIENT
from skillshelf.agents.codex.loadout import CodexLoadout, load
from skillshelf.agents.codex.places import AGENT_ID, codex_home
from skillshelf.model.agent import Agent
from skillshelf.model.disk import Disk, Kind, join
from skillshelf.model.loadout import Workspace


class Codex(Agent):
    id = AGENT_ID
    title = "Codex"
    version = CLIENT.version
    models = tuple(name for family in CLIENT.families for name in family.names)

    def is_present(self, disk: Disk, workspace: Workspace) -> bool:
        # Other agents read .agents/skills too, so that folder is no sign of this one.
        folders = (codex_home(workspace), join(workspace.project, ".codex"))
        return any(disk.kind(folder) is Kind.FOLDER for folder in folders)

    def load(self, disk: Disk, workspace: Workspace) -> CodexLoadout:
        return load(disk, workspace)


AGENT = Codex()
