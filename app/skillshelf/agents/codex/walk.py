"""The client's breadth-first search of one root, with its limits. A route is a path relative to the root."""

import os
from collections import defaultdict, deque
from collections.abc import Iterator
from typing import NamedTuple

from skillshelf.disk.walk import BULKY, SKILL_FILE
from skillshelf.model import parking
from skillshelf.model.agent_setup import Problem
from skillshelf.model.disk import Disk, Kind, is_within, join
from skillshelf.model.errors import UnreadableError

DEPTH_LIMIT = 6
FOLDER_LIMIT = 2_000
ENTRY_LIMIT = 20_000

_LOWER_CASE = SKILL_FILE.lower()
_HIDDEN = "It is in a folder whose name starts with a dot, and Codex skips those."
_TOO_DEEP = f"It is more than {DEPTH_LIMIT} folders down, and Codex looks no deeper."
_LINKED = f"{SKILL_FILE} is itself a link, which Codex skips. Link its folder instead."
_BROKEN = "It is a link that leads nowhere."
_FOLDERS_SPENT = f"Codex searches only the first {FOLDER_LIMIT:,} folders in and below a skills folder."
_ENTRIES_SPENT = f"Codex searches only the first {ENTRY_LIMIT:,} files and folders in and below a skills folder."


class Folder(NamedTuple):
    route: str  # with a separator at its end, unless it is the root
    real: str
    depth: int


class Skipped(NamedTuple):
    """A skill file that the walk saw and left, or a folder that it did not enter."""

    route: str
    reason: str
    is_folder: bool


class Walk:
    """The walk of a parked root stops at no count, and takes what a broken link or a linked file stands for too."""

    def __init__(self, disk: Disk, root: str, problems: list[Problem], parked: bool = False) -> None:
        self.root = root
        self.skills: list[Folder] = []  # those that hold a skill file, in the client's order
        self.skipped: list[Skipped] = []
        self.links: set[str] = set()  # the routes of linked folders
        self._disk = disk
        self._problems = problems
        self._parked = parked
        self._routes = {root: ""}
        self._other_routes: dict[str, list[str]] = defaultdict(list)
        self._queue = deque([Folder("", root, 0)])
        self._entries_left = ENTRY_LIMIT
        self._cut_short = ""
        while self._queue:
            self._search(self._queue.popleft())
        if self._cut_short:
            problems.append(Problem(root, f"{self._cut_short} This one has more, and the skills in those are lost."))

    def other_routes(self, skill: Folder) -> Iterator[str]:
        """Further ways to a skill's folder, which the client leaves as it has been there already."""
        for step in steps(skill.route) if self._other_routes else ():
            for other in self._other_routes.get(step, ()):
                yield other + skill.route[len(step) :]

    def _search(self, folder: Folder) -> None:
        try:
            children = sorted(self._disk.children(folder.real).items()) if self._entries_left else None
        except UnreadableError as error:
            self._problems.append(Problem(join(self.root, folder.route).rstrip(os.sep), str(error)))
            return
        if children is None or (not self._parked and len(children) > self._entries_left):
            self._cut_short = _ENTRIES_SPENT
            self._leave(folder.route, _ENTRIES_SPENT)
            children = (children or [])[: self._entries_left]
        if not self._parked:
            self._entries_left -= len(children)
        for name, kind in children:
            if kind is Kind.FOLDER:
                self._enter(folder, name, join(folder.real, name))
            elif kind is Kind.LINK:
                self._follow(folder, name)
            elif name.lower() == _LOWER_CASE:
                self._take(folder, name, "" if kind is Kind.FILE else "It is a pipe, socket or device, not a file.")

    def _follow(self, folder: Folder, name: str) -> None:
        path = join(folder.real, name)
        real = parking.follow(self._disk, path) if self._parked else self._disk.resolve(path)
        route = folder.route + name + os.sep
        if (kind := self._disk.own_kind(real)) is Kind.FOLDER:
            self.links.add(route)
            self._enter(folder, name, real)
        elif name.lower() == _LOWER_CASE:
            self._take(folder, name, "" if self._parked else _LINKED)
        elif kind in (Kind.MISSING, Kind.LINK) and not folder.depth and not name.startswith("."):
            if self._parked:
                self.skills.append(Folder(route, real, 1))
            else:
                self.skipped.append(Skipped(route + SKILL_FILE, _BROKEN, False))

    def _take(self, folder: Folder, name: str, obstacle: str) -> None:
        if name != SKILL_FILE:
            obstacle = f"The file is named {name}. It must be exactly {SKILL_FILE}."
        if obstacle:
            self.skipped.append(Skipped(folder.route + name, obstacle, False))
        else:
            self.skills.append(folder)

    def _enter(self, parent: Folder, name: str, real: str) -> None:
        route = parent.route + name + os.sep
        if name.startswith(".") or parent.depth == DEPTH_LIMIT:
            self._leave(route, _HIDDEN if name.startswith(".") else _TOO_DEEP)
        elif real in self._routes:
            if not is_within(parent.real, real):  # which would be a loop
                self._other_routes[self._routes[real]].append(route)
        elif not self._parked and len(self._routes) == FOLDER_LIMIT:
            self._cut_short = _FOLDERS_SPENT
            self._leave(route, _FOLDERS_SPENT)
        elif not (self._parked and name in BULKY and parent.depth):
            self._routes[real] = route
            self._queue.append(Folder(route, real, parent.depth + 1))

    def _leave(self, route: str, reason: str) -> None:
        """Such a folder is later searched for lost skills, which a dependency tree is not worth."""
        if BULKY.isdisjoint(route.split(os.sep)):
            self.skipped.append(Skipped(route, reason, True))


def steps(route: str) -> Iterator[str]:
    """The routes of the folders on the way, from the shallowest to the folder itself."""
    end = 0
    while end := route.find(os.sep, end) + 1:
        yield route[:end]
