"""Lists every file of a skill, a plugin or a pack, within limits, and says what had to be left out."""

import os
from collections import deque
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from skillshelf.disk.walk import BULKY, FILES_LIMIT, is_skill_file
from skillshelf.model.disk import Disk, Kind, is_within, join
from skillshelf.model.errors import UnreadableError
from skillshelf.model.inventory import Skill

FOLDER_BYTES = 50_000_000  # that are read of one skill or plugin
PAST_FOLDER_BYTES = f"The files before it hold over {FOLDER_BYTES:,} bytes."
NOT_ENTERED = "Not looked into."
THE_REST = "…"  # stands in `Folder.left_out` for all that lies past the limit
# What git, Python and file managers write as the skill is used.
_LITTER = frozenset({".git", "__pycache__", ".DS_Store", "Thumbs.db"})


class Folder(NamedTuple):
    """Holds what a walk found, by relative path with forward slashes."""

    files: Mapping[str, str]  # the real path
    left_out: Mapping[str, str]  # why
    litter: Sequence[str] = ()  # folders that tools write, whose coming and going is no change


def folder_of(disk: Disk, skill: Skill) -> str:
    """Returns the skill's real folder, or nothing for a command.

    That is the folder of a linked SKILL.md and not of its target, as the agent has it.
    """
    path = skill.placements[0].path
    if not is_skill_file(path):
        return ""
    folder = os.path.dirname(path)
    if disk.kind(folder) is Kind.FOLDER:
        return disk.resolve(folder)
    # A parked link can point at where its target was before that was parked too.
    return os.path.dirname(skill.file)


def reach_of(folder: str, home: str) -> str:
    """Returns how far a skill's links and calls are followed: from PACK/skills/NAME to PACK, but never to the home."""
    parent = os.path.dirname(folder)
    for above in (os.path.dirname(parent), parent):
        if not is_within(home, above):
            return above
    return folder


def list_folder(
    disk: Disk, top: str, reach: str | None, without: frozenset[str] = frozenset(), limit: int | None = None
) -> Folder:
    """Returns the files in and below `top`, following the links that stay within `reach`, if there is one.

    `without` holds the real paths of files and folders to pass over. `limit` counts files and folders.
    """
    return _Walk(disk, top, reach, without).run(limit or FILES_LIMIT)


class _Walk:
    """Goes shallowest first, so that a large subfolder cannot crowd out the files beside it."""

    def __init__(self, disk: Disk, top: str, reach: str | None, without: frozenset[str]) -> None:
        self._disk = disk
        self._top = top
        self._reach = reach
        self._without = without
        self._files: dict[str, str] = {}
        self._left_out: dict[str, str] = {}
        self._litter: list[str] = []
        self._entered = {top}
        self._waiting = deque([("", top)])  # folders, each after the prefix of the names in it

    def run(self, limit: int) -> Folder:
        room = limit
        while self._waiting:
            prefix, folder = self._waiting.popleft()
            entries = self._entries(prefix, folder)
            for name, kind in entries[:room]:
                self._visit(prefix + name, join(folder, name), kind)
            room -= len(entries)
            if room < 0:
                self._left_out[THE_REST] = f"It holds more than {limit:,} files and folders."
                break
        return Folder(self._files, self._left_out, self._litter)

    def _entries(self, prefix: str, folder: str) -> list[tuple[str, Kind]]:
        """Returns a folder's entries in order, without the litter."""
        try:
            children = self._disk.children(folder)
        except UnreadableError as error:
            self._left_out[prefix or "./"] = str(error)
            return []
        for name in sorted(_LITTER.intersection(children)):
            if children[name] is Kind.FOLDER:
                self._litter.append(f"{prefix}{name}/")
        return [(name, children[name]) for name in sorted(children.keys() - _LITTER)]

    def _visit(self, name: str, path: str, kind: Kind) -> None:
        if kind is Kind.LINK:
            if not self._may_follow(path):
                self._left_out[name] = f"A link to {self._disk.own_target(path)}. Not followed."
                return
            path = self._disk.resolve(path)
            kind = self._disk.own_kind(path)
        if path in self._without or path in self._entered:
            return
        if kind is not Kind.FOLDER:
            self._files[name] = path
        elif name.rpartition("/")[2] in BULKY:
            self._left_out[f"{name}/"] = NOT_ENTERED
        else:
            self._entered.add(path)
            self._waiting.append((f"{name}/", path))

    def _may_follow(self, link: str) -> bool:
        if self._reach is None:
            return False
        # The target as written comes first, as whatever is looked at is watched from then on.
        written = os.path.join(os.path.dirname(link), self._disk.own_target(link))
        if not is_within(os.path.normpath(written), self._reach):
            return False
        target = self._disk.resolve(link)
        leads_back_up = is_within(self._top, target)
        return is_within(target, self._reach) and not leads_back_up
