"""A change as data: the plan that can be shown, simulated and applied, and its record once it was."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any, Literal, NamedTuple

from skillshelf.model.keys import EVERYWHERE, Scope, SkillKey, widest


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
    in_project: bool = False  # the file is the project's, which is left alone if git tracks it
    scope: Scope = EVERYWHERE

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
    """What the user chose for one way to a skill, or for a plugin. Undo and reapply go by this, as paths change."""

    agent: str
    key: SkillKey
    scope: Scope
    target: Target
    before: Target  # where its own switch stood, whether its plugin was on or not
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
    cautions: tuple[str, ...] = ()  # sentences on what it does beyond what was asked, to be read before it is applied
    scope: Scope | None = EVERYWHERE  # None where that is not known
    projects: tuple[str, ...] = ()  # those in which it was simulated, and in which its result is read back
    undoes: int | None = None  # the number of the change that it takes back

    @property
    def is_empty(self) -> bool:
        return not self.moves and not self.edits

    def reach(self, shorten: Callable[[str], str]) -> list[str]:
        """A sentence on its scope, if there is one to give."""
        return [f"It holds {self.scope.phrase(shorten)}."] if self.scope and not self.is_empty else []

    def then(self, more: "Plan") -> "Plan":
        """One plan of this and of another that was made on its result."""
        return replace(
            self,
            moves=self.moves + more.moves,
            edits=tuple({edit.subject: edit for edit in self.edits + more.edits}.values()),
            skipped=tuple(dict.fromkeys(self.skipped + more.skipped)),
            notes=tuple(dict.fromkeys(self.notes + more.notes)),
            cautions=tuple(dict.fromkeys(self.cautions + more.cautions)),
            intents=self.intents + more.intents,
            scope=widest(plan.scope for plan in (self, more) if plan.scope and not plan.is_empty),
            projects=tuple(dict.fromkeys(self.projects + more.projects)),
        )

    @property
    def fingerprint(self) -> str:
        """Tells whether a plan made afresh is still the one that was shown."""
        return hashlib.blake2b(
            ascii((self.moves, self.edits, self.notes, self.cautions)).encode(), digest_size=8
        ).hexdigest()


# Builds one version of a file from another: a pair is a range of the other's bytes, and text is taken as it is.
Patch = list[list[int] | str]


class Rewrite(NamedTuple):
    """One file's change. The digests are empty for no file."""

    file: str
    before: str
    after: str
    meaning: str  # a digest of what the file said before, whatever its layout
    patch: Patch  # from after to before
    edits: tuple[Edit, ...] = ()
    back: tuple[Edit, ...] = ()  # for a file that others have changed since


@dataclass(frozen=True)
class Change:
    number: int
    time: float
    title: str
    moves: tuple[Move, ...] = ()
    rewrites: tuple[Rewrite, ...] = ()
    folders: tuple[str, ...] = ()  # those that it made, which go again once they are empty
    scope: Scope | None = EVERYWHERE  # None where the record does not say
    project: str = ""  # where it was planned
    partial: bool = False  # some of what was asked was skipped
    intents: tuple[Intent, ...] = ()
    notes: tuple[str, ...] = ()
    undoes: int | None = None
    failure: str = ""  # why it was rolled back; the steps above are then those that could not be

    @property
    def edits(self) -> tuple[Edit, ...]:
        return tuple(edit for rewrite in self.rewrites for edit in rewrite.edits)
