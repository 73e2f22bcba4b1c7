"""Describes where an agent starts, and all that it finds there."""

import os
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from skillshelf.model.catalog import Catalog, Window
from skillshelf.model.disk import Disk, Kind, is_within
from skillshelf.model.errors import UnreadableError
from skillshelf.model.placement import Placement


@dataclass(frozen=True)
class Workspace:
    """Says where, and with what environment, an agent would start."""

    home: str
    project: str
    added: tuple[str, ...] = ()  # extra folders given to the agent
    environment: Mapping[str, str] = field(default_factory=dict, hash=False, repr=False)
    system_root: str | None = None  # the root under which folders like /etc count; None to ignore them
    learned: Mapping[str, Any] = field(default_factory=dict, hash=False, repr=False)  # by agent: see `Learner`
    ignores_case: bool = False  # whether the home's disk does, as is usual on macOS and Windows

    def shorten(self, path: str) -> str:
        """Returns a path as people write it: after `~`, with forward slashes even on Windows, as in agents' docs."""
        if not is_within(path, self.home):
            return path
        below_home = path[len(self.home) :]
        return "~" + below_home.replace(os.sep, "/")

    def absolute(self, path: str, base: str | None = None) -> str:
        """Returns the full path. `~` is this home, and a relative path starts at `base`, or else at the project."""
        if path == "~" or path.startswith(("~/", "~" + os.sep)):
            path = self.home + path.removeprefix("~")
        return os.path.normpath(os.path.join(base or self.project, path))


class Problem(NamedTuple):
    """Names a settings file, plugin record or folder that the agent cannot use."""

    path: str
    cause: str


def children_or_problem(disk: Disk, folder: str, problems: list[Problem]) -> Mapping[str, Kind]:
    """Returns a folder's children. One that cannot be listed is added to the problems, and counts as empty."""
    try:
        return disk.children(folder)
    except UnreadableError as error:
        problems.append(Problem(folder, str(error)))
        return {}


@dataclass(frozen=True, kw_only=True)
class Setup(ABC):
    """Holds all that one agent finds on one disk, before a budget applies."""

    placements: tuple[Placement, ...]  # loaded or not; the listed ones in catalog order
    problems: tuple[Problem, ...] = ()
    notes: tuple[str, ...] = ()  # sentences to show beside every catalog of this agent

    @cached_property
    def by_file(self) -> Mapping[str, Sequence[Placement]]:
        """Returns the placements by their real paths. Links give one file several."""
        by_file: dict[str, list[Placement]] = {}
        for placement in self.placements:
            by_file.setdefault(placement.file, []).append(placement)
        return by_file

    @abstractmethod
    def window(self, model: str | None = None, tokens: int | None = None) -> Window:
        """Returns the window of a model, by default the one that the agent would use. `tokens` replaces its size."""

    @abstractmethod
    def compared(self, window: Window) -> Sequence[Window]:
        """Returns the windows to show side by side, smallest first. They include the given one."""

    @abstractmethod
    def catalog(self, window: Window, now: float) -> Catalog:
        """Returns what the agent would send at that moment, cut to the window's budget."""

    def passed_over(self) -> Iterable[Placement]:
        """Returns the skill files that the agent never looks at.

        They are not among `placements`, as the search for them is slow and no catalog needs it.
        """
        return ()

    def typical_windows(self) -> Sequence[Window]:
        """Returns one window for each budget that the agent's models come with."""
        return ()
