"""Disks that do not tell capitals from small letters."""

import os
import unicodedata

from skillshelf.model.agent_setup import children_or_problem
from skillshelf.model.disk import Disk, ancestors, join


def ignores_case(folder: str) -> bool:
    """Returns whether the folder's disk answers to a spelling that it does not list. Nothing is written.

    Comparing inodes would not do, as some drivers give each spelling its own.
    """
    for place in ancestors(folder):  # the folder itself tells, unless it has no name with letters in it
        for name in _names_in(place):
            if name.isascii() and name.swapcase() != name:
                respelled = join(place, name.swapcase())
                return os.path.lexists(respelled) and not is_spelled_so(respelled)
    return False


def is_spelled_so(path: str) -> bool:
    """Returns whether the path's folder lists its name in exactly these letters."""
    folder, name = os.path.split(path)
    return name in _names_in(folder)


def _names_in(folder: str) -> list[str]:
    try:
        return os.listdir(folder)
    except OSError:
        return []


def differ_only_in_case(first: str, second: str) -> bool:
    """Returns whether two paths are two spellings of one name in one folder."""
    if os.path.dirname(first) != os.path.dirname(second):
        return False
    return first != second and folded(first) == folded(second)


def folded(name: str) -> str:
    """Returns the same text for every spelling that such a disk may accept. On macOS that includes accents' form."""
    return unicodedata.normalize("NFD", name).casefold()


def as_stored(disk: Disk, path: str) -> str:
    """Returns the path with each name that exists spelled as its folder lists it, so that it compares as text."""
    root, *steps = reversed(list(ancestors(path)))
    stored = root
    for step in steps:
        stored = join(stored, _stored_name(disk, stored, os.path.basename(step)))
    return stored


def _stored_name(disk: Disk, folder: str, name: str) -> str:
    listed = children_or_problem(disk, folder, [])
    if name in listed:
        return name
    wanted = folded(name)
    for other in listed:
        if folded(other) == wanted:
            return other
    return name
