"""Tells cheaply whether the files and variables that a stored result was worked out from are still the same."""

import json
import os
import stat
import zlib
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple


class Stamps(NamedTuple):
    """It is stored as JSON."""

    contents: dict[str, str]  # by path: files, listed folders and links, which must not change at all
    types: dict[str, int]  # by path: those that must only stay a file, a folder, a link or missing
    variables: dict[str, str | None]
    # By path, JSON files that the agent rewrites all the time: the keys that matter, and a digest of their values.
    values: dict[str, tuple[Sequence[Sequence[str]], int]]

    @classmethod
    def from_json(cls, text: str) -> "Stamps":
        return cls(*map(dict, json.loads(text)))  # raises for a damaged row

    def still_hold(self) -> bool:
        return (
            all(os.environ.get(name) == value for name, value in self.variables.items())
            and all(content_stamp(path) == stamp for path, stamp in self.contents.items())
            and all(type_of(path) == kind for path, kind in self.types.items())
            and all(values_digest(path, keys) == digest for path, (keys, digest) in self.values.items())
        )


def content_stamp(path: str) -> str:
    """Returns a text that changes whenever the file or folder does. It is empty for a missing one."""
    try:
        status = os.lstat(path)
    except (OSError, ValueError):
        return ""
    return f"{status.st_ino} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def type_of(path: str) -> int:
    """Returns the type bits of what is at the path, or 0 if nothing is."""
    try:
        return stat.S_IFMT(os.lstat(path).st_mode)
    except (OSError, ValueError):
        return 0


def values_digest(path: str, keys: Iterable[Sequence[str]]) -> int:
    """Returns a digest of some values of a JSON file, or 0 if it cannot be read."""
    if not os.path.isfile(path):
        return 0
    try:
        with open(path, "rb") as file:
            content = json.load(file)
    except (OSError, ValueError, RecursionError):
        return 0
    values = [_value_at(content, route) for route in keys]
    return zlib.crc32(json.dumps(values).encode())


def _value_at(value: Any, route: Sequence[str]) -> Any:
    for key in route:
        if not isinstance(value, dict):
            return None
        value = value.get(key)
    return value
