"""Where a switched-off skill waits: `skills/pdf` is parked at `skills-disabled/pdf`.

If that name is taken, it is parked at `skills-disabled/pdf~copy2`, from where it also returns to `skills/pdf`.
"""

import os
from collections.abc import Sequence

from skillshelf.model.disk import Disk, Kind, ancestors, is_within
from skillshelf.model.parked_names import SUFFIX, numbered, original
from skillshelf.model.placement import Placement, Source

INSIDE = "top-level" + SUFFIX  # the disabled folder within a plugin whose skills lie at its top level
_CHAIN_LIMIT = 8  # links to parked links


def live_and_parked(disk: Disk, source: Source) -> tuple[tuple[str, bool], ...]:
    """Returns the two folders to scan for a root, each with whether what it holds is parked."""
    return (source.root, False), (parked_root(disk, source), True)


def parked_root(disk: Disk, source: Source) -> str:
    """Returns the disabled folder. It is a sibling of the real root, so that relative links keep their depth."""
    root = disk.resolve(source.root)
    return os.path.join(root, INSIDE) if source.parks_inside else root + SUFFIX


def can_park(disk: Disk, source: Source) -> bool:
    """Returns whether the disabled folder is a plain folder, or can be made.

    Behind a link, a parked skill could lose its relative links, or land where an agent looks.
    """
    return disk.own_kind(parked_root(disk, source)) in (Kind.MISSING, Kind.FOLDER)


def parks(source: str, destination: str) -> bool:
    """Returns whether a move switches off, as against bringing back."""
    return destination.count(SUFFIX + os.sep) > source.count(SUFFIX + os.sep)


def folders_left(source: str, destination: str) -> list[str]:
    """Returns the disabled folder that a returning skill leaves, and those in it on the way; none for other moves."""
    folders = []
    for folder in ancestors(os.path.dirname(source)):
        folders.append(folder)
        if folder.endswith(SUFFIX) and is_within(destination, folder.removesuffix(SUFFIX)):
            return folders
    return []


def unparked(disk: Disk, placements: Sequence[Placement]) -> str:
    """Returns where the file of these placements is while it is on.

    Its path alone cannot tell, as any folder's name may end in the suffix.
    """
    file = placements[0].file
    for placement in placements:
        if not placement.parked:
            continue
        root = parked_root(disk, placement.source)
        if is_within(file, root):
            return disk.resolve(placement.source.root) + original(file.removeprefix(root))
    return file


def free_place(disk: Disk, path: str) -> str:
    """Returns the path, with the lowest copy number at which nothing exists."""
    number = 1
    while disk.own_kind(numbered(path, number)) is not Kind.MISSING:
        number += 1
    return numbered(path, number)


def follow(disk: Disk, path: str) -> str:
    """Returns the real path, even if parking has broken a link on the way by moving the link or its target."""
    real = disk.resolve(path)
    for _ in range(_CHAIN_LIMIT):
        if disk.own_kind(real) is not Kind.MISSING:
            return real
        if live := _live_counterpart(disk, real):  # a parked link to a neighbour that stayed
            return disk.resolve(live)
        parked = _parked_counterpart(disk, real)  # a link to something that is parked
        if parked is None:
            break
        real = disk.resolve(parked)
    return disk.resolve(path)


def _live_counterpart(disk: Disk, path: str) -> str | None:
    """Returns what exists at the same place as this path in a disabled folder, but in the live one."""
    for folder in ancestors(os.path.dirname(path)):
        if not folder.endswith(SUFFIX):
            continue
        place = folder.removesuffix(SUFFIX) + original(path.removeprefix(folder))
        if disk.kind(place) is not Kind.MISSING:
            return place
    return None


def _parked_counterpart(disk: Disk, path: str) -> str | None:
    """Returns where the path's newest parked copy would be; None if no folder above it has a disabled sibling."""
    for root in ancestors(os.path.dirname(path)):
        parked = root + SUFFIX
        if disk.kind(parked) is not Kind.FOLDER:
            continue
        for name in path.removeprefix(root + os.sep).split(os.sep):
            parked = _newest_copy(disk, os.path.join(parked, name))
        return parked
    return None


def _newest_copy(disk: Disk, path: str) -> str:
    number = 1
    while disk.own_kind(numbered(path, number + 1)) is not Kind.MISSING:
        number += 1
    return numbered(path, number)
