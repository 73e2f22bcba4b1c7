from abc import ABC, abstractmethod
from collections.abc import Iterable

from skillshelf.model.agent import Part
from skillshelf.model.disk import Disk
from skillshelf.model.loadout import Workspace


class ProjectRecords(Part, ABC):
    """An agent's own record of the folders it was started in."""

    module = "projects"

    @abstractmethod
    def folders(self, disk: Disk, workspace: Workspace) -> Iterable[str]: ...
