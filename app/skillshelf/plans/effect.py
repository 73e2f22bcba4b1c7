"""What a change does to the catalogs."""

from collections.abc import Sequence
from typing import NamedTuple

from skillshelf.analysis.view import View
from skillshelf.skills.catalog import Catalog
from skillshelf.skills.placement import WITH_TEXT
from skillshelf.skills.wording import count


class WindowEffect(NamedTuple):
    """Only entries that are listed both before and after count as gained or lost."""

    before: Catalog
    after: Catalog
    gained: Sequence[str]
    lost: Sequence[str]


class Effect(NamedTuple):
    agent: str  # its title
    windows: Sequence[WindowEffect]

    def sentence(self, done: bool) -> str:
        came, went = ("came back", "lost") if done else ("would come back", "would be lost")
        parts = []
        for window in self.windows:
            label = window.after.window.label
            if window.gained:
                parts.append(f"{count(len(window.gained), 'description')} {came} at {label}")
            if window.lost:
                parts.append(f"{count(len(window.lost), 'description')} {went} at {label}")
        if parts:
            return "; ".join(parts) + "."
        if not self.windows:
            return f"What {self.agent} sends to its model is not known."
        labels = " or ".join(window.after.window.label for window in self.windows)
        return f"No other description {'changed' if done else 'would change'} at {labels}."


def effect(before: View, after: View) -> Effect:
    windows = map(_compare, before.catalogs, after.catalogs)
    return Effect(before.agent.title, [window for window in windows if window.after.known])


def _compare(before: Catalog, after: Catalog) -> WindowEffect:
    gained, lost = [], []
    for entry in after.own:
        if earlier := before.by_file.get(entry.placement.file):
            had, has = earlier.state in WITH_TEXT, entry.state in WITH_TEXT
            if has and not had:
                gained.append(entry.placement.name)
            elif had and not has:
                lost.append(entry.placement.name)
    return WindowEffect(before, after, gained, lost)
