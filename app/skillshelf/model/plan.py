"""A change as data: the plan that can be shown, simulated and applied, and its record once it was."""

import difflib
import hashlib
import json
import os
from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import StrEnum
from itertools import takewhile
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


def digest(content: bytes | None) -> str:
    return "" if content is None else hashlib.sha256(content).hexdigest()


class Splice(NamedTuple):
    """Some whole lines of a skill's file, replaced. `old` and `new` hold one character for each byte."""

    key: SkillKey
    name: str
    file: str  # resolved, and as it is before the plan's moves
    before: str  # these two are digests of the whole file
    after: str
    start: int
    old: str
    new: str
    was: str = ""  # these two are descriptions, and empty for a repair
    text: str = ""

    def applied(self, content: bytes) -> bytes:
        return content[: self.start] + self.new.encode("latin-1") + content[self.start + len(self.old) :]

    def reversed(self) -> "Splice":
        return self._replace(
            before=self.after, after=self.before, old=self.new, new=self.old, was=self.text, text=self.was
        )

    def found_in(self, content: bytes) -> "Splice | None":
        """The same for a file that may have changed elsewhere since. None unless its old lines are there once."""
        if digest(content) == self.before:
            return self
        old = self.old.encode("latin-1")
        # Lines in another encoding would spoil the rest.
        if not old or not _is_utf8(self.old) or not _is_utf8(self.new):
            return None
        if not (content.count(b"\n" + old) == 1 if self.start else content.startswith(old)):
            return None
        moved = self._replace(start=self.start and content.index(b"\n" + old) + 1, before=digest(content))
        return moved._replace(after=digest(moved.applied(content)))

    def sentence(self, shorten: Callable[[str], str]) -> str:
        return f"Edit {shorten(self.file)}"

    def diff(self) -> list[str]:
        """Lines that start with -, + or a space."""
        old, new = (_shown(side).split("\n") for side in (self.old, self.new))
        lines = list(difflib.unified_diff(old, new, n=0, lineterm=""))[2:]
        return [line for line in lines if not line.startswith("@@")] or [" The same text, saved in another form."]


def splice_between(key: SkillKey, name: str, file: str, old: bytes, new: bytes) -> Splice:
    """Neither side is empty, so that it can be found again."""
    olds, news = old.splitlines(keepends=True), new.splitlines(keepends=True)
    head = max(0, min(_shared(olds, news), len(olds) - 1, len(news) - 1))
    tail = _shared(olds[:head:-1], news[:head:-1])
    was, now = (b"".join(lines[head : len(lines) - tail]).decode("latin-1") for lines in (olds, news))
    return Splice(key, name, file, digest(old), digest(new), sum(map(len, olds[:head])), was, now)


def _shared(first: list[bytes], second: list[bytes]) -> int:
    return sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], zip(first, second, strict=False)))


def _is_utf8(side: str) -> bool:
    return "\0" not in side and side.encode("latin-1").decode(errors="ignore").encode() == side.encode("latin-1")


def _shown(side: str) -> str:
    content = side.encode("latin-1")
    wide = "utf-16-be" if content.startswith((b"\xfe\xff", b"\0")) else "utf-16-le"
    text = content.decode(wide if b"\0" in content[:4] else "utf-8", "backslashreplace")
    return text.replace("\ufeff", "<byte-order mark>").replace("\r\n", "\n").replace("\r", "\n").removesuffix("\n")


class Link(NamedTuple):
    """A symbolic link to a skill's folder. The parent of its path is resolved."""

    path: str
    target: str  # as it is written in the link
    removed: bool = False

    def sentence(self, shorten: Callable[[str], str]) -> str:
        folder = shorten(os.path.normpath(os.path.join(os.path.dirname(self.path), self.target)))
        return f"Remove the link {shorten(self.path)}" if self.removed else f"Link {shorten(self.path)} to {folder}"


class RecordEdit(NamedTuple):
    """Adds, replaces or removes one item of a list in one of skillshelf's stored files, such as a pin.

    `StoredFile.record_edit` makes one.
    """

    file: str  # the absolute path of a JSON file in the data folder
    field: str  # the name of a top-level list in it
    before: Any  # the item as plain JSON, or None if it is added
    after: Any  # the item as plain JSON, or None if it is removed
    summary: str  # the sentence that a plan shows
    version: int = 1  # the format that the items are in, which a new file is given
    identity: tuple[str, ...] = ()  # the fields by which an item is known after a change; the same for a whole list

    def sentence(self, _shorten: Callable[[str], str]) -> str:
        return self.summary

    def reversed(self) -> "RecordEdit":
        """Returns the edit that takes this one back."""
        if self.summary.startswith(_TAKE_BACK):
            summary = self.summary.removeprefix(_TAKE_BACK)
        else:
            summary = _TAKE_BACK + self.summary
        return self._replace(before=self.after, after=self.before, summary=summary)


_TAKE_BACK = "Take back: "

Operation = Splice | Move | Link | Edit | RecordEdit


class Decision(NamedTuple):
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
    decisions: tuple[Decision, ...] = ()
    cautions: tuple[str, ...] = ()  # sentences on what it does beyond what was asked, to be read before it is applied
    scope: Scope | None = EVERYWHERE  # None where that is not known
    projects: tuple[str, ...] = ()  # those in which it was simulated, and in which its result is read back
    undoes: int | None = None  # the number of the change that it takes back
    splices: tuple[Splice, ...] = ()  # those of one file build on each other
    links: tuple[Link, ...] = ()
    forgets: tuple[SkillKey, ...] = ()  # the skills whose overwritten edits are no longer offered again
    records: tuple[RecordEdit, ...] = ()  # those of one file build on each other

    @property
    def operations(self) -> tuple[Operation, ...]:
        """In the order in which they are carried out."""
        return (*self.splices, *self.moves, *self.links, *self.edits, *self.records)

    @property
    def is_empty(self) -> bool:
        return not self.operations

    def reach(self, shorten: Callable[[str], str]) -> list[str]:
        """A sentence on its scope, if there is one to give."""
        return [f"It holds {self.scope.phrase(shorten)}."] if self.scope and not self.is_empty else []

    def then(self, more: "Plan") -> "Plan":
        """One plan of this and of another that was made on its result."""
        return replace(
            self,
            moves=self.moves + more.moves,
            splices=self.splices + more.splices,
            links=self.links + more.links,
            records=self.records + more.records,
            edits=tuple({edit.subject: edit for edit in self.edits + more.edits}.values()),
            skipped=tuple(dict.fromkeys(self.skipped + more.skipped)),
            notes=tuple(dict.fromkeys(self.notes + more.notes)),
            cautions=tuple(dict.fromkeys(self.cautions + more.cautions)),
            decisions=self.decisions + more.decisions,
            scope=widest(plan.scope for plan in (self, more) if plan.scope and not plan.is_empty),
            projects=tuple(dict.fromkeys(self.projects + more.projects)),
        )

    @property
    def fingerprint(self) -> str:
        """Tells whether a plan made afresh is still the one that was shown."""
        return hashlib.blake2b(ascii((self.operations, self.notes, self.cautions)).encode(), digest_size=8).hexdigest()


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
    decisions: tuple[Decision, ...] = ()
    notes: tuple[str, ...] = ()
    undoes: int | None = None
    failure: str = ""  # why it was rolled back; the steps above are then those that could not be
    splices: tuple[Splice, ...] = ()
    links: tuple[Link, ...] = ()
    forgets: tuple[SkillKey, ...] = ()
    records: tuple[RecordEdit, ...] = ()

    @property
    def operations(self) -> tuple[Operation, ...]:
        return (*self.splices, *self.moves, *self.links, *self.edits, *self.records)

    @property
    def edits(self) -> tuple[Edit, ...]:
        return tuple(edit for rewrite in self.rewrites for edit in rewrite.edits)
