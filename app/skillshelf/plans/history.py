"""What follows from the changes made so far."""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from skillshelf.model.agent_setup import Problem
from skillshelf.model.errors import RefusalError
from skillshelf.model.keys import Scope, SkillKey
from skillshelf.model.plan import Change, Decision, Edit, Move, RecordEdit, Splice, Target
from skillshelf.model.record_lists import RecordLists
from skillshelf.plans.switching.draft import Replaced


@dataclass(frozen=True)
class History:
    """The recorded changes. A change stands if it is no undo itself, and has not been undone."""

    changes: Sequence[Change] = ()  # the oldest first
    problems: Sequence[Problem] = ()  # records that cannot be read
    # Reads the stored file that a record edit was made to, as it is now.
    read_lists: Callable[[RecordEdit], RecordLists] = lambda _: RecordLists({})

    @cached_property
    def by_number(self) -> Mapping[int, Change]:
        return {change.number: change for change in self.changes}

    @cached_property
    def undone_by(self) -> Mapping[int, int]:
        """Returns, by the number of each undone change, that of its undo. An undo that was undone does not count."""
        undone: dict[int, int] = {}
        for change in reversed(self.changes):
            if not change.undoes or change.failure or is_refused_undo(change):
                continue
            if change.number not in undone:
                undone.setdefault(change.undoes, change.number)
        return undone

    def can_undo(self, change: Change) -> bool:
        """Returns whether there is something to take back. An undo that left something out can be tried again."""
        if not change.operations:
            return False
        undo = self.undone_by.get(change.number)
        return undo is None or self.by_number[undo].partial

    def was_refused(self, change: Change) -> bool:
        """Returns whether an undo of the change has been tried, and could do nothing."""
        return any(later.undoes == change.number and is_refused_undo(later) for later in self.changes)

    def find(self, number: int) -> Change:
        if number not in self.by_number:
            raise RefusalError(f"The history has no change {number}.")
        return self.by_number[number]

    @cached_property
    def standing(self) -> Sequence[Change]:
        """Returns the changes that stand, the oldest first."""
        return [change for change in self.changes if not change.undoes and change.number not in self.undone_by]

    def since(self, change: Change) -> Sequence[Change]:
        """Returns the later changes that stand."""
        return [later for later in self.standing if later.number > change.number]

    @cached_property
    def decisions(self) -> Sequence[Decision]:
        """Returns the user's last word for each skill, agent and scope, the latest last."""
        latest: dict[tuple[str, SkillKey, Scope], Decision] = {}
        for change in self.changes:
            for decision in change.decisions:
                subject = (decision.agent, decision.key, decision.scope)
                latest.pop(subject, None)  # so that it goes to the end
                latest[subject] = decision
        return list(latest.values())

    def last_change_to(self, key: SkillKey) -> int | None:
        """Returns the number of the latest change that switched or edited this skill or plugin."""
        for change in reversed(self.changes):
            switched = [decision.key for decision in change.decisions]
            edited = [splice.key for splice in change.splices]
            if key in switched or key in edited:
                return change.number
        return None

    def moves_with(self, key: SkillKey) -> list[Move]:
        """Returns all the moves of the changes that decided something for this key, the oldest first."""
        moves: list[Move] = []
        for change in self.changes:
            if any(decision.key == key for decision in change.decisions):
                moves += change.moves
        return moves

    @cached_property
    def standing_edits(self) -> Sequence[Splice]:
        """Returns the user's last description and last repair of each skill, unless undone or given up."""
        made: dict[tuple[SkillKey, str], Splice] = {}  # the user's own edits, by skill and by the lines they wrote
        latest: dict[tuple[SkillKey, bool], Splice] = {}
        for change in self.changes:
            if change.failure:
                continue
            if change.forgets:
                latest = {subject: splice for subject, splice in latest.items() if splice.key not in change.forgets}
            for splice in change.splices:
                is_description = bool(splice.text or splice.was)
                latest.pop((splice.key, is_description), None)
                if not change.undoes:
                    made[splice.key, splice.new] = splice
                # An undo is no edit of the user's, but it may bring back what an earlier one wrote.
                if edit := made.get((splice.key, splice.new)):
                    latest[splice.key, is_description] = edit
        return list(latest.values())

    @cached_property
    def replaced(self) -> Replaced:
        """Returns the edits that would bring back the settings which switching off last wrote over, by subject."""
        found: dict[tuple[str, tuple[str, ...], str], Edit] = {}
        for change in self.changes:
            went_off = any(decision.target is Target.OFF for decision in change.decisions)
            for rewrite in change.rewrites:
                for edit in rewrite.back:
                    found.pop(edit.subject, None)
                    if went_off:
                        found[edit.subject] = edit
        return found


def is_refused_undo(change: Change) -> bool:
    """Returns whether the change is an undo that had to skip something and took no step."""
    return bool(change.undoes) and change.partial and not change.operations


def moment(change: Change) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(change.time))


def status(history: History, change: Change) -> str:
    """Returns the words that the history shows beside a change, or none for one that simply holds."""
    undo = history.undone_by.get(change.number)
    if undo and history.can_undo(change):
        return f"undone in part by change {undo}"
    if undo:
        return f"undone by change {undo}"
    if change.failure:
        return "rolled back"
    if is_refused_undo(change):
        return "not possible"
    return ""
