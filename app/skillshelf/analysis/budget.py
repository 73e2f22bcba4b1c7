"""Where a catalog's budget goes."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import Literal, NamedTuple

from skillshelf.analysis.search.rows import Query, select_rows
from skillshelf.analysis.view import View
from skillshelf.model.catalog import Catalog, Entry
from skillshelf.model.placement import ENABLED, Placement, State
from skillshelf.model.wording import count


class Split(NamedTuple):
    """The parts of what is sent, and what was cut to get there."""

    built_ins: int
    names: int
    descriptions: int
    cut: int
    over: int  # by how much what is sent still exceeds the budget


class Fullness(NamedTuple):
    """What the budget does to one catalog."""

    tone: Literal["good", "warn", "bad"]
    headline: str
    detail: str


class SourceCost(NamedTuple):
    label: str
    entries: int
    lost: int
    full_cost: int


class Losses(NamedTuple):
    """Of the user's skills, each once, as the list of skills counts them."""

    total: int
    lost: int  # all or part of the description
    shortened: int
    dropped: int
    by_setting: int  # name only, whatever the budget

    @property
    def kept(self) -> int:
        return self.total - self.lost


class TextTotals(NamedTuple):
    unique_names: int
    characters: int
    estimated_tokens_whole: int


def budget_verdict(view: View) -> str:
    catalog, title = view.catalog, view.agent.title
    if not catalog.known:
        return f"{title}'s folders hold {count(len(_loaded(view)), 'skill')}. What its model sees is not known."
    total = len(catalog.own)
    if not total:
        return f"{title} lists none of your skills here."
    # A shortened description can be down to a few letters, so the headline counts only whole ones.
    seen, what = catalog.whole, "whole descriptions" if catalog.shortened else "descriptions"
    if catalog.names_only:
        seen, what = total - catalog.dropped, "only names"
    share = f"all {total:,} of your skills" if seen == total > 1 else f"{seen:,} of your {count(total, 'skill')}"
    losses = [f"cuts {catalog.shortened:,} short"] if catalog.shortened else []
    losses += [f"drops {catalog.dropped:,} altogether"] if catalog.dropped else []
    return f"{title} sees {what} for {share}{', and ' if losses else ''}{' and '.join(losses)}."


def fullness(catalog: Catalog) -> Fullness:
    budget, unit = catalog.window.budget, catalog.window.unit
    if budget is None:
        return Fullness("good", "Nothing is cut.", f"The catalog takes {catalog.used:,} {unit}.")
    everything = f"{'Every name' if catalog.names_only else 'Everything'} would take {share(catalog.needed, budget)}."
    if dropped := len(catalog.entries) - len(catalog.sent):
        built_ins = f", {dropped - catalog.dropped:,} built in" if dropped > catalog.dropped else ""
        headline = f"{count(dropped, 'skill')} dropped{built_ins}."
        return Fullness("bad", headline, f"The model does not even get those names. {everything}")
    if catalog.overflow:
        detail = f"Built-ins and bare names alone take {share(catalog.used, budget)}."
        return Fullness("bad", "No room for any description.", detail)
    if catalog.needed > catalog.used:
        rest = " The names past the budget are sent at no charge." if catalog.names_line else ""
        return Fullness("warn", "Full.", everything + rest)
    if catalog.names_only:
        return Fullness("warn", "The names fit,", f"in {share(catalog.used, budget)}, but no description is sent.")
    return Fullness("good", "It all fits,", f"in {share(catalog.used, budget)}.")


def share(cost: int, budget: int) -> str:
    """Rounded up, so that what does not fit never reads as 100%."""
    percent = math.ceil(100 * cost / max(1, budget))
    return f"{percent}% of the budget" if percent < 200 else f"{round(percent / 100, 1):,g} times the budget"


def split(catalog: Catalog) -> Split:
    built_ins = sum(entry.cost for entry in catalog.sent if entry.built_in)
    descriptions = sum(entry.cost - entry.bare_cost for entry in catalog.sent if not entry.built_in)
    built_ins = min(built_ins, catalog.used)
    return Split(
        built_ins=built_ins,
        names=catalog.used - built_ins - descriptions,
        descriptions=descriptions,
        cut=catalog.needed - catalog.used,
        over=catalog.overflow,
    )


def by_source(catalog: Catalog) -> Sequence[SourceCost]:
    """The biggest first."""
    entries: Counter[str] = Counter()
    lost: Counter[str] = Counter()
    costs: Counter[str] = Counter()
    for entry in catalog.by_file.values():
        label = entry.placement.source.label
        entries[label] += 1
        lost[label] += entry.state is not State.DESCRIBED
        costs[label] += entry.full_cost
    return [SourceCost(label, entries[label], lost[label], cost) for label, cost in costs.most_common()]


def by_reach(view: View) -> Sequence[tuple[str, int]]:
    """For an agent with no known catalog: how many skills each source holds, the biggest first."""
    return Counter(row.placement.source.label for row in select_rows(view, Query())).most_common()


def _loaded(view: View) -> Sequence[Placement]:
    """One placement for each file."""
    return list({p.file: p for p in reversed(view.setup.placements) if p.path and p.state in ENABLED}.values())


def by_skill(catalog: Catalog) -> Sequence[Entry]:
    """The biggest first."""
    return sorted(catalog.entries, key=lambda entry: -entry.full_cost)


def losses(catalog: Catalog) -> Losses:
    own = [entry for entry in catalog.by_file.values() if not entry.built_in]
    states = Counter(entry.state for entry in own)
    by_setting = sum(entry.state is entry.placement.state is State.NAME_ONLY for entry in own)
    return Losses(
        len(own), len(own) - states[State.DESCRIBED], states[State.SHORTENED], states[State.DROPPED], by_setting
    )


def text_totals(catalog: Catalog) -> TextTotals:
    return TextTotals(
        unique_names=len({entry.placement.name.rpartition(":")[2] for entry in catalog.own}),
        characters=sum(len(entry.placement.description) for entry in catalog.own),
        estimated_tokens_whole=catalog.window.estimated_tokens(catalog.needed),
    )
