"""Searches one root as the client does: breadth first, and within its limits.

A root is a folder of skills. A route is a path relative to the root, with links unresolved.
"""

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

_SKILL_FILE_IN_LOWER_CASE = SKILL_FILE.lower()
_HIDDEN = "It is in a folder whose name starts with a dot, and Codex skips those."
_TOO_DEEP = f"It is more than {DEPTH_LIMIT} folders down, and Codex looks no deeper."
_LINKED = f"{SKILL_FILE} is itself a link, which Codex skips. Link its folder instead."
_BROKEN = "It is a link that leads nowhere."
_SPECIAL = "It is a pipe, socket or device, not a file."
_FOLDERS_SPENT = f"Codex searches only the first {FOLDER_LIMIT:,} folders in and below a skills folder."
_ENTRIES_SPENT = f"Codex searches only the first {ENTRY_LIMIT:,} files and folders in and below a skills folder."


class Folder(NamedTuple):
    """Names a folder that the walk reached."""

    route: str  # with a separator at its end, unless it is the root
    real: str
    depth: int


class Skipped(NamedTuple):
    """Names a skill file that the walk saw and left, or a folder that it did not enter."""

    route: str
    reason: str
    is_folder: bool


class Walk:
    """Searches a root as it is made, and holds the result.

    A parked root holds the skills that are switched off, and the client never searches it. So its walk stops at no
    count, and also takes what a broken link or a linked file stands for.
    """

    def __init__(self, disk: Disk, root: str, problems: list[Problem], parked: bool = False) -> None:
        self.root = root
        self.skills: list[Folder] = []  # those that hold a skill file, in the client's order
        self.skipped: list[Skipped] = []
        self.links: set[str] = set()  # the routes of linked folders
        self._disk = disk
        self._problems = problems
        self._parked = parked
        self._first_routes = {root: ""}  # by real path
        self._other_routes: dict[str, list[str]] = defaultdict(list)  # by first route
        self._queue = deque([Folder(route="", real=root, depth=0)])
        self._entries_left = ENTRY_LIMIT
        self._limit_reached = ""  # a sentence on that limit

        while self._queue:
            self._search(self._queue.popleft())
        if self._limit_reached:
            cause = f"{self._limit_reached} This one has more, and the skills in those are lost."
            problems.append(Problem(root, cause))

    def other_routes(self, skill: Folder) -> Iterator[str]:
        """Yields further ways to a skill's folder, which the client leaves as it has been there already."""
        if not self._other_routes:
            return
        for step in steps(skill.route):
            for other in self._other_routes.get(step, ()):
                yield other + skill.route.removeprefix(step)

    def _search(self, folder: Folder) -> None:
        try:
            children = self._children_within_limit(folder)
        except UnreadableError as error:
            path = join(self.root, folder.route).rstrip(os.sep)
            self._problems.append(Problem(path, str(error)))
            return
        for name, kind in children:
            if kind is Kind.FOLDER:
                self._enter(folder, name, join(folder.real, name))
            elif kind is Kind.LINK:
                self._follow(folder, name)
            elif name.lower() == _SKILL_FILE_IN_LOWER_CASE:
                obstacle = "" if kind is Kind.FILE else _SPECIAL
                self._take_skill_file(folder, name, obstacle)

    def _children_within_limit(self, folder: Folder) -> list[tuple[str, Kind]]:
        """Returns a folder's entries by name, as far as the client would still look, and counts them."""
        if not self._entries_left:
            self._stop_at_limit(folder.route, _ENTRIES_SPENT)
            return []
        children = sorted(self._disk.children(folder.real).items())
        if self._parked:
            return children
        if len(children) > self._entries_left:
            self._stop_at_limit(folder.route, _ENTRIES_SPENT)
            children = children[: self._entries_left]
        self._entries_left -= len(children)
        return children

    def _follow(self, folder: Folder, name: str) -> None:
        """Deals with a link, by what it leads to."""
        path = join(folder.real, name)
        real = parking.follow(self._disk, path) if self._parked else self._disk.resolve(path)
        kind = self._disk.own_kind(real)
        route = folder.route + name + os.sep
        if kind is Kind.FOLDER:
            self.links.add(route)
            self._enter(folder, name, real)
            return
        if name.lower() == _SKILL_FILE_IN_LOWER_CASE:
            obstacle = "" if self._parked else _LINKED
            self._take_skill_file(folder, name, obstacle)
            return

        leads_nowhere = kind in (Kind.MISSING, Kind.LINK)
        is_in_a_skills_place = folder.depth == 0 and not name.startswith(".")
        if not (leads_nowhere and is_in_a_skills_place):
            return
        if self._parked:
            self.skills.append(Folder(route, real, depth=1))
        else:
            self.skipped.append(Skipped(route + SKILL_FILE, _BROKEN, is_folder=False))

    def _take_skill_file(self, folder: Folder, name: str, obstacle: str) -> None:
        """Counts the folder as a skill, unless the file's name or the given obstacle keeps the client from it."""
        if name != SKILL_FILE:
            obstacle = f"The file is named {name}. It must be exactly {SKILL_FILE}."
        if obstacle:
            self.skipped.append(Skipped(folder.route + name, obstacle, is_folder=False))
        else:
            self.skills.append(folder)

    def _enter(self, parent: Folder, name: str, real: str) -> None:
        """Queues a subfolder for the search, or notes why the client does not search it."""
        route = parent.route + name + os.sep
        if name.startswith("."):
            self._skip_folder(route, _HIDDEN)
            return
        if parent.depth == DEPTH_LIMIT:
            self._skip_folder(route, _TOO_DEEP)
            return
        if real in self._first_routes:
            is_loop = is_within(parent.real, real)
            if not is_loop:
                self._other_routes[self._first_routes[real]].append(route)
            return
        if not self._parked and len(self._first_routes) == FOLDER_LIMIT:
            self._stop_at_limit(route, _FOLDERS_SPENT)
            return
        if self._parked and parent.depth > 0 and name in BULKY:
            return  # no count would end the search of a parked skill's dependencies
        self._first_routes[real] = route
        self._queue.append(Folder(route, real, parent.depth + 1))

    def _stop_at_limit(self, route: str, reason: str) -> None:
        self._limit_reached = reason
        self._skip_folder(route, reason)

    def _skip_folder(self, route: str, reason: str) -> None:
        """Notes a folder to be searched for lost skills later, unless it is in a tree of dependencies."""
        if BULKY.isdisjoint(route.split(os.sep)):
            self.skipped.append(Skipped(route, reason, is_folder=True))


def steps(route: str) -> Iterator[str]:
    """Yields the routes of the folders on the way, from the shallowest to the folder itself."""
    separator = route.find(os.sep)
    while separator != -1:
        yield route[: separator + 1]
        separator = route.find(os.sep, separator + 1)
