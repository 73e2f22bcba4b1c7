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
    """Returns a value that changes whenever the file does; None while the file is too fresh to tell."""
    try:
        status = os.lstat(path)
    except OSError as error:
        return (error.errno or 0,)
    age = time.time_ns() - max(status.st_ctime_ns, status.st_mtime_ns)
    if 0 <= age < _TICK_NS:
        return None
    return _STAMP(status)


def has_stamp(path: str, stamp: Stamp | None) -> bool:
    """Returns whether the path still has the stamp. It is quicker than `stamp_of`, as each change asks it often."""
    try:
        return _STAMP(os.lstat(path)) == stamp
    except OSError:
        return stamp_of(path) == stamp


def is_foreign(path: str) -> bool:
    """Returns whether another user owns the path. It is never so on Windows, where a file's status names no owner."""
    if sys.platform == "win32":
        return False
    try:
        return os.lstat(path).st_uid != os.geteuid()
    except OSError:
        return False


def other_hard_links(path: str) -> int:
    try:
        return max(0, os.lstat(path).st_nlink - 1)  # some network disks report no links at all
    except OSError:
        return 0


def modified_of(path: str) -> float:
    """Returns when the path was last written; 0 if it is gone."""
    try:
        return os.lstat(path).st_mtime
    except OSError:
        return 0


def target_of(path: str) -> str:
    """Returns a link's target as it is written; the path itself if it is no link."""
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
    if entry.is_dir():
        return Kind.FOLDER
    return Kind.FILE if entry.is_file() else Kind.SPECIAL


def content_of(path: str, limit: int) -> bytes:
    """Returns a file's bytes. Raises `UnreadableError`, also for more than `limit` of them."""
    try:
        with open(path, "rb", buffering=0) as file:
            size = os.fstat(file.fileno()).st_size
            if size > limit:
                raise TooLargeError(f"It has {size:,} bytes, over the limit of {limit:,}.")
            content = file.read(size)
            while len(content) < size:  # an unbuffered read may give less than was asked
                more = file.read(size - len(content))
                if not more:
                    break
                content += more
            return content
    except OSError as error:
        raise UnreadableError(f"It cannot be read: {error.strerror}.") from error
