"""What a change does to the catalogs."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from skillshelf.analysis.view import View
from skillshelf.model.catalog import Catalog, Entry
from skillshelf.model.placement import WITH_TEXT, State
from skillshelf.model.wording import count

_DONE = ("came back", "lost", "got longer", "got shorter")
_PLANNED = ("would come back", "would be lost", "would get longer", "would get shorter")


class WindowEffect(NamedTuple):
    """Only entries that are listed both before and after count as gained or lost."""

    before: Catalog
    after: Catalog
    gained: Sequence[str]
    lost: Sequence[str]

    def counts(self) -> tuple[int, int, int, int]:
        """Gained, lost, longer and shorter. The last two are for an agent that shortens descriptions to fit."""
        growth = [
            len(new.sent_text) - len(old.sent_text)
            for old, new in _pairs(self.before, self.after)
            if old.state in WITH_TEXT and new.state in WITH_TEXT and State.SHORTENED in (old.state, new.state)
        ]
        return len(self.gained), len(self.lost), sum(n > 0 for n in growth), sum(n < 0 for n in growth)


class Effect(NamedTuple):
    agent: str  # its title
    windows: Sequence[WindowEffect]

    def sentence(self, done: bool) -> str:
        if not self.windows:
            return f"What {self.agent} sends to its model is not known."
        verbs = _DONE if done else _PLANNED
        parts = [
            f"{count(number, 'description')} {verb}{_at([window])}"
            for window in self.windows
            for verb, number in zip(verbs, window.counts(), strict=True)
            if number
        ]
        nothing = f"No other description {'changed' if done else 'would change'} in {self.agent}{_at(self.windows)}"
        fitting = [window for window in self.windows if window.before.shortfall and not window.after.shortfall]
        if fitting and not parts:  # what went had been cut anyway
            return f"{nothing}, and nothing {'is' if done else 'would be'} cut any more{_at(fitting)}."
        return ("; ".join(parts) or nothing) + "."


def _at(effects: Sequence[WindowEffect]) -> str:
    """Empty for an agent whose catalog is the same for every model."""
    labels = [effect.after.window.label for effect in effects if effect.after.window.tokens]
    return " at " + " or ".join(filter(None, (", ".join(labels[:-1]), labels[-1]))) if labels else ""


def effect(before: View, after: View) -> Effect:
    windows = map(_compare, before.catalogs, after.catalogs)
    return Effect(before.agent.title, [window for window in windows if window.after.known])


def _compare(before: Catalog, after: Catalog) -> WindowEffect:
    gained, lost = [], []
    for old, new in _pairs(before, after):
        had, has = old.state in WITH_TEXT, new.state in WITH_TEXT
        if has and not had:
            gained.append(new.placement.name)
        elif had and not has:
            lost.append(new.placement.name)
    return WindowEffect(before, after, gained, lost)


def _pairs(before: Catalog, after: Catalog) -> Iterator[tuple[Entry, Entry]]:
    return ((old, new) for new in after.own if (old := before.by_file.get(new.placement.file)))
