"""Where a catalog's budget goes."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from skillshelf.analysis.view import View
from skillshelf.skills.catalog import Catalog, Entry
from skillshelf.skills.placement import ENABLED, LISTED, WITH_TEXT, State
from skillshelf.skills.wording import count


class Split(NamedTuple):
    """The parts of what is sent, and what was cut to get there."""

    built_ins: int
    names: int
    descriptions: int
    cut: int
    over: int  # by how much what is sent still exceeds the budget


class SourceCost(NamedTuple):
    label: str
    entries: int
    described: int
    full_cost: int


class Totals(NamedTuple):
    files: int
    not_loaded: int
    off: int
    unlisted: int
    entries: int
    unique_names: int
    characters: int
    estimated_tokens: int
    estimated_tokens_whole: int


def verdict(view: View) -> str:
    catalog, title = view.catalog, view.agent.title
    total = len(catalog.own)
    if not total:
        return f"{title} lists none of your skills here."
    if catalog.described == total > 1:
        return f"{title} sees descriptions for all {total:,} of your skills."
    return f"{title} sees descriptions for {catalog.described:,} of your {count(total, 'skill')}."


def split(catalog: Catalog) -> Split:
    built_ins = sum(entry.cost for entry in catalog.sent if entry.built_in)
    descriptions = sum(entry.cost - entry.bare_cost for entry in catalog.sent if not entry.built_in)
    budget = catalog.window.budget
    built_ins = min(built_ins, catalog.used)
    return Split(
        built_ins=built_ins,
        names=catalog.used - built_ins - descriptions,
        descriptions=descriptions,
        cut=catalog.needed - catalog.used,
        over=0 if budget is None else max(0, catalog.used - budget),
    )


def by_source(catalog: Catalog) -> Sequence[SourceCost]:
    """The biggest first."""
    entries: Counter[str] = Counter()
    described: Counter[str] = Counter()
    costs: Counter[str] = Counter()
    for entry in catalog.entries:
        label = entry.placement.source.label
        entries[label] += 1
        described[label] += entry.state in WITH_TEXT
        costs[label] += entry.full_cost
    return [SourceCost(label, entries[label], described[label], cost) for label, cost in costs.most_common()]


def by_skill(catalog: Catalog) -> Sequence[Entry]:
    """The biggest first."""
    return sorted(catalog.entries, key=lambda entry: -entry.full_cost)


def totals(view: View) -> Totals:
    """For the files that this agent reaches or passes over."""
    catalog = view.catalog
    placements = [p for skill in view.inventory.skills if skill.has_file and (p := skill.placement(view.agent.id))]
    off = sum(placement.state is State.OFF for placement in placements)
    return Totals(
        files=len(placements),
        not_loaded=sum(placement.state not in ENABLED for placement in placements) - off,
        off=off,
        unlisted=sum(placement.state in ENABLED - LISTED for placement in placements),
        entries=len(catalog.own),
        unique_names=len({entry.placement.name.rpartition(":")[2] for entry in catalog.own}),
        characters=sum(len(entry.placement.description) for entry in catalog.own),
        estimated_tokens=catalog.window.estimated_tokens(catalog.used),
        estimated_tokens_whole=catalog.window.estimated_tokens(catalog.needed),
    )
