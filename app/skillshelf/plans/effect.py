"""Compares the catalogs before and after a change."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from skillshelf.analysis.view import View
from skillshelf.model.catalog import Catalog, Entry
from skillshelf.model.placement import WITH_TEXT, State
from skillshelf.model.plan import Change, Plan
from skillshelf.model.wording import count

# In the order of `WindowEffect.counts`.
_DONE = ("came back", "lost", "got longer", "got shorter")
_PLANNED = ("would come back", "would be lost", "would get longer", "would get shorter")


@dataclass(frozen=True)
class WindowEffect:
    """The effect in one window. Only entries that are listed both before and after gain or lose a description."""

    before: Catalog
    after: Catalog

    @property
    def gained(self) -> Sequence[str]:
        return [entry.placement.name for entry in self._turned if entry.state in WITH_TEXT]

    @property
    def lost(self) -> Sequence[str]:
        return [entry.placement.name for entry in self._turned if entry.state not in WITH_TEXT]

    @property
    def _turned(self) -> Sequence[Entry]:
        """Returns the new entries that have gained or lost their text."""
        return [new for old, new in self._changed if (old.state in WITH_TEXT) != (new.state in WITH_TEXT)]

    @cached_property
    def _changed(self) -> Sequence[tuple[Entry, Entry]]:
        """Returns the old and the new entry of the user's skills, but for the many that are the very same object."""
        same = set(map(id, self.before.entries))
        others = [entry for entry in self.after.entries if id(entry) not in same and not entry.built_in]
        pairs = []
        for new in others:
            if old := self.before.by_file.get(new.placement.file):
                pairs.append((old, new))
        return pairs

    def counts(self) -> tuple[int, int, int, int]:
        """Returns how many descriptions are gained, lost, longer and shorter.

        The last two are for an agent that shortens descriptions to fit.
        """
        longer = 0
        shorter = 0
        for old, new in self._changed:
            has_text_in_both = old.state in WITH_TEXT and new.state in WITH_TEXT
            if not has_text_in_both or State.SHORTENED not in (old.state, new.state):
                continue
            if len(new.sent_text) > len(old.sent_text):
                longer += 1
            elif len(new.sent_text) < len(old.sent_text):
                shorter += 1
        return len(self.gained), len(self.lost), longer, shorter


class Effect(NamedTuple):
    """The effect in one agent, for each of its windows whose catalog is known."""

    agent: str  # its title
    windows: Sequence[WindowEffect]

    def sentence(self, done: bool) -> str:
        """Returns the effect in words, as a fact if the change is `done` and else as a forecast."""
        if not self.windows:
            return f"What {self.agent} sends to its model is not known."
        verbs = _DONE if done else _PLANNED
        parts = []
        for window in self.windows:
            for verb, number in zip(verbs, window.counts(), strict=True):
                if number:
                    parts.append(f"{count(number, 'description')} {verb}{_at([window])}")
        if parts:
            return "; ".join(parts) + "."
        return self._nothing_else_changes(done)

    def _nothing_else_changes(self, done: bool) -> str:
        changes = "changed" if done else "would change"
        sentence = f"No other description {changes} in {self.agent}{_at(self.windows)}"
        # A catalog can come to fit with no description gained, if what went had been cut anyway.
        fitting = [window for window in self.windows if window.before.shortfall and not window.after.shortfall]
        if not fitting:
            return f"{sentence}."
        verb = "is" if done else "would be"
        return f"{sentence}, and nothing {verb} cut any more{_at(fitting)}."


def _at(effects: Sequence[WindowEffect]) -> str:
    """Returns words such as " at 200k or 1M"; empty for an agent whose catalog is the same for every model."""
    labels = [effect.after.window.label for effect in effects if effect.after.window.tokens]
    if not labels:
        return ""
    *others, last = labels
    return f" at {', '.join(others)} or {last}" if others else f" at {last}"


def can_change_catalog(plan: Plan) -> bool:
    """Returns False for a plan whose steps are all for hooks, or in skillshelf's own files."""
    changes_only_records = bool(plan.records) and len(plan.operations) == len(plan.records)
    return not changes_only_records and not changes_only_hooks(plan)


def changes_only_hooks(plan: Plan | Change) -> bool:
    """Returns whether the plan changes hooks, and besides them only skillshelf's own records."""
    hook_edits = [edit for edit in plan.edits if edit.is_for_hooks]
    return bool(hook_edits) and len(hook_edits) == len(plan.operations) - len(plan.records)


def effect(before: View, after: View) -> Effect:
    windows = map(WindowEffect, before.catalogs, after.catalogs)
    return Effect(before.agent.title, [window for window in windows if window.after.known])
