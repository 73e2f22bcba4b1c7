"""A change as data, which can be shown, simulated and applied."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, Literal, NamedTuple


class Target(StrEnum):
    """Where a switch can stand, from the most visible to the least."""

    ON = "on"
    BACK_ON = "back on"  # only asked for: on again, in whatever softer state it had before it went off
    NAME_ONLY = "name only"
    MANUAL_ONLY = "manual only"
    OFF = "off"


VISIBILITY = {target: -rank for rank, target in enumerate(Target)}


class Move(NamedTuple):
    """One rename. The parents of both paths are resolved, so a link moves and its target stays."""

    source: str
    destination: str

    def sentence(self, shorten: Callable[[str], str]) -> str:
        return f"Move {shorten(self.source)} to {shorten(self.destination)}"


Syntax = Literal["json", "jsonc", "toml"]


class Edit(NamedTuple):
    """One value in a settings file. It holds nothing else of the file, which can have secrets."""

    file: str  # resolved, so that a linked file is written through its link
    syntax: Syntax
    keys: tuple[str, ...]
    value: Any  # setting None removes the key
    action: Literal["set", "add", "drop"] = "set"  # the last two are for one item of a list
    keep: int = 0  # a removal takes emptied maps with it, except those of this many leading keys
    in_project: bool = False  # the file is the project's, where git must see no change

    @property
    def subject(self) -> tuple[str, tuple[str, ...], str]:
        """Of two edits with one subject, the later decides."""
        return self.file, self.keys, "" if self.action == "set" else repr(self.value)

    def sentence(self, shorten: Callable[[str], str]) -> str:
        key, value, file = ".".join(self.keys), json.dumps(self.value, ensure_ascii=False), shorten(self.file)
        if self.action != "set":
            return f"Add {value} to {key} in {file}" if self.action == "add" else f"Remove {value} from {key} in {file}"
        return f"Remove {key} from {file}" if self.value is None else f"Set {key} to {value} in {file}"


class Intent(NamedTuple):
    """What the user chose for one place, kept so that its return can be noticed."""

    agent: str
    place: str  # the same after a reinstall or a plugin's update
    project: str  # empty for every project
    target: Target
    only_agent: bool = False


class Skipped(NamedTuple):
    """A skill that the plan was asked to switch and cannot."""

    name: str
    reason: str


@dataclass(frozen=True)
class Plan:
    title: str
    moves: tuple[Move, ...] = ()  # independent: none starts where another ends
    skipped: tuple[Skipped, ...] = ()
    edits: tuple[Edit, ...] = ()
    notes: tuple[str, ...] = ()  # sentences on what else follows from it
    intents: tuple[Intent, ...] = ()
    hidden: tuple[str, ...] = ()  # new paths, to keep out of `git status`
    undoes: int | None = None  # the number of the change that it takes back

    @property
    def is_empty(self) -> bool:
        return not self.moves and not self.edits

    @property
    def fingerprint(self) -> str:
        """Tells whether a plan made afresh is still the one that was shown."""
        return hashlib.blake2b(ascii((self.moves, self.edits, self.notes)).encode(), digest_size=8).hexdigest()
