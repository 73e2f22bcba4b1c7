"""The protocol behind which each agent keeps its own rules."""

import importlib
import importlib.util
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import ClassVar, TypeVar

from skillshelf.model.disk import Disk
from skillshelf.model.loadout import Loadout, Workspace


class Part:
    """An ability that not every agent has, or not every command needs, such as reading logs.

    An agent has it when its package holds a module of this name that defines `PART`.
    """

    module: ClassVar[str]


P = TypeVar("P", bound=Part)


class Agent(ABC):
    id: str
    title: str
    version: str  # of the client that the rules were checked against
    models: Sequence[str] = ()

    @abstractmethod
    def is_present(self, disk: Disk, workspace: Workspace) -> bool: ...

    @abstractmethod
    def load(self, disk: Disk, workspace: Workspace) -> Loadout: ...

    def part(self, kind: type[P]) -> P | None:
        name = f"{type(self).__module__}.{kind.module}"
        part: P | None = importlib.import_module(name).PART if importlib.util.find_spec(name) else None
        return part
