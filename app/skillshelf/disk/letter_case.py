"""Disks that do not tell capitals from small letters."""

import os
import unicodedata

from skillshelf.model.agent_setup import children_or_problem
from skillshelf.model.disk import Disk, ancestors, join


def ignores_case(folder: str) -> bool:
    """Asks for the folder under another spelling, so nothing is written."""
    try:
        return folder.swapcase() != folder and os.path.samefile(folder, folder.swapcase())
    except OSError:
        return False


def folded(name: str) -> str:
    """The same for every spelling that such a disk may accept. On macOS that includes the form of accents."""
    return unicodedata.normalize("NFD", name).casefold()


def as_stored(disk: Disk, path: str) -> str:
    """With each name that exists spelled as its folder lists it, so that paths can be compared as text."""
    found, *steps = reversed(list(ancestors(path)))
    for name in map(os.path.basename, steps):
        names, wanted = children_or_problem(disk, found, []), folded(name)
        found = join(found, name if name in names else next((n for n in names if folded(n) == wanted), name))
    return found
