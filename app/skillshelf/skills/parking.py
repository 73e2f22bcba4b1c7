"""Where a switched-off skill waits: `skills/pdf` is parked at `skills-disabled/pdf`."""

import os

from skillshelf.skills.disk import Disk, Kind, ancestors

SUFFIX = "-disabled"
_CHAIN_LIMIT = 8


def parked_root(disk: Disk, root: str) -> str:
    """A sibling of the real root, so that a move stays on one file system and relative links keep their depth."""
    return disk.resolve(root) + SUFFIX


def unparked(path: str) -> str:
    """Where a parked path returns to; any other path unchanged."""
    head, found, tail = path.partition(SUFFIX + os.sep)
    return head + os.sep + tail if found else path


def follow(disk: Disk, path: str) -> str:
    """Resolve a path, and find its file even when a link on the way points at something now parked."""
    real = disk.resolve(path)
    for _ in range(_CHAIN_LIMIT):
        if disk.own_kind(real) is not Kind.MISSING:
            return real
        root = next((f for f in ancestors(real) if f != real and disk.kind(f + SUFFIX) is Kind.FOLDER), None)
        if root is None:
            break
        real = disk.resolve(root + SUFFIX + real[len(root) :])
    return disk.resolve(path)
