"""Finding and reading the skills under a root, for agents that differ only in how far they look."""

import os
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from skillshelf.disk.walk import SKILL_FILE, skill_file_among, skill_files
from skillshelf.model import parking
from skillshelf.model.agent_setup import Problem, Setup, Workspace, children_or_problem
from skillshelf.model.catalog import Catalog, Window
from skillshelf.model.disk import Disk, Kind, Reader, ancestors, join
from skillshelf.model.errors import UnreadableError
from skillshelf.model.placement import Placement, Source, State

DEPTH_LIMIT = 32
FOLDER_LIMIT = 50_000  # under one root


class FileVerdict(NamedTuple):
    """What an agent makes of one file, wherever it lies."""

    name: str | None = None  # None where the file gives none
    description: str = ""
    state: str = State.DESCRIBED
    reason: str = ""


def rejected(reason: str, name: str | None = None) -> FileVerdict:
    return FileVerdict(name, "", State.REJECTED, reason)


class Reach(NamedTuple):
    """How far an agent looks below a root."""

    depth: int = DEPTH_LIMIT
    dot_folders: bool = False
    inside_skills: bool = True
    skipped: frozenset[str] = frozenset()
    any_case: bool = False  # whether skill.md counts too


@dataclass
class Scanner:
    agent: str
    disk: Disk
    problems: list[Problem]
    sources: list[Source] = field(default_factory=list)  # those scanned so far

    def skills(self, source: Source, reader: Reader[FileVerdict], reach: Reach) -> list[Placement]:
        """In the order of their paths, the parked ones last. A root that was scanned before gives none."""
        if any(source.root == earlier.root for earlier in self.sources):
            return []
        self.sources.append(source)
        found = []
        for root, parked in parking.live_and_parked(self.disk, source):
            for parts in sorted(self._skill_folders(root, reach, parked)):
                names = self.children(os.path.join(root, *parts)) if reach.any_case else ()
                name = skill_file_among(names, reach.any_case)
                path, entry = join(root, os.sep.join((*parts, name))), os.sep.join(parts) or name
                folder = parts[-1] if parts else os.path.basename(source.root)
                found.append(self._read(folder, source, path, entry, parked, reader))
        return found

    def commands(self, source: Source, reader: Reader[FileVerdict]) -> list[Placement]:
        """The Markdown files that lie directly in a root."""
        return [
            self._read(name[:-3], source, join(root, name), name, parked, reader)
            for root, parked in parking.live_and_parked(self.disk, source)
            for name, kind in sorted(self.children(root).items())
            if name.endswith(".md") and kind is not Kind.FOLDER
        ]

    def children(self, folder: str) -> Mapping[str, Kind]:
        return children_or_problem(self.disk, folder, self.problems)

    def passed_over(self, placements: Iterable[Placement], reason: str) -> Iterator[Placement]:
        """The other skill files under the scanned roots."""
        known = {placement.file for placement in placements}
        for source in self.sources:
            for path in skill_files(self.disk, source.root):
                if (file := self.disk.resolve(path)) not in known:
                    known.add(file)
                    folder, name = os.path.split(path)
                    why = reason if name == SKILL_FILE else f"The file is named {name}, and must be {SKILL_FILE}."
                    yield Placement(self.agent, os.path.basename(folder), source, path, file, State.NOT_LOADED, why)

    def _read(
        self, default_name: str, source: Source, path: str, entry: str, parked: bool, reader: Reader[FileVerdict]
    ) -> Placement:
        file = parking.follow(self.disk, path) if parked else self.disk.resolve(path)
        try:
            name, description, state, reason = self.disk.own_reading(file, reader)
        except UnreadableError as error:
            name, description, state, reason = None, "", State.NOT_LOADED, str(error)
        if parked:
            state, reason = State.OFF, "It is in the disabled folder."
        return Placement(
            self.agent, default_name if name is None else name, source, path, file, State(state), reason, entry,
            parked, description=description, text=description,
        )  # fmt: skip

    def _skill_folders(self, root: str, reach: Reach, parked: bool) -> Iterator[tuple[str, ...]]:
        """Shallowest first, so that one huge folder cannot push its neighbours past the limit."""
        queue: deque[tuple[tuple[str, ...], tuple[str, ...], bool]] = deque([((), (self.disk.resolve(root),), False)])
        room = FOLDER_LIMIT
        while queue:
            parts, trail, in_skill = queue.popleft()
            children = self.children(trail[-1])
            if children.get(skill_file_among(children, reach.any_case), Kind.FOLDER) is not Kind.FOLDER:
                yield parts
                in_skill = True
                # A parked root only holds what was moved there, so a file in it hides nothing.
                if not reach.inside_skills and (parts or not parked):
                    continue
            for name in _enterable(children, reach) if len(parts) < reach.depth else ():
                path = join(trail[-1], name)
                real = parking.follow(self.disk, path) if parked else self.disk.resolve(path)
                kind = self.disk.own_kind(real)
                if kind in (Kind.MISSING, Kind.LINK) and not in_skill:
                    yield (*parts, name)  # a broken link, so that it is shown with its cause
                elif kind is Kind.FOLDER and real not in trail and (room := room - 1) >= 0:
                    queue.append(((*parts, name), (*trail, real), in_skill))
        if room < 0:
            self.problems.append(Problem(root, f"It holds over {FOLDER_LIMIT:,} folders. The deepest were not read."))


def _enterable(children: Mapping[str, Kind], reach: Reach) -> list[str]:
    return [
        name
        for name, kind in children.items()
        if kind in (Kind.FOLDER, Kind.LINK) and name not in reach.skipped and (reach.dot_folders or name[0] != ".")
    ]


def project_folders(disk: Disk, workspace: Workspace, past_home: bool = False) -> list[str]:
    """From the working directory up to its git root, or outside a repository up to the home folder."""
    folders = []
    for folder in ancestors(workspace.project):
        folders.append(folder)
        if (folder == workspace.home and not past_home) or _is_repository(disk, join(folder, ".git")):
            break
    return folders


def _is_repository(disk: Disk, git: str) -> bool:
    """As git judges it: a worktree's file, or a folder with these three."""
    parts = ("HEAD", "objects", "refs")
    return disk.kind(git) is Kind.FILE or all(disk.kind(join(git, part)) is not Kind.MISSING for part in parts)


def shadowed(placement: Placement, winner: Placement, workspace: Workspace) -> Placement:
    path = workspace.shorten(winner.path) or "A built-in skill"
    if placement.file == winner.file:
        return placement.becomes(State.SHADOWED, f"The same file is already loaded through {path}.")
    return placement.becomes(State.SHADOWED, f"{path} has its name and takes precedence.")


@dataclass(frozen=True, kw_only=True)
class FixedSetup(Setup):
    only_catalog: Catalog
    scanner: Scanner
    out_of_reach: str  # why a skill file under a root was not found

    def window(self, model: str | None = None, tokens: int | None = None) -> Window:
        return self.only_catalog.window

    def compared(self, window: Window) -> Sequence[Window]:
        return [window]

    def catalog(self, window: Window, now: float) -> Catalog:
        return self.only_catalog

    def passed_over(self) -> Iterable[Placement]:
        return self.scanner.passed_over(self.placements, self.out_of_reach)
