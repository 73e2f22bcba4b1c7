"""A change as data: the plan that can be shown, simulated and applied, and its record once it was."""

import difflib
import hashlib
import json
import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from enum import StrEnum
from itertools import chain
from typing import Any, Literal, NamedTuple, TypeVar

from skillshelf.model.keys import EVERYWHERE, Scope, SkillKey, widest

_Item = TypeVar("_Item")


class Target(StrEnum):
    """Where a switch can stand, from the most visible to the least."""

    ON = "on"
    BACK_ON = "back on"  # only asked for: on again, in whatever softer state it had before it went off
    NAME_ONLY = "name only"
    MANUAL_ONLY = "manual only"
    OFF = "off"


VISIBILITY = {target: -rank for rank, target in enumerate(Target)}


class Move(NamedTuple):
    """Renames a file or folder. The parents of both paths are resolved, so a link moves and its target stays."""

    source: str
    destination: str

    def sentence(self, shorten: Callable[[str], str]) -> str:
        return f"Move {shorten(self.source)} to {shorten(self.destination)}"


Syntax = Literal["json", "jsonc", "toml"]


class Edit(NamedTuple):
    """Changes one value in a settings file. It holds nothing else of the file, which can have secrets."""

    file: str  # resolved, so that a linked file is written through its link
    syntax: Syntax
    keys: tuple[str, ...]
    value: Any  # setting None removes the key
    action: Literal["set", "add", "drop"] = "set"  # the last two are for one item of a list
    keep: int = 0  # a removal takes emptied maps with it, except those of this many leading keys
    in_project: bool = False  # the file is the project's, which is left alone if git tracks it
    scope: Scope = EVERYWHERE
    placeholder: Any = None  # holds a dropped item's place in a list, so that the items after it keep theirs

    @property
    def subject(self) -> tuple[str, tuple[str, ...], str]:
        """Returns what the edit is about: a key, or one item of a list. Of two with one subject, the later decides."""
        item = "" if self.action == "set" else repr(self.value)
        return self.file, self.keys, item

    @property
    def is_for_hooks(self) -> bool:
        return self.keys[0] == "hooks"

    def sentence(self, shorten: Callable[[str], str]) -> str:
        key = ".".join(self.keys)
        value = json.dumps(self.value, ensure_ascii=False)
        file = shorten(self.file)
        if self.action == "add":
            return f"Add {value} to {key} in {file}"
        if self.action == "drop":
            return f"Remove {value} from {key} in {file}"
        if self.value is None:
            return f"Remove {key} from {file}"
        return f"Set {key} to {value} in {file}"


def digest(content: bytes | None) -> str:
    """Returns the SHA-256 of a file's content, or an empty text for no file."""
    if content is None:
        return ""
    return hashlib.sha256(content).hexdigest()


class Splice(NamedTuple):
    """Replaces some whole lines of a skill's file."""

    key: SkillKey
    name: str
    file: str  # resolved, and as it is before the plan's moves
    before: str  # the digest of the whole file before
    after: str  # and afterwards
    start: int  # the offset of the first byte that is replaced
    old: str  # the bytes that go, decoded as Latin-1 so that JSON can hold any of them
    new: str  # likewise, the bytes that come
    was: str = ""  # the skill's description before; empty for a repair
    text: str = ""  # its description afterwards; empty for a repair

    def applied(self, content: bytes) -> bytes:
        """Returns the content with the lines replaced."""
        end = self.start + len(self.old)
        return content[: self.start] + self.new.encode("latin-1") + content[end:]

    def reversed(self) -> "Splice":
        """Returns the splice that takes this one back."""
        return self._replace(
            before=self.after,
            after=self.before,
            old=self.new,
            new=self.old,
            was=self.text,
            text=self.was,
        )

    def found_in(self, content: bytes) -> "Splice | None":
        """Returns this splice fitted to a file that may have changed elsewhere, or None if it has no clear place."""
        if digest(content) == self.before:
            return self
        # Lines in another encoding would spoil the rest of the file.
        if not _is_utf8(self.old) or not _is_utf8(self.new):
            return None
        start = self._start_in(content)
        if start is None:
            return None
        moved = self._replace(start=start, before=digest(content))
        return moved._replace(after=digest(moved.applied(content)))

    def _start_in(self, content: bytes) -> int | None:
        """Returns the offset of the old lines. They must still open the file, or else be in it exactly once."""
        old = self.old.encode("latin-1")
        if not old:
            return None
        if self.start == 0:
            return 0 if content.startswith(old) else None
        if content.count(b"\n" + old) != 1:
            return None
        return content.index(b"\n" + old) + 1

    def sentence(self, shorten: Callable[[str], str]) -> str:
        return f"Edit {shorten(self.file)}"

    def diff(self) -> list[str]:
        """Returns the change as lines that start with -, + or a space."""
        old_lines = _readable(self.old).split("\n")
        new_lines = _readable(self.new).split("\n")
        unified = list(difflib.unified_diff(old_lines, new_lines, n=0, lineterm=""))
        without_file_names = unified[2:]
        lines = [line for line in without_file_names if not line.startswith("@@")]
        return lines or [" The same text, saved in another form."]


def splice_between(key: SkillKey, name: str, file: str, old: bytes, new: bytes) -> Splice:
    """Returns the smallest splice that turns `old` into `new`.

    Each side keeps at least one line, so that the place can be found again.
    """
    old_lines = old.splitlines(keepends=True)
    new_lines = new.splitlines(keepends=True)
    most_shared = max(0, min(len(old_lines), len(new_lines)) - 1)
    head = min(_equal_lines(old_lines, new_lines), most_shared)
    tail = min(_equal_lines(reversed(old_lines), reversed(new_lines)), most_shared - head)

    def middle(lines: list[bytes]) -> str:
        return b"".join(lines[head : len(lines) - tail]).decode("latin-1")

    return Splice(
        key=key,
        name=name,
        file=file,
        before=digest(old),
        after=digest(new),
        start=sum(len(line) for line in old_lines[:head]),
        old=middle(old_lines),
        new=middle(new_lines),
    )


def _equal_lines(first: Iterable[bytes], second: Iterable[bytes]) -> int:
    """Returns how many lines the two have in common before they differ."""
    count = 0
    for one, other in zip(first, second, strict=False):
        if one != other:
            break
        count += 1
    return count


def _is_utf8(side: str) -> bool:
    """Returns whether one side of a splice is UTF-8. A zero byte is taken for a sign of UTF-16."""
    try:
        side.encode("latin-1").decode()
    except UnicodeDecodeError:
        return False
    return "\0" not in side


def _readable(side: str) -> str:
    """Returns one side of a splice as text to show, whatever its encoding and line ends."""
    content = side.encode("latin-1")
    if b"\0" not in content[:4]:
        encoding = "utf-8"
    elif content.startswith((b"\xfe\xff", b"\0")):
        encoding = "utf-16-be"
    else:
        encoding = "utf-16-le"
    text = content.decode(encoding, "backslashreplace")
    text = text.replace("\ufeff", "<byte-order mark>")
    return text.replace("\r\n", "\n").replace("\r", "\n").removesuffix("\n")


class Link(NamedTuple):
    """Makes or removes a symbolic link to a skill's folder. The parent of its path is resolved."""

    path: str
    target: str  # as it is written in the link
    removed: bool = False

    def sentence(self, shorten: Callable[[str], str]) -> str:
        if self.removed:
            return f"Remove the link {shorten(self.path)}"
        folder = os.path.normpath(os.path.join(os.path.dirname(self.path), self.target))
        return f"Link {shorten(self.path)} to {shorten(folder)}"


class RecordEdit(NamedTuple):
    """Adds, replaces or removes one item of a list in one of skillshelf's stored files, such as a pin.

    `StoredFile.record_edit` makes one.
    """

    file: str  # the absolute path of a JSON file in the data folder
    field: str  # the name of a top-level list in it
    before: Any  # the item as plain JSON, or None if it is added
    after: Any  # the item as plain JSON, or None if it is removed
    summary: str  # the sentence that a plan shows; empty for bookkeeping, which it does not
    version: int = 1  # the format that the items are in, which a new file is given
    identity: tuple[str, ...] = ()  # the fields by which an item is known after a change; the same for a whole list

    def sentence(self, _shorten: Callable[[str], str]) -> str:
        return self.summary

    def reversed(self) -> "RecordEdit":
        """Returns the edit that takes this one back."""
        if not self.summary or self.summary.startswith(_TAKE_BACK):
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
    only_agent: bool = False  # the choice was for this agent alone


class Skipped(NamedTuple):
    """A skill that the plan was asked to switch and cannot."""

    name: str
    reason: str


@dataclass(frozen=True)
class Plan:
    """The steps of a change, with what the user should know of them. Making one changes nothing."""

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
    only_in: str = ""  # the project in which it leaves on what it switches off for all others

    @property
    def operations(self) -> tuple[Operation, ...]:
        """Returns every step, in the order in which they are carried out."""
        return (*self.splices, *self.moves, *self.links, *self.edits, *self.records)

    @property
    def is_empty(self) -> bool:
        return not self.operations

    def reach(self, shorten: Callable[[str], str]) -> list[str]:
        """Returns a sentence on the plan's scope, or none if there is nothing to say."""
        if not self.scope or self.is_empty:
            return []
        if self.only_in:
            return [f"It reaches every project: what is kept only in {shorten(self.only_in)} goes off in the others."]
        return [f"It holds {self.scope.phrase(shorten)}."]

    def then(self, more: "Plan") -> "Plan":
        """Returns one plan made of this one and of another that was planned on its result."""
        last_edits = {edit.subject: edit for edit in self.edits + more.edits}
        scopes = [plan.scope for plan in (self, more) if plan.scope and not plan.is_empty]
        return replace(
            self,
            moves=self.moves + more.moves,
            splices=self.splices + more.splices,
            links=self.links + more.links,
            records=self.records + more.records,
            edits=tuple(last_edits.values()),
            skipped=_without_repeats(self.skipped + more.skipped),
            notes=_without_repeats(self.notes + more.notes),
            cautions=_without_repeats(self.cautions + more.cautions),
            decisions=self.decisions + more.decisions,
            scope=widest(scopes),
            projects=_without_repeats(self.projects + more.projects),
            only_in=self.only_in or more.only_in,
        )

    @property
    def fingerprint(self) -> str:
        """Returns a hash that tells whether a plan made afresh is still the one that was shown."""
        shown = ascii((self.operations, self.notes, self.cautions))
        return hashlib.blake2b(shown.encode(), digest_size=8).hexdigest()


def _without_repeats(items: Iterable[_Item]) -> tuple[_Item, ...]:
    return tuple(dict.fromkeys(items))


# Builds one version of a file from another: a pair is a range of the other's bytes, and text is taken as it is.
Patch = list[list[int] | str]


class Rewrite(NamedTuple):
    """The record of all the edits that a change made to one settings file."""

    file: str
    before: str  # the digest of the file before; empty if there was none
    after: str  # and afterwards
    meaning: str  # a digest of what the file said before, whatever its layout
    patch: Patch  # from after to before
    edits: tuple[Edit, ...] = ()
    back: tuple[Edit, ...] = ()  # the edits that undo these, for a file that others have changed since


@dataclass(frozen=True)
class Change:
    """The record of a plan that was applied, as the journal and the history keep it."""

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
    def is_version_1(self) -> bool:
        """Returns whether it, or the change that it undoes, is of the first format, which recorded no scope."""
        return self.scope is None

    @property
    def edits(self) -> tuple[Edit, ...]:
        return tuple(chain.from_iterable(rewrite.edits for rewrite in self.rewrites))


def shown_steps(steps: Plan | Change) -> list[Operation]:
    """Returns the steps to show, which are all but skillshelf's own bookkeeping."""
    return [step for step in steps.operations if not isinstance(step, RecordEdit) or step.summary]
