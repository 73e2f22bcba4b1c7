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
    return FileVerdict(name=name, state=State.REJECTED, reason=reason)


class Reach(NamedTuple):
    """How far an agent looks below a root."""

    depth: int = DEPTH_LIMIT
    dot_folders: bool = False
    inside_skills: bool = True
    skipped: frozenset[str] = frozenset()
    any_case: bool = False  # whether skill.md counts too


class _Visit(NamedTuple):
    """A folder that the search has reached."""

    parts: tuple[str, ...]  # the names on the way from the root
    trail: tuple[str, ...]  # the real folders on that way, itself last, by which a loop of links is noticed
    in_skill: bool  # one of the folders above it is a skill


@dataclass
class Scanner:
    """Finds one agent's skills, a root at a time."""

    agent: str
    disk: Disk
    problems: list[Problem]
    sources: list[Source] = field(default_factory=list)  # those scanned so far

    def skills(self, source: Source, reader: Reader[FileVerdict], reach: Reach) -> list[Placement]:
        """Returns a root's skills in the order of their paths, the parked ones last; none if it was scanned before."""
        if any(source.root == earlier.root for earlier in self.sources):
            return []
        self.sources.append(source)
        found = []
        for root, parked in parking.live_and_parked(self.disk, source):
            for parts in sorted(self._skill_folders(root, reach, parked)):
                file_name = SKILL_FILE
                if reach.any_case:
                    file_name = skill_file_among(self.children(os.path.join(root, *parts)), ignores_case=True)
                path = join(root, os.sep.join((*parts, file_name)))
                if parts:
                    default_name = parts[-1]
                    entry = os.sep.join(parts)
                else:  # the root is a skill itself
                    default_name = os.path.basename(source.root)
                    entry = file_name
                found.append(self._read(default_name, source, path, entry, parked, reader))
        return found

    def commands(self, source: Source, reader: Reader[FileVerdict]) -> list[Placement]:
        """Returns the Markdown files that lie directly in a root."""
        found = []
        for root, parked in parking.live_and_parked(self.disk, source):
            for name, kind in sorted(self.children(root).items()):
                if name.endswith(".md") and kind is not Kind.FOLDER:
                    found.append(self._read(name.removesuffix(".md"), source, join(root, name), name, parked, reader))
        return found

    def children(self, folder: str) -> Mapping[str, Kind]:
        return children_or_problem(self.disk, folder, self.problems)

    def passed_over(self, placements: Iterable[Placement], reason: str) -> Iterator[Placement]:
        """Yields the skill files under the scanned roots that are not among these placements.

        Each is not loaded for `reason`, unless it is misnamed, such as `skill.md`, which is then the better reason.
        """
        known = {placement.file for placement in placements}
        for source in self.sources:
            for path in skill_files(self.disk, source.root):
                file = self.disk.resolve(path)
                if file in known:
                    continue
                known.add(file)
                folder, name = os.path.split(path)
                why = reason if name == SKILL_FILE else f"The file is named {name}, and must be {SKILL_FILE}."
                yield Placement(
                    agent=self.agent,
                    name=os.path.basename(folder),
                    source=source,
                    path=path,
                    file=file,
                    state=State.NOT_LOADED,
                    reason=why,
                )

    def _read(
        self, default_name: str, source: Source, path: str, entry: str, parked: bool, reader: Reader[FileVerdict]
    ) -> Placement:
        """Returns what the agent makes of one file. It has `default_name` unless it gives itself a name."""
        file = self._real(path, parked)
        try:
            verdict = self.disk.own_reading(file, reader)
        except UnreadableError as error:
            verdict = FileVerdict(state=State.NOT_LOADED, reason=str(error))
        if parked:
            verdict = verdict._replace(state=State.OFF, reason="It is in the disabled folder.")
        return Placement(
            agent=self.agent,
            name=default_name if verdict.name is None else verdict.name,
            source=source,
            path=path,
            file=file,
            state=State(verdict.state),
            reason=verdict.reason,
            entry=entry,
            parked=parked,
            description=verdict.description,
            text=verdict.description,
        )

    def _real(self, path: str, parked: bool) -> str:
        """Resolves a path. A parked link may point at something that is parked too."""
        return parking.follow(self.disk, path) if parked else self.disk.resolve(path)

    def _skill_folders(self, root: str, reach: Reach, parked: bool) -> Iterator[tuple[str, ...]]:
        """Yields each skill's folder as the names on the way from the root.

        The shallowest come first, so that one huge folder cannot push its neighbours past the limit.
        """
        queue = deque([_Visit(parts=(), trail=(self.disk.resolve(root),), in_skill=False)])
        folder_count = 0
        while queue:
            parts, trail, in_skill = queue.popleft()
            folder = trail[-1]
            children = self.children(folder)
            if _holds_skill_file(children, reach):
                yield parts
                in_skill = True
                # A parked root only holds what was moved there, so a file in it hides nothing.
                is_parked_root = parked and not parts
                if not reach.inside_skills and not is_parked_root:
                    continue
            if len(parts) >= reach.depth:
                continue
            for name in _enterable(children, reach):
                real = self._real(join(folder, name), parked)
                kind = self.disk.own_kind(real)
                if kind in (Kind.MISSING, Kind.LINK) and not in_skill:
                    yield (*parts, name)  # a broken link, so that it is shown with its cause
                elif kind is Kind.FOLDER and real not in trail:
                    folder_count += 1
                    if folder_count <= FOLDER_LIMIT:
                        queue.append(_Visit((*parts, name), (*trail, real), in_skill))
        if folder_count > FOLDER_LIMIT:
            self.problems.append(Problem(root, f"It holds over {FOLDER_LIMIT:,} folders. The deepest were not read."))


def _holds_skill_file(children: Mapping[str, Kind], reach: Reach) -> bool:
    name = skill_file_among(children, reach.any_case)
    return name in children and children[name] is not Kind.FOLDER


def _enterable(children: Mapping[str, Kind], reach: Reach) -> list[str]:
    """Returns the names of the folders and links that the agent looks into."""
    names = []
    for name, kind in children.items():
        if kind not in (Kind.FOLDER, Kind.LINK) or name in reach.skipped:
            continue
        if reach.dot_folders or not name.startswith("."):
            names.append(name)
    return names


def project_folders(disk: Disk, workspace: Workspace, past_home: bool = False) -> list[str]:
    """Returns the folders from the working directory up to its git root, or outside a repository up to the home."""
    folders = []
    for folder in ancestors(workspace.project):
        folders.append(folder)
        if folder == workspace.home and not past_home:
            break
        if _is_repository(disk, join(folder, ".git")):
            break
    return folders


def _is_repository(disk: Disk, git: str) -> bool:
    """Returns whether git itself would accept this `.git`: a worktree's file, or a folder with its three parts."""
    if disk.kind(git) is Kind.FILE:
        return True
    return all(disk.kind(join(git, part)) is not Kind.MISSING for part in ("HEAD", "objects", "refs"))


def shadowed(placement: Placement, winner: Placement, workspace: Workspace) -> Placement:
    """Returns the placement as one that loses its name to the winner."""
    path = workspace.shorten(winner.path) or "A built-in skill"
    if placement.file == winner.file:
        return placement.becomes(State.SHADOWED, f"The same file is already loaded through {path}.")
    return placement.becomes(State.SHADOWED, f"{path} has its name and takes precedence.")


@dataclass(frozen=True, kw_only=True)
class FixedSetup(Setup):
    """The setup of an agent whose catalog is the same for every model and window."""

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
