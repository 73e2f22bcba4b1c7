"""Tells before a move whether the system would refuse it, because its two ends are not on one mount."""

import os
import re
from collections.abc import Collection
from functools import cached_property

from skillshelf.model.disk import ancestors

MOUNT_TABLE = "/proc/self/mountinfo"  # only Linux has it
_MOUNT_POINT_FIELD = 4
_OCTAL_ESCAPE = re.compile(rb"\\([0-3][0-7]{2})")  # the table's spelling of a space or a backslash


class Mounts:
    """Serves one plan, so that each folder is looked at once."""

    def __init__(self) -> None:
        self._by_folder: dict[str, tuple[str, int | None]] = {}

    def cannot_rename(self, source: str, destination: str) -> bool:
        """Takes paths whose parents are resolved. The destination's folder need not exist yet."""
        if source in self._mount_points:
            return True
        return self._mount_of(os.path.dirname(source)) != self._mount_of(os.path.dirname(destination))

    def _mount_of(self, folder: str) -> tuple[str, int | None]:
        """Returns the mount point and the device. A bind mount differs only in the first, a subvolume in the second."""
        if folder not in self._by_folder:
            point = next((path for path in ancestors(folder) if path in self._mount_points), "")
            self._by_folder[folder] = (point, _device_of(folder))
        return self._by_folder[folder]

    @cached_property
    def _mount_points(self) -> Collection[str]:
        try:
            with open(MOUNT_TABLE, "rb") as table:
                return {_unescaped(line.split(b" ")[_MOUNT_POINT_FIELD]) for line in table}
        except OSError:
            return ()


def _unescaped(field: bytes) -> str:
    return os.fsdecode(_OCTAL_ESCAPE.sub(lambda found: bytes([int(found[1], 8)]), field))


def _device_of(folder: str) -> int | None:
    """Returns that of the nearest folder that exists."""
    for path in ancestors(folder):
        try:
            return os.stat(path).st_dev
        except OSError:
            continue
    return None
