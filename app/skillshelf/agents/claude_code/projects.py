from collections.abc import Iterable

from skillshelf.agents.claude_code.places import find_places
from skillshelf.agents.claude_code.state_file import read_state
from skillshelf.model.disk import Disk
from skillshelf.model.loadout import Workspace
from skillshelf.model.projects import ProjectRecords


class ClaudeProjects(ProjectRecords):
    def folders(self, disk: Disk, workspace: Workspace) -> Iterable[str]:
        return read_state(disk, find_places(disk, workspace).state_file, problems=[]).projects


PART = ClaudeProjects()
