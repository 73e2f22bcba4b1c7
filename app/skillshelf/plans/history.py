"""What follows from the changes made so far."""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from skillshelf.model.agent_setup import Problem
from skillshelf.model.errors import RefusalError
from skillshelf.model.keys import SkillKey
from skillshelf.model.plan import Change, Decision, Edit, RecordEdit, Splice, Target
from skillshelf.model.record_lists import RecordLists
from skillshelf.plans.switching.draft import Replaced


@dataclass(frozen=True)
class History:
    changes: Sequence[Change] = ()  # the oldest first
    problems: Sequence[Problem] = ()  # records that cannot be read
    # Reads the stored file that a record edit was made to, as it is now.
    read_lists: Callable[[RecordEdit], RecordLists] = lambda _: RecordLists({})

    @cached_property
    def undone_by(self) -> Mapping[int, int]:
        undone: dict[int, int] = {}
        for change in reversed(self.changes):
            if change.undoes and not change.failure and change.number not in undone:
                undone.setdefault(change.undoes, change.number)
        return undone

    def can_undo(self, change: Change) -> bool:
        """An undo that left something out can be tried again."""
        undone = self.undone_by.get(change.number)
        stands = not undone or any(other.number == undone and other.partial for other in self.changes)
        return stands and bool(change.operations)

    def find(self, number: int | None) -> Change:
        """With no number, the latest that stands. So repeated undos walk back, and do not undo each other."""
        for change in reversed(self.changes):
            stands = not change.undoes and change.number not in self.undone_by and self.can_undo(change)
            if change.number == number or (number is None and stands):
                return change
        raise RefusalError("There is nothing to undo." if number is None else f"The history has no change {number}.")

    def since(self, change: Change) -> Sequence[Change]:
        """The later changes that stand."""
        return [c for c in self.changes if c.number > change.number and not c.undoes and c.number not in self.undone_by]

    @cached_property
    def decisions(self) -> Sequence[Decision]:
        """The user's last word for each skill, agent and scope, the latest last."""
        latest = {(i.agent, i.key, i.scope): (n, i) for n, i in enumerate(i for c in self.changes for i in c.decisions)}
        return [decision for _, decision in sorted(latest.values())]

    @cached_property
    def standing_edits(self) -> Sequence[Splice]:
        """The user's last description and last repair of each skill."""
        made: list[Splice] = []
        latest: dict[tuple[SkillKey, bool], Splice] = {}
        for change in (change for change in self.changes if not change.failure):
            latest = {subject: splice for subject, splice in latest.items() if splice.key not in change.forgets}
            for splice in change.splices:
                latest.pop(subject := (splice.key, bool(splice.text or splice.was)), None)
                made += [] if change.undoes else [splice]
                # An undo may bring back what an earlier edit wrote.
                if same := [edit for edit in made if (edit.key, edit.new) == (splice.key, splice.new)]:
                    latest[subject] = same[-1]
        return list(latest.values())

    @cached_property
    def replaced(self) -> Replaced:
        found: dict[tuple[str, tuple[str, ...], str], Edit] = {}
        for change in self.changes:
            went_off = any(decision.target is Target.OFF for decision in change.decisions)
            for edit in (edit for rewrite in change.rewrites for edit in rewrite.back):
                found.pop(edit.subject, None)
                if went_off:
                    found[edit.subject] = edit
        return found


def moment(change: Change) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(change.time))


def status(history: History, change: Change) -> str:
    if later := history.undone_by.get(change.number):
        return f"undone {'in part ' * history.can_undo(change)}by change {later}"
    return "rolled back" if change.failure else ""
