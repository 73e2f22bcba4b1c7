from abc import ABC, abstractmethod
from collections.abc import Iterable

from skillshelf.skills.agent import Part
from skillshelf.skills.disk import Disk
from skillshelf.skills.workspace import Workspace


class ProjectRecords(Part, ABC):
    """An agent's own record of the folders it was started in."""

    module = "projects"

    @abstractmethod
    def folders(self, disk: Disk, workspace: Workspace) -> Iterable[str]: ...
