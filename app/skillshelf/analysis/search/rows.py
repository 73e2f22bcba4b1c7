"""The list of skills: one row for each real skill, searched, filtered and sorted."""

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
CUT = (State.SHORTENED, State.NAME_ONLY, State.DROPPED)
_UNLOADED = (State.NOT_LOADED, State.REJECTED)


@dataclass(eq=False)
class Row:
    view: View
    skill: Skill
    placement: Placement  # in the view's agent, or else the most visible one
    state: State  # in the view's window
    cost: int  # of its whole entry

    @cached_property
    def usage(self) -> SkillUsage:
        """In every agent."""
        return self.view.usage.of(self.skill)

    @cached_property
    def pack(self) -> Pack | None:
        return pack_of(self.view.inventory, self.skill)

    @property
    def group(self) -> str:
        """Its pack, or else its source. A plugin is both."""
        pack = self.pack
        return pack.name if pack and pack.installer is not Installer.PLUGIN else self.placement.source.label

    @property
    def in_agent(self) -> bool:
        return self.placement.agent == self.view.agent.id

    @property
    def within_reach(self) -> bool:
        """The view's agent loads it, or would if it or its plugin were on."""
        return self.in_agent and is_switchable(self.placement)

    @property
    def is_off(self) -> bool:
        """In the view's agent, by its own switch or by its plugin's."""
        return self.state is State.OFF or (self.state is State.NOT_LOADED and self.within_reach)

    @property
    def is_built_in(self) -> bool:
        return self.placement.source.kind is SourceKind.BUILT_IN

    @property
    def is_stray(self) -> bool:
        """Not one of the user's skills: a copy in a marketplace's clone or a stale cache, or another agent's own."""
        return not self.within_reach and self.placement.source.kind in (SourceKind.LEFTOVER, SourceKind.BUILT_IN)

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
        """Of the user's skills that are on."""
        return self.state in ENABLED and not self.usage.is_wanted and not self.skill.built_in


class Option(NamedTuple):
    label: str
    function: Callable[[Row], Any]


FILTERS = {
    "": Option("On or off", lambda row: row.within_reach),
    "listed": Option("Meant for the catalog", lambda row: row.state is State.DESCRIBED or row.state in CUT),
    "described": Option("Keeps its description", lambda row: row.state is State.DESCRIBED),
    "cut": Option("Loses its description", lambda row: row.state in CUT),
    "name-only": Option("Name only by a setting", lambda row: row.state is row.placement.state is State.NAME_ONLY),
    "no-use": Option("No use seen", lambda row: row.no_use_seen),
    "not-chosen": Option("Described, not chosen", lambda row: row.no_use_seen and row.usage.described is True),
    "not-shown": Option("Never described, no use seen", lambda row: row.no_use_seen and row.usage.described is False),
    "hidden": Option("Loaded, not listed", lambda row: row.state in ENABLED - LISTED),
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
    search: str = ""
    show: str = ""
    source: str = ""  # a label, or a kind
    sort: str = ""
    grouped: bool = False
    pack: str = ""  # a name, or `NO_PACK`
    own: bool = False  # without the agent's built-ins


def row_for(view: View, skill: Skill) -> Row:
    entry = view.catalog.by_file.get(skill.file)
    placement = entry.placement if entry else skill.placement(view.agent.id) or skill.placements[0]
    return Row(view, skill, placement, view.state(skill), entry.full_cost if entry else 0)


def select_rows(view: View, query: Query) -> Sequence[Row]:
    if query.show not in FILTERS or query.sort not in SORTS:
        query = query._replace(show="", sort="")
    words, keep, order = query.search.casefold().split(), FILTERS[query.show].function, SORTS[query.sort].function
    rows = [
        row
        for row in (row_for(view, skill) for skill in view.inventory.skills)
        if keep(row) and _matches(row.placement, words)
        if query.source in ("", row.placement.source.label, row.placement.source.kind)
        if not (query.own and row.is_built_in)
        if not query.pack or query.pack == (row.pack.name if row.pack else NO_PACK)
    ]
    rows.sort(
        key=lambda row: (
            row.group if query.grouped else "",
            order(row),
            not all(word in row.placement.name.casefold() for word in words),
            row.placement.name.casefold(),
            row.skill.id,
        )
    )
    return rows


def count_own(view: View, shows: Sequence[str]) -> dict[str, int]:
    """How many rows each of these filters lists, without the built-ins."""
    rows = [row for skill in view.inventory.skills if not (row := row_for(view, skill)).is_built_in]
    return {show: sum(map(FILTERS[show].function, rows)) for show in shows}


def _matches(placement: Placement, words: Sequence[str]) -> bool:
    if not words:
        return True
    text = f"{placement.name} {placement.alias} {placement.description} {placement.source.label}".casefold()
    return all(word in text for word in words)
