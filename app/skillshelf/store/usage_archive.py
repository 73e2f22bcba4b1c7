"""The one record of every sighting, which outlives the agents' logs. The index holds only a copy."""

import json
import os
from collections.abc import Iterable
from enum import StrEnum
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote, unquote

from skillshelf.disk.log_files import read_lines
from skillshelf.store.stored import Stored, as_type, plain, validated, write_private

MOMENT_LIMIT = 2**32  # a later time is taken for damage


class FactKind(StrEnum):
    TYPED = "typed"
    CHOSEN = "chosen"
    REFUSED = "refused"  # takes back a use; see `REFUSAL_OF`
    FAILED = "failed"  # likewise
    DESCRIBED = "described"  # once for each file, or for each name in each project
    LISTED = "listed"  # once for each skill listed with a path and no description
    CONVERSATION = "conversation"  # once for each day and project
    # These have a `conversation_key`. Their `name` is the skill's file, or its name where the log has no path.
    OFFERED = "offered"  # by the router; once for each skill in each conversation
    LOADED = "loaded"  # ties the model's use to its conversation
    SAME = "same"  # ties a conversation to another id that it has; it names no skill


class Fact(NamedTuple):
    """One thing that a log showed. Its key is unique for its agent, so a log can be read twice."""

    agent: str
    key: str
    kind: str
    moment: float
    name: str = ""
    file: str = ""
    project: str = ""


REFUSAL_OF = "refusal of "  # and the key of the use


def conversation_key(kind: FactKind, conversation: str, subject: str) -> str:
    """Returns the key of a fact about one conversation. The subject is a skill, a use's key or another id."""
    return f"{kind} {quote(conversation, errors='replace')} {subject}"


def conversation_and_subject(key: str) -> tuple[str, str]:
    """Returns what a `conversation_key` was made from."""
    _, _, rest = key.partition(" ")
    conversation, _, subject = rest.partition(" ")
    return unquote(conversation), subject


class _Header(Stored):
    """The archive's first line. In version 1, each fact was a list."""

    version: int = 2


class UsageArchive:
    def __init__(self, folder: Path) -> None:
        self.path = folder / "usage.jsonl"

    def read(self) -> list[Fact]:
        """Returns every fact, and writes an archive of an earlier format anew.

        A line torn by a crash is skipped. Its log was not marked as read, so the fact comes again.
        """
        lines = (line for _, line in read_lines(str(self.path), offset=0, marks=[b""]))  # every line has that mark
        header = next(lines, None)
        validated(self.path, _Header, header)
        facts = [fact for fact in map(_fact_from, lines) if fact]
        if header != plain(_Header()):
            self.create(facts)
        return facts

    def create(self, facts: Iterable[Fact]) -> None:
        write_private(self.path, _lines([_Header(), *facts]))

    def append(self, facts: Iterable[Fact]) -> None:
        with self.path.open("r+b") as file:
            file.seek(-1, os.SEEK_END)
            ends_in_torn_line = file.read(1) != b"\n"
            if ends_in_torn_line:
                file.write(b"\n")
            file.write(_lines(facts))
            file.flush()
            os.fsync(file.fileno())


def _fact_from(line: Any) -> Fact | None:
    """Returns the fact that a line of the archive holds, or None if the line is damaged."""
    try:
        fact = as_type(Fact, line)
    except ValueError:
        return None
    return fact if 0 < fact.moment < MOMENT_LIMIT else None


def _lines(values: Iterable[object]) -> bytes:
    return "".join(json.dumps(plain(value)) + "\n" for value in values).encode()
