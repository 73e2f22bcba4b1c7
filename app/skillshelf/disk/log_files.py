"""Finding and reading files of JSON lines. Logs are too many and too big for the snapshot."""

import contextlib
import json
import os
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

LINE_LIMIT = 8_000_000
_DEPTH = 5  # bounds a loop of links
_BUFFER = 65_536  # each refill lets the threads that serve pages run


class LogFile(NamedTuple):
    modified: float
    path: str
    inode: int
    size: int


class Position(NamedTuple):
    """How far a log has been read."""

    inode: int
    size: int  # how much was looked at, which counts an unfinished last line
    offset: int
    context: str = "{}"  # JSON


def find_logs(folders: Iterable[str], depth: int = _DEPTH) -> list[LogFile]:
    """Returns the `.jsonl` files in and below the folders. What cannot be listed is passed over."""
    found = []
    for folder in folders:
        with contextlib.suppress(OSError), os.scandir(folder) as entries:
            for entry in entries:
                with contextlib.suppress(OSError):
                    if entry.name.endswith(".jsonl") and entry.is_file():
                        found.append(_log_file(entry.path))
                    elif depth and entry.is_dir():
                        found += find_logs([entry.path], depth - 1)
    return found


def _log_file(path: str) -> LogFile:
    status = os.stat(path)  # not the listing's own, whose size lags on Windows while the file is open
    return LogFile(modified=status.st_mtime, path=path, inode=status.st_ino, size=status.st_size)


def read_lines(path: str, offset: int, marks: Sequence[bytes]) -> Iterator[tuple[int, Any]]:
    """Yields, for each finished line from the offset on, the offset after it and its value.

    The value is None for a line that has none of the `marks`, is over the limit, or is no JSON.
    """
    with open(path, "rb", buffering=_BUFFER) as file:
        file.seek(offset)
        oversized = False  # the piece that is read next continues a line that is over the limit
        while line := file.readline(LINE_LIMIT):
            offset += len(line)
            if line.endswith(b"\n"):
                is_wanted = not oversized and any(mark in line for mark in marks)
                yield offset, _parse(line) if is_wanted else None
                oversized = False
            elif len(line) < LINE_LIMIT:
                return  # it is still being written
            else:
                oversized = True


def _parse(line: bytes) -> Any:
    try:
        return json.loads(line.decode("utf-8-sig", "replace"))
    except (ValueError, RecursionError):
        return None
