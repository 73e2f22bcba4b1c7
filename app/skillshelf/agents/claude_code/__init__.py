"""Claude Code: what it loads, and the catalog it sends."""

from skillshelf.agents.claude_code.client import CLIENT
from skillshelf.agents.claude_code.loadout import ClaudeLoadout, load
from skillshelf.agents.claude_code.places import AGENT_ID, config_folder
from skillshelf.model.agent import Agent
from skillshelf.model.disk import Disk, Kind, join
from skillshelf.model.loadout import Workspace


class ClaudeCode(Agent):
    id = AGENT_ID
    title = "Claude Code"
    version = CLIENT.version
    models = CLIENT.offered_models

    def is_present(self, disk: Disk, workspace: Workspace) -> bool:
        folders = (config_folder(workspace), join(workspace.project, ".claude"))
        return any(disk.kind(folder) is Kind.FOLDER for folder in folders)

    def load(self, disk: Disk, workspace: Workspace) -> ClaudeLoadout:
        return load(disk, workspace)


AGENT = ClaudeCode()
