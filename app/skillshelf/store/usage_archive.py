"""A plain file of every sighting, which outlives both the agents' logs and the index. It is only ever added to."""

import json
import os
from collections.abc import Iterable, Iterator
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from skillshelf.disk.log_files import read_lines
from skillshelf.model.errors import RefusalError
from skillshelf.store.stored import MalformedError, write_private

_VERSION = 1


class Seen(StrEnum):
    TYPED = "typed"
    CHOSEN = "chosen"
    DESCRIBED = "described"  # once for each skill
    LISTED = "listed"  # once for each skill listed with a path and no description
    CONVERSATION = "conversation"  # once for each day and project


class Fact(NamedTuple):
    agent: str
    key: str
    kind: str
    moment: float
    name: str = ""
    file: str = ""
    project: str = ""


class UsageArchive:
    def __init__(self, folder: Path) -> None:
        self.path = folder / "usage.jsonl"

    def check(self) -> None:
        match next(read_lines(str(self.path), 0, [b""]), None):
            case (_, {"version": int(version)}):
                if version > _VERSION:
                    raise RefusalError(f"{self.path} was written by a newer skillshelf. Upgrade to use it.")
            case _:
                raise MalformedError(self.path)

    def read(self) -> Iterator[Fact]:
        """A line torn by a crash is skipped: its log was not marked as read."""
        for _, line in read_lines(str(self.path), 0, [b""]):
            match line:
                case [str(), str(), str(), float() | int(), str(), str(), str()] if 0 < line[3] < 2**32:
                    yield Fact(*line)

    def create(self, facts: Iterable[Fact]) -> None:
        write_private(self.path, _lines([{"version": _VERSION}, *facts]))

    def append(self, facts: Iterable[Fact]) -> None:
        with self.path.open("r+b") as file:
            file.seek(-1, os.SEEK_END)
            file.write((b"" if file.read(1) == b"\n" else b"\n") + _lines(facts))
            file.flush()
            os.fsync(file.fileno())


def _lines(values: Iterable[object]) -> bytes:
    return "".join(json.dumps(value) + "\n" for value in values).encode()
