"""The protocol behind which each agent keeps its own rules."""

import importlib
import importlib.util
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar, NamedTuple, TypeVar

from skillshelf.skills.catalog import Catalog, Window
from skillshelf.skills.disk import Disk, Kind
from skillshelf.skills.errors import UnreadableError
from skillshelf.skills.placement import Placement
from skillshelf.skills.workspace import Workspace


class Problem(NamedTuple):
    """A settings file, plugin record or folder that the agent cannot use."""

    path: str
    cause: str


def children_or_problem(disk: Disk, folder: str, problems: list[Problem]) -> Mapping[str, Kind]:
    """A folder that cannot be listed is added to the problems, and counts as empty."""
    try:
        return disk.children(folder)
    except UnreadableError as error:
        problems.append(Problem(folder, str(error)))
        return {}


@dataclass(frozen=True, kw_only=True)
class Loadout(ABC):
    """All that one agent finds on one disk, before a budget applies."""

    placements: tuple[Placement, ...]  # loaded or not; the listed ones in catalog order
    problems: tuple[Problem, ...] = ()
    notes: tuple[str, ...] = ()  # sentences to show beside every catalog of this agent

    @abstractmethod
    def window(self, model: str | None = None, tokens: int | None = None) -> Window:
        """The window of a model, by default the one the agent would use; `tokens` replaces its size."""

    @abstractmethod
    def compared(self, window: Window) -> Sequence[Window]:
        """The windows to show side by side, smallest first. They include the given one."""

    @abstractmethod
    def catalog(self, window: Window, now: float) -> Catalog: ...

    def passed_over(self) -> Iterable[Placement]:
        """Skill files that the agent never looks at. Apart from `placements`, as no catalog needs this slow search."""
        return ()

    def typical_windows(self) -> Sequence[Window]:
        """One window for each budget that the agent's models come with."""
        return ()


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
