"""Where a catalog's budget goes."""

from collections import Counter
from collections.abc import Sequence
from typing import Literal, NamedTuple

from skillshelf.analysis.view import View
from skillshelf.model.catalog import Catalog, Entry
from skillshelf.model.placement import ENABLED, LISTED, Placement, State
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
    described: int
    full_cost: int


class Totals(NamedTuple):
    files: int
    loaded: int
    not_loaded: int
    rejected: int  # among those not loaded
    off: int
    unlisted: int
    contested: int  # files that share a name, of which the agent may list any
    entries: int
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
    everything = f"{'Every name' if catalog.names_only else 'Everything'} would take {catalog.needed:,} {unit}."
    if budget is None:
        return Fullness("good", "Nothing is cut.", f"The catalog takes {catalog.used:,} {unit}.")
    if dropped := len(catalog.entries) - len(catalog.sent):
        built_ins = f", {dropped - catalog.dropped:,} built in" if dropped > catalog.dropped else ""
        headline = f"{count(dropped, 'skill')} dropped{built_ins}."
        return Fullness("bad", headline, f"The model does not even get those names. {everything}")
    if catalog.overflow:
        detail = "Built-ins and bare names alone overflow the budget."
        return Fullness("bad", f"{catalog.overflow:,} {unit} over.", detail)
    if catalog.needed > catalog.used:
        rest = " The names past the budget are sent at no charge." if catalog.names_line else ""
        return Fullness("warn", "Full.", everything + rest)
    spare = f"with {budget - catalog.used:,} {unit} to spare"
    if catalog.names_only:
        return Fullness("warn", "The names fit,", f"{spare}, but no description is sent.")
    return Fullness("good", "It all fits,", f"{spare}.")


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
    described: Counter[str] = Counter()
    costs: Counter[str] = Counter()
    for entry in catalog.entries:
        label = entry.placement.source.label
        entries[label] += 1
        described[label] += entry.state is State.DESCRIBED
        costs[label] += entry.full_cost
    return [SourceCost(label, entries[label], described[label], cost) for label, cost in costs.most_common()]


def loaded_by_source(view: View) -> Sequence[tuple[str, int]]:
    """For an agent with no known catalog: how many skills each source holds, the biggest first."""
    return Counter(placement.source.label for placement in _loaded(view)).most_common()


def _loaded(view: View) -> Sequence[Placement]:
    """One placement for each file."""
    return list({p.file: p for p in reversed(view.loadout.placements) if p.path and p.state in ENABLED}.values())


def by_skill(catalog: Catalog) -> Sequence[Entry]:
    """The biggest first."""
    return sorted(catalog.entries, key=lambda entry: -entry.full_cost)


def totals(view: View) -> Totals:
    """For the files that this agent reaches or passes over."""
    catalog = view.catalog
    placements = [p for skill in view.inventory.skills if skill.has_file and (p := skill.placement(view.agent.id))]
    states = Counter(placement.state for placement in placements)
    loaded = sum(states[state] for state in ENABLED)
    return Totals(
        files=len(placements),
        loaded=loaded,
        not_loaded=len(placements) - loaded - states[State.OFF],
        rejected=states[State.REJECTED],
        off=states[State.OFF],
        unlisted=sum(states[state] for state in ENABLED - LISTED - {State.LOADED}),
        contested=states[State.LOADED] if catalog.known else 0,
        entries=len(catalog.own) - catalog.dropped,
        unique_names=len({entry.placement.name.rpartition(":")[2] for entry in catalog.own}),
        characters=sum(len(entry.placement.description) for entry in catalog.own),
        estimated_tokens_whole=catalog.window.estimated_tokens(catalog.needed),
    )
