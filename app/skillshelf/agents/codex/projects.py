from collections.abc import Iterable

from skillshelf.agents.codex.config_file import read_config_file
from skillshelf.agents.codex.places import user_config
from skillshelf.model.disk import Disk
from skillshelf.model.loadout import Workspace
from skillshelf.model.projects import ProjectRecords


class CodexProjects(ProjectRecords):
    def folders(self, disk: Disk, workspace: Workspace) -> Iterable[str]:
        """The client records each folder that the user chose to trust, or not to."""
        return list(read_config_file(disk, user_config(workspace), problems=[]).get("projects", ()))


PART = CodexProjects()
