"""Makes the list of skills: one row for each real skill, searched, filtered and sorted."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from skillshelf.analysis.packs import Installer, Pack, pack_of
from skillshelf.analysis.uses import SkillUsage
from skillshelf.analysis.view import View
from skillshelf.model.inventory import Skill
from skillshelf.model.placement import ENABLED, LISTED, RANK, Placement, SourceKind, State, is_switchable

NO_PACK = "none"
CUT = (State.SHORTENED, State.NAME_ONLY, State.DROPPED)  # all or part of the description is lost
_UNLISTED = ENABLED - LISTED
_UNLOADED = (State.NOT_LOADED, State.REJECTED)


@dataclass(eq=False)
class Row:
    """Shows one skill as the view's agent has it."""

    view: View
    skill: Skill
    placement: Placement  # in the view's agent, or else the most visible one
    state: State  # in the view's window
    cost: int  # of its whole entry

    @cached_property
    def usage(self) -> SkillUsage:
        """Returns its uses in every agent, not only in the view's."""
        return self.view.usage.of(self.skill)

    @cached_property
    def pack(self) -> Pack | None:
        return pack_of(self.view.inventory, self.skill)

    @property
    def group(self) -> str:
        """Returns the heading that it is grouped under: its pack, or else its source. A plugin goes by its source."""
        if self.pack and self.pack.installer is not Installer.PLUGIN:
            return self.pack.name
        return self.placement.source.label

    @property
    def in_agent(self) -> bool:
        """Returns whether the view's agent has a path to it, even one by which it does not load."""
        return self.placement.agent == self.view.agent.id

    @property
    def within_reach(self) -> bool:
        """Returns whether the view's agent loads it, or would if it or its plugin were on."""
        return self.in_agent and is_switchable(self.placement)

    @property
    def is_off(self) -> bool:
        """Returns whether it is off in the view's agent, by its own switch or by its plugin's."""
        if self.state is State.NOT_LOADED:
            return self.within_reach
        return self.state is State.OFF

    @property
    def is_built_in(self) -> bool:
        return self.placement.source.kind is SourceKind.BUILT_IN

    @property
    def is_stray(self) -> bool:
        """Returns whether it is only a copy in a marketplace's clone or a stale cache, or another agent's built-in."""
        if self.within_reach:
            return False
        return self.placement.source.kind in (SourceKind.LEFTOVER, SourceKind.BUILT_IN)

    @property
    def cost_is_known(self) -> bool:
        return self.view.catalog.known and self.state is not State.LOADED

    @property
    def uses(self) -> int:
        return self.usage.uses

    @property
    def last_used(self) -> float | None:
        return self.usage.last_used

    @property
    def no_use_seen(self) -> bool:
        """Returns whether it is one of the user's skills, is on, and has nothing that asks for it."""
        if self.state not in ENABLED or self.skill.built_in:
            return False
        return not self.usage.is_wanted


class Option(NamedTuple):
    """Describes one filter or one order that the list offers."""

    label: str
    function: Callable[[Row], Any]  # says whether a filter keeps the row, or gives its sort key


def _is_name_only_by_setting(row: Row) -> bool:
    entry = row.view.catalog.by_file.get(row.skill.file)
    return entry is not None and entry.name_only_by_setting


FILTERS = {
    "": Option("On or off", lambda row: row.within_reach),
    "listed": Option("Meant for the catalog", lambda row: row.state is State.DESCRIBED or row.state in CUT),
    "described": Option("Keeps its description", lambda row: row.state is State.DESCRIBED),
    "cut": Option("Loses its description", lambda row: row.state in CUT),
    "name-only": Option("Name only by a setting", _is_name_only_by_setting),
    "no-use": Option("No use seen", lambda row: row.no_use_seen),
    "not-chosen": Option("Described, not chosen", lambda row: row.no_use_seen and row.usage.described is True),
    "not-shown": Option("Never described, no use seen", lambda row: row.no_use_seen and row.usage.described is False),
    "hidden": Option("Loaded, not listed", lambda row: row.state in _UNLISTED),
    "off": Option("Off, or its plugin is", lambda row: row.is_off),
    "rejected": Option("Rejected", lambda row: row.state is State.REJECTED),
    "not-loaded": Option("Not loaded", lambda row: row.state in _UNLOADED),
    "all": Option("Every file", lambda _: True),
}
SORTS = {
    "": Option("Name", lambda _: 0),
    "cost": Option("Size", lambda row: -row.cost),
    "uses": Option("Uses", lambda row: -row.uses),
    "last-use": Option("Last use", lambda row: -(row.last_used or 0)),
    "state": Option("State", lambda row: RANK[row.state]),
}


class Query(NamedTuple):
    """Says which rows the list shows, and in what order."""

    search: str = ""  # words that must all be there
    show: str = ""  # a key of `FILTERS`
    source: str = ""  # a label, or a kind
    sort: str = ""  # a key of `SORTS`
    grouped: bool = False
    pack: str = ""  # a name, or `NO_PACK`
    own: bool = False  # without the agent's built-ins


def row_for(view: View, skill: Skill) -> Row:
    if entry := view.catalog.by_file.get(skill.file):
        return Row(view, skill, entry.placement, entry.state, cost=entry.full_cost)
    placement = skill.placement(view.agent.id) or skill.placements[0]
    return Row(view, skill, placement, view.state(skill), cost=0)


def select_rows(view: View, query: Query) -> Sequence[Row]:
    """Returns the rows that the query asks for, in its order. An unknown filter or order resets both."""
    if query.show not in FILTERS or query.sort not in SORTS:
        query = query._replace(show="", sort="")
    words = query.search.casefold().split()
    passes_filter = FILTERS[query.show].function
    chosen_order = SORTS[query.sort].function

    rows = []
    for skill in view.inventory.skills:
        row = row_for(view, skill)
        if passes_filter(row) and _has_words(row.placement, words) and _has_origin(row, query):
            rows.append(row)

    def sort_key(row: Row) -> tuple[Any, ...]:
        group = row.group if query.grouped else ""
        name = row.placement.name.casefold()
        words_are_in_name = all(word in name for word in words)
        return group, chosen_order(row), not words_are_in_name, name, row.skill.id

    return sorted(rows, key=sort_key)


def _has_words(placement: Placement, words: Sequence[str]) -> bool:
    """Returns whether each word is somewhere in the names, the description or the source."""
    if not words:
        return True
    text = f"{placement.name} {placement.alias} {placement.description} {placement.source.label}".casefold()
    return all(word in text for word in words)


def _has_origin(row: Row, query: Query) -> bool:
    """Returns whether the row comes from the source and the pack that the query asks for, if it asks for any."""
    source = row.placement.source
    if query.source and query.source not in (source.label, source.kind):
        return False
    if query.own and row.is_built_in:
        return False
    if not query.pack:
        return True
    pack_name = row.pack.name if row.pack else NO_PACK
    return pack_name == query.pack


def count_own(view: View, shows: Sequence[str]) -> dict[str, int]:
    """Returns how many rows each of these filters lists, without the built-ins."""
    rows = [row_for(view, skill) for skill in view.inventory.skills]
    own_rows = [row for row in rows if not row.is_built_in]
    counts = {}
    for show in shows:
        passes_filter = FILTERS[show].function
        counts[show] = sum(map(passes_filter, own_rows))
    return counts
