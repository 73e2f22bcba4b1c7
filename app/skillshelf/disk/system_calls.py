"""The few ways in which skillshelf looks at the real file system. None follows a link at the path's end."""

import os
import stat
import sys
import time
from collections.abc import Callable, Mapping
from operator import attrgetter

from skillshelf.model.disk import Kind
from skillshelf.model.errors import TooLargeError, UnreadableError

# File times advance in ticks, so a second write within one tick can leave the stamp as it was.
_TICK_NS = 20_000_000 if sys.platform == "win32" else 12_000_000
_KINDS = {stat.S_IFREG: Kind.FILE, stat.S_IFDIR: Kind.FOLDER, stat.S_IFLNK: Kind.LINK}

Listing = Mapping[str, Kind] | str  # a folder's entries, or why it cannot be listed
Stamp = tuple[int, ...]
_STAMP: Callable[[os.stat_result], Stamp] = attrgetter("st_ino", "st_size", "st_mtime_ns", "st_ctime_ns")


def kind_of(path: str) -> Kind:
    try:
        status = os.lstat(path)
    except (OSError, ValueError):
        return Kind.MISSING
    if sys.platform == "win32" and status.st_reparse_tag == stat.IO_REPARSE_TAG_MOUNT_POINT:
        return Kind.LINK  # a junction, which installers use there in place of a link
    return _KINDS.get(stat.S_IFMT(status.st_mode), Kind.SPECIAL)


def stamp_of(path: str) -> Stamp | None:
    """Changes whenever the file does. None while it is too fresh to tell."""
    try:
        status = os.lstat(path)
    except OSError as error:
        return (error.errno or 0,)
    if 0 <= time.time_ns() - max(status.st_ctime_ns, status.st_mtime_ns) < _TICK_NS:
        return None
    return _STAMP(status)


def has_stamp(path: str, stamp: Stamp | None) -> bool:
    """Quicker than comparing with `stamp_of`, and asked of every known path before each change."""
    try:
        return _STAMP(os.lstat(path)) == stamp
    except OSError:
        return stamp_of(path) == stamp


def is_foreign(path: str) -> bool:
    """Never on Windows, where a file's status names no owner."""
    try:
        return sys.platform != "win32" and os.lstat(path).st_uid != os.geteuid()
    except OSError:
        return False


def other_hard_links(path: str) -> int:
    try:
        return max(0, os.lstat(path).st_nlink - 1)  # some network disks report no links at all
    except OSError:
        return 0


def modified_of(path: str) -> float:
    try:
        return os.lstat(path).st_mtime
    except OSError:
        return 0


def target_of(path: str) -> str:
    try:
        return os.readlink(path).removeprefix("\\\\?\\")  # Windows' mark for a long path
    except OSError:
        return path


def listing_of(path: str) -> Listing:
    try:
        with os.scandir(path) as entries:
            return {entry.name: _entry_kind(entry) for entry in entries}
    except OSError as error:
        return f"The folder cannot be read: {error.strerror}."


def _entry_kind(entry: os.DirEntry[str]) -> Kind:
    if sys.platform == "win32":
        return kind_of(entry.path)
    if entry.is_symlink():
        return Kind.LINK
    return Kind.FOLDER if entry.is_dir() else Kind.FILE if entry.is_file() else Kind.SPECIAL


def content_of(path: str, limit: int) -> bytes:
    try:
        with open(path, "rb", buffering=0) as file:
            if (size := os.fstat(file.fileno()).st_size) > limit:
                raise TooLargeError(f"It has {size:,} bytes, over the limit of {limit:,}.")
            content = file.read(size)
            while len(content) < size and (more := file.read(size - len(content))):
                content += more
            return content
    except OSError as error:
        raise UnreadableError(f"It cannot be read: {error.strerror}.") from error
