"""The real disk, remembered as it was when first looked at."""

import os
import stat
import time
from collections.abc import Collection, Mapping

from skillshelf.index.memory import Memory
from skillshelf.skills.disk import FILE_LIMIT, Disk, Kind, Reader, T
from skillshelf.skills.errors import UnreadableError
from skillshelf.skills.limits import TooLargeError

# File times advance in ticks, so a second write within one tick can leave the stamp as it was.
_TICK_NS = 12_000_000
_KINDS = {stat.S_IFREG: Kind.FILE, stat.S_IFDIR: Kind.FOLDER, stat.S_IFLNK: Kind.LINK}
_NOT_A_FILE = {
    Kind.MISSING: "It does not exist, or a link on the way to it is broken.",
    Kind.FOLDER: "It is a folder, not a file.",
    Kind.LINK: "It is a link that leads back to itself.",
    Kind.SPECIAL: "It is a pipe, socket or device, not a file.",
}

Listing = Mapping[str, Kind] | str  # a folder's entries, or why it cannot be listed


class Snapshot(Disk):
    def __init__(self, readings: Memory) -> None:
        super().__init__()
        self._readings = readings
        self._probes: dict[str, Kind] = {}
        self._listings: dict[str, tuple[str | None, Listing]] = {}
        self._targets: dict[str, str] = {}
        self._stamps: dict[str, str | None] = {}
        self._contents: dict[str, bytes] = {}

    def own_kind(self, path: str) -> Kind:
        folder, _, name = path.rpartition(os.sep)
        if (listed := self._listings.get(folder)) and not isinstance(listed[1], str):
            return listed[1].get(name, Kind.MISSING)
        if path not in self._probes:
            self._probes[path] = _kind(path)
        return self._probes[path]

    def own_children(self, path: str) -> Mapping[str, Kind]:
        if path not in self._listings:
            self._listings[path] = (_stamp(path), _list(path))
        listing = self._listings[path][1]
        if isinstance(listing, str):
            raise UnreadableError(listing)
        return listing

    def own_target(self, path: str) -> str:
        if path not in self._targets:
            self._targets[path] = _target(path)
        return self._targets[path]

    def own_content(self, path: str) -> bytes:
        if path not in self._contents:
            self._file_stamp(path)
            self._contents[path] = _read(path, FILE_LIMIT)
        return self._contents[path]

    def own_reading(self, path: str, reader: Reader[T]) -> T:
        return self._readings.get(path, self._file_stamp(path), reader, lambda: _read(path, reader.limit))

    def _file_stamp(self, path: str) -> str | None:
        if path not in self._stamps:
            if (kind := self.own_kind(path)) is not Kind.FILE:
                raise UnreadableError(_NOT_A_FILE[kind])
            self._stamps[path] = _stamp(path)
        return self._stamps[path]

    @property
    def folders(self) -> Collection[str]:
        """The folders that were listed."""
        return self._listings.copy().keys()

    @property
    def single_paths(self) -> Collection[str]:
        """The paths that were looked up by name, whether they exist or not."""
        return self._probes.copy().keys()

    def depends_on(self, path: str) -> bool:
        return path in self._probes or path in self._listings or os.path.dirname(path) in self._listings

    def successor(self) -> "Snapshot | None":
        """A snapshot of the disk as it is now, or None if nothing that was looked at has changed."""
        fresh = Snapshot(self._readings)
        changed = False
        # Copies, because requests go on looking at more paths meanwhile.
        for path, known in self._listings.copy().items():
            stamp = _stamp(path)
            if stamp is None or stamp != known[0]:
                current = (stamp, _list(path))
                if current[1] != known[1]:
                    changed = True
                    continue
                known = self._listings[path] = current
            fresh._listings[path] = known
        changed = (
            changed
            or any(_kind(path) is not kind for path, kind in self._probes.copy().items())
            or any(_target(path) != target for path, target in self._targets.copy().items())
            or any(stamp is None or _stamp(path) != stamp for path, stamp in self._stamps.copy().items())
        )
        return fresh if changed else None


def _kind(path: str) -> Kind:
    try:
        return _KINDS.get(stat.S_IFMT(os.lstat(path).st_mode), Kind.SPECIAL)
    except (OSError, ValueError):
        return Kind.MISSING


def _stamp(path: str) -> str | None:
    try:
        status = os.lstat(path)
    except OSError as error:
        return f"error {error.errno}"
    if 0 <= time.time_ns() - status.st_ctime_ns < _TICK_NS:
        return None
    return f"{status.st_ino}:{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"


def _target(path: str) -> str:
    try:
        return os.readlink(path)
    except OSError:
        return path


def _list(path: str) -> Listing:
    try:
        with os.scandir(path) as entries:
            return {entry.name: _entry_kind(entry) for entry in entries}
    except OSError as error:
        return f"The folder cannot be read: {error.strerror}."


def _entry_kind(entry: os.DirEntry[str]) -> Kind:
    if entry.is_symlink():
        return Kind.LINK
    return Kind.FOLDER if entry.is_dir() else Kind.FILE if entry.is_file() else Kind.SPECIAL


def _read(path: str, limit: int) -> bytes:
    try:
        with open(path, "rb") as file:
            if (size := os.fstat(file.fileno()).st_size) > limit:
                raise TooLargeError(f"It has {size:,} bytes, over the limit of {limit:,}.")
            return file.read(size)
    except OSError as error:
        raise UnreadableError(f"It cannot be read: {error.strerror}.") from error
