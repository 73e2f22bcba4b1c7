"""Where a switched-off skill waits: `skills/pdf` is parked at `skills-disabled/pdf`.

If that name is taken, it is parked at `skills-disabled/pdf~copy2`, from where it also returns to `skills/pdf`.
"""

import itertools
import os
import re
from collections.abc import Sequence

from skillshelf.model.disk import Disk, Kind, ancestors, is_within
from skillshelf.model.placement import Placement, Source

SUFFIX = "-disabled"
INSIDE = "top-level" + SUFFIX
_CHAIN_LIMIT = 8
_COPY = re.compile(r"~copy([0-9]{1,6})(?=(?:\.md)?(?:$|[/\\]))")


def live_and_parked(disk: Disk, source: Source) -> tuple[tuple[str, bool], ...]:
    """The two folders to scan for a root, each with whether what it holds is parked."""
    return (source.root, False), (parked_root(disk, source), True)


def parked_root(disk: Disk, source: Source) -> str:
    """A sibling of the real root, so that a move stays on one file system and relative links keep their depth."""
    root = disk.resolve(source.root)
    return os.path.join(root, INSIDE) if source.parks_inside else root + SUFFIX


def can_park(disk: Disk, source: Source) -> bool:
    """Behind a link, a parked skill could lose its relative links, or land where an agent looks."""
    return disk.own_kind(parked_root(disk, source)) in (Kind.MISSING, Kind.FOLDER)


def parks(source: str, destination: str) -> bool:
    """Whether a move switches off, as against bringing back."""
    return destination.count(SUFFIX + os.sep) > source.count(SUFFIX + os.sep)


def folders_left(source: str, destination: str) -> list[str]:
    """The disabled folder that a returning skill leaves, and those in it on the way; none for any other move."""
    folders = []
    for folder in ancestors(os.path.dirname(source)):
        folders.append(folder)
        if folder.endswith(SUFFIX) and is_within(destination, folder.removesuffix(SUFFIX)):
            return folders
    return []


def unparked(disk: Disk, placements: Sequence[Placement]) -> str:
    """Where the file of these placements is while it is on. The path cannot tell: any folder may end in the suffix."""
    file = placements[0].file
    for placement in placements:
        if placement.parked and is_within(file, root := parked_root(disk, placement.source)):
            return disk.resolve(placement.source.root) + original(file[len(root) :])
    return file


def original(entry: str) -> str:
    """A parked entry's name without its copy number."""
    return _COPY.sub("", entry)


def copy_number(path: str) -> int:
    return int(found[1]) if (found := _COPY.search(path)) else 1


def free_place(disk: Disk, path: str) -> str:
    places = (_numbered(path, number) for number in itertools.count(1))
    return next(place for place in places if disk.own_kind(place) is Kind.MISSING)


def _numbered(path: str, number: int) -> str:
    stem = path.removesuffix(".md")
    return path if number == 1 else f"{stem}~copy{number}{path[len(stem) :]}"


def follow(disk: Disk, path: str) -> str:
    """Resolve a path, and find its file even when a link on the way points at something now parked."""
    real = disk.resolve(path)
    for _ in range(_CHAIN_LIMIT):
        if disk.own_kind(real) is not Kind.MISSING:
            return real
        above = list(ancestors(os.path.dirname(real)))
        places = (f.removesuffix(SUFFIX) + original(real[len(f) :]) for f in above if f.endswith(SUFFIX))
        if neighbour := next((place for place in places if disk.kind(place) is not Kind.MISSING), None):
            return disk.resolve(neighbour)  # a parked link to a neighbour that stayed
        root = next((f for f in above if disk.kind(f + SUFFIX) is Kind.FOLDER), None)
        if root is None:
            break
        parked = root + SUFFIX
        for name in real[len(root) + 1 :].split(os.sep):
            parked = _newest(disk, os.path.join(parked, name))
        real = disk.resolve(parked)
    return disk.resolve(path)


def _newest(disk: Disk, path: str) -> str:
    number = 1
    while disk.own_kind(_numbered(path, number + 1)) is not Kind.MISSING:
        number += 1
    return _numbered(path, number)
