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
    found = []
    for folder in folders:
        with contextlib.suppress(OSError), os.scandir(folder) as entries:
            for entry in entries:
                with contextlib.suppress(OSError):
                    if entry.name.endswith(".jsonl") and entry.is_file():
                        status = os.stat(entry.path)  # on Windows, the listing's size lags while the file is open
                        found.append(LogFile(status.st_mtime, entry.path, status.st_ino, status.st_size))
                    elif depth and entry.is_dir():
                        found += find_logs([entry.path], depth - 1)
    return found


def read_lines(path: str, offset: int, marks: Sequence[bytes]) -> Iterator[tuple[int, Any]]:
    """For each finished line, the offset after it and its value: None if it is unmarked, oversized or not JSON."""
    with open(path, "rb", buffering=_BUFFER) as file:
        file.seek(offset)
        oversized = False
        while line := file.readline(LINE_LIMIT):
            offset += len(line)
            if line.endswith(b"\n"):
                yield offset, _parse(line) if not oversized and any(mark in line for mark in marks) else None
            elif len(line) < LINE_LIMIT:
                return  # it is still being written
            oversized = not line.endswith(b"\n")


def _parse(line: bytes) -> Any:
    try:
        return json.loads(line.decode("utf-8-sig", "replace"))
    except (ValueError, RecursionError):
        return None
