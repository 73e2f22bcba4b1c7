"""A plan that was applied, with what it takes to reverse it."""

from dataclasses import dataclass
from typing import NamedTuple

from skillshelf.skills.plan import Edit, Intent, Move
from skillshelf.skills.scope import EVERYWHERE, Scope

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
