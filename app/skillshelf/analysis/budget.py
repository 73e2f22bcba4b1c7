"""Says where a catalog's budget goes."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import Literal, NamedTuple

from skillshelf.analysis.search.rows import Query, select_rows
from skillshelf.analysis.view import View
from skillshelf.model.catalog import Catalog, Entry
from skillshelf.model.placement import ENABLED, SourceKind, State
from skillshelf.model.wording import count


class Split(NamedTuple):
    """Holds the costs of the parts that are sent, and of what was cut to get there."""

    built_ins: int
    names: int
    descriptions: int
    cut: int
    over: int  # by how much what is sent still exceeds the budget


class Fullness(NamedTuple):
    """Says in words what the budget does to one catalog."""

    tone: Literal["good", "warn", "bad"]
    headline: str
    detail: str


class SourceCost(NamedTuple):
    """Holds what the entries from one source ask of the budget."""

    label: str
    entries: int
    lost: int  # how many of them lose all or part of their description
    full_cost: int


class Losses(NamedTuple):
    """Counts what the user's skills lose. Each file counts once, as in the list of skills."""

    total: int
    lost: int  # all or part of the description
    shortened: int
    dropped: int
    by_setting: int  # name only, whatever the budget

    @property
    def kept(self) -> int:
        return self.total - self.lost


class TextTotals(NamedTuple):
    """Holds the size of a catalog before any cut."""

    unique_names: int  # among the user's entries, without prefixes
    characters: int  # in the descriptions of the user's entries
    estimated_tokens_whole: int  # of all entries, built-ins included


def budget_verdict(view: View) -> str:
    """Returns a sentence on how many of the user's skills the agent's model sees."""
    catalog = view.catalog
    title = view.agent.title
    if not catalog.known:
        skills = count(_enabled_file_count(view), "skill")
        return f"{title}'s folders hold {skills}. What its model sees is not known."
    if not catalog.own:
        return f"{title} lists none of your skills here."

    cuts = []
    if catalog.shortened:
        cuts.append(f"cuts {catalog.shortened:,} short")
    if catalog.dropped:
        cuts.append(f"drops {catalog.dropped:,} altogether")

    verdict = f"{title} sees {_what_is_seen(catalog)}"
    if cuts:
        verdict += ", and " + " and ".join(cuts)
    return f"{verdict}."


def _what_is_seen(catalog: Catalog) -> str:
    """Returns a phrase such as "descriptions for 40 of your 90 skills"."""
    total = len(catalog.own)
    if catalog.names_only:
        return f"only names for {_out_of(total - catalog.dropped, total)}"
    # A shortened description can be down to a few letters, so only whole ones count.
    what = "whole descriptions" if catalog.shortened else "descriptions"
    return f"{what} for {_out_of(catalog.whole, total)}"


def _out_of(seen: int, total: int) -> str:
    if seen == total and total > 1:
        return f"all {total:,} of your skills"
    return f"{seen:,} of your {count(total, 'skill')}"


def _enabled_file_count(view: View) -> int:
    files = set()
    for placement in view.setup.placements:
        if placement.path and placement.state in ENABLED:
            files.add(placement.file)
    return len(files)


def fullness(catalog: Catalog) -> Fullness:
    """Returns the worst thing that the budget does to the catalog, or that it all fits."""
    budget = catalog.window.budget
    if budget is None:
        return Fullness("good", "Nothing is cut.", f"The catalog takes {catalog.used:,} {catalog.window.unit}.")

    used = share(catalog.used, budget)
    subject = "Every name" if catalog.names_only else "Everything"
    uncut_size = f"{subject} would take {share(catalog.needed, budget)}."

    if len(catalog.sent) < len(catalog.entries):
        return Fullness("bad", _dropped_headline(catalog), f"The model does not even get those names. {uncut_size}")
    if catalog.overflow:
        return Fullness("bad", "No room for any description.", f"Built-ins and bare names alone take {used}.")
    if catalog.needed > catalog.used:
        detail = uncut_size
        if catalog.names_line:
            detail += " The names past the budget are sent at no charge."
        return Fullness("warn", "Full.", detail)
    if catalog.names_only:
        return Fullness("warn", "The names fit,", f"in {used}, but no description is sent.")
    return Fullness("good", "It all fits,", f"in {used}.")


def _dropped_headline(catalog: Catalog) -> str:
    dropped = len(catalog.entries) - len(catalog.sent)
    built_ins = dropped - catalog.dropped  # `catalog.dropped` counts only the user's own
    if built_ins > 0:
        return f"{count(dropped, 'skill')} dropped, {built_ins:,} built in."
    return f"{count(dropped, 'skill')} dropped."


def share(cost: int, budget: int) -> str:
    """Returns a cost as a share of the budget, rounded up so that what does not fit never reads as 100%."""
    percent = math.ceil(100 * cost / max(1, budget))
    if percent < 200:
        return f"{percent}% of the budget"
    times = round(percent / 100, 1)
    return f"{times:,g} times the budget"


def split(catalog: Catalog) -> Split:
    """Returns how the catalog's cost divides. Whatever is neither a built-in nor a description counts as names."""
    built_ins = 0
    descriptions = 0
    for entry in catalog.sent:
        if entry.built_in:
            built_ins += entry.cost
        else:
            descriptions += entry.cost - entry.bare_cost

    built_ins = min(built_ins, catalog.used)  # a catalog's overhead can be negative
    return Split(
        built_ins=built_ins,
        names=catalog.used - built_ins - descriptions,
        descriptions=descriptions,
        cut=catalog.needed - catalog.used,
        over=catalog.overflow,
    )


def by_source(catalog: Catalog) -> Sequence[SourceCost]:
    """Returns what each source asks of the budget, the biggest first."""
    entries: Counter[str] = Counter()
    lost: Counter[str] = Counter()
    costs: Counter[str] = Counter()
    for entry in catalog.by_file.values():
        label = entry.placement.source.label
        entries[label] += 1
        costs[label] += entry.full_cost
        if entry.state is not State.DESCRIBED:
            lost[label] += 1

    return [
        SourceCost(label=label, entries=entries[label], lost=lost[label], full_cost=cost)
        for label, cost in costs.most_common()
    ]


def by_reach(view: View) -> Sequence[tuple[str, int]]:
    """Returns how many skills each source holds, the biggest first, for an agent whose catalog is not known."""
    labels = [row.placement.source.label for row in select_rows(view, Query())]
    return Counter(labels).most_common()


def by_skill(catalog: Catalog) -> Sequence[Entry]:
    """Returns the catalog's entries, the biggest first."""
    return sorted(catalog.entries, key=lambda entry: -entry.full_cost)


def losses(catalog: Catalog) -> Losses:
    # A page asks this for several windows, and an enum's member is slow to look up thousands of times.
    built_in = SourceKind.BUILT_IN
    name_only = State.NAME_ONLY
    own = [entry for entry in catalog.by_file.values() if entry.placement.source.kind is not built_in]
    states = Counter([entry.state for entry in own])
    set_to_name_only = [entry for entry in own if entry.placement.state is name_only]
    return Losses(
        total=len(own),
        lost=len(own) - states[State.DESCRIBED],
        shortened=states[State.SHORTENED],
        dropped=states[State.DROPPED],
        by_setting=sum(entry.name_only_by_setting for entry in set_to_name_only),
    )


def text_totals(catalog: Catalog) -> TextTotals:
    names = set()
    characters = 0
    for entry in catalog.own:
        _, _, unprefixed = entry.placement.name.rpartition(":")
        names.add(unprefixed)
        characters += len(entry.placement.description)

    return TextTotals(
        unique_names=len(names),
        characters=characters,
        estimated_tokens_whole=catalog.window.estimated_tokens(catalog.needed),
    )
