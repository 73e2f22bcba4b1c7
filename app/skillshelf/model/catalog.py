"""Describes what an agent sends to its model."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from skillshelf.model.placement import LISTED, WITH_TEXT, Placement, SourceKind, State


class Window(NamedTuple):
    """Describes a model's context window, and the room it leaves for the catalog."""

    model: str
    tokens: int | None  # None where the window plays no part
    label: str  # "200k"
    budget: int | None  # None where the agent sends everything
    unit: str  # of the budget and of every cost, in the user's word: "characters"
    units_per_token: float  # for estimates
    basis: str  # a sentence on how the budget comes about
    by_width: bool = False  # a wide character, such as a Chinese one or an emoji, counts twice

    @property
    def exact_unit(self) -> str:
        """Returns the unit as scripts get it, which tells columns from characters."""
        return "columns" if self.by_width else self.unit

    def estimated_tokens(self, cost: int) -> int:
        return round(cost / self.units_per_token)


class Entry(NamedTuple):
    """Holds one skill's line in a catalog. Costs are in the window's unit and include the entry's separator."""

    placement: Placement
    state: State  # DESCRIBED, SHORTENED, NAME_ONLY or DROPPED
    line: str  # as sent; empty if dropped
    sent_text: str  # the part of the description that is in the line
    cost: int  # as sent
    bare_cost: int  # with no description
    full_cost: int  # if the budget were no limit
    protected: bool = False  # it keeps its text whatever the budget

    @property
    def built_in(self) -> bool:
        return self.placement.source.kind is SourceKind.BUILT_IN

    @property
    def contested(self) -> bool:
        """Returns whether several files have this name and any may win. The placement is then only one of them."""
        return self.placement.state is State.LOADED

    @property
    def name_only_by_setting(self) -> bool:
        """Returns whether only its name is sent, and would be under any budget."""
        return self.state is State.NAME_ONLY and self.placement.state is State.NAME_ONLY

    @property
    def lost_text(self) -> str:
        """Returns the end of the description that the model does not get."""
        description = self.placement.description
        if self.sent_text == description:
            return ""
        # The sent text is not always a prefix, as an agent may end a shortened one with an ellipsis.
        for position, (written, sent) in enumerate(zip(description, self.sent_text, strict=False)):
            if written != sent:
                return description[position:]
        return description[len(self.sent_text) :]


@dataclass(frozen=True)
class Catalog:
    """Holds the list of skills that one agent sends, cut to one window's budget."""

    window: Window
    entries: tuple[Entry, ...]  # in the order sent, dropped ones in their place
    overhead: int = 0  # what the budget is charged beyond the entries
    head: str = ""  # text before and after the entries' lines
    tail: str = ""
    names_lead: str = ""  # if set, name-only entries share one last line, which starts with this and is not charged
    caveat: str = ""  # a sentence on what may differ from the real text; empty if nothing does
    known: bool = True  # False where only the agent's inventory is known, and so there are no entries

    @classmethod
    def unknown(cls, basis: str) -> "Catalog":
        """Returns the catalog of an agent of which only the inventory is known. `basis` says why."""
        window = Window(
            model="",
            tokens=None,
            label="inventory only",
            budget=None,
            unit="characters",
            units_per_token=4,
            basis=basis,
        )
        return cls(window, entries=(), known=False)

    @cached_property
    def sent(self) -> tuple[Entry, ...]:
        """Returns the entries of which the model gets at least the name."""
        return tuple(entry for entry in self.entries if entry.state in LISTED)

    @cached_property
    def own(self) -> tuple[Entry, ...]:
        """Returns the user's entries, as against the agent's built-ins."""
        built_in = SourceKind.BUILT_IN  # looked up once, as this runs for every simulated plan
        return tuple([entry for entry in self.entries if entry.placement.source.kind is not built_in])

    @cached_property
    def by_file(self) -> dict[str, Entry]:
        """Returns the entries by their skills' files. A contested entry has no one file, and is left out."""
        contested = State.LOADED
        return {entry.placement.file: entry for entry in self.entries if entry.placement.state is not contested}

    @cached_property
    def described(self) -> int:
        """Returns how many of the user's entries keep all or part of their description."""
        return len([entry for entry in self.own if entry.state in WITH_TEXT])

    @cached_property
    def shortened(self) -> int:
        """Returns how many of the user's entries keep only part of their description."""
        return sum(entry.state is State.SHORTENED for entry in self.own)

    @property
    def whole(self) -> int:
        """Returns how many of the user's entries keep all of their description."""
        return self.described - self.shortened

    @cached_property
    def dropped(self) -> int:
        """Returns how many of the user's entries lose even their name."""
        return sum(entry.state is State.DROPPED for entry in self.own)

    @cached_property
    def names_only(self) -> bool:
        """Returns whether no budget, however large, would get one of the user's descriptions sent."""
        if not self.own or self.described:
            return False
        return all(entry.full_cost == entry.bare_cost for entry in self.own)

    @cached_property
    def used(self) -> int:
        """Returns what the budget is charged for the catalog as it is sent."""
        costs = sum(entry.cost for entry in self.entries)
        return max(0, self.overhead + costs)

    @cached_property
    def needed(self) -> int:
        """Returns the budget that would hold every entry whole."""
        full_costs = [entry.full_cost for entry in self.entries]
        return max(0, self.overhead + sum(full_costs))

    @property
    def own_cost(self) -> int:
        """Returns what the user's entries ask for, were the budget no limit."""
        return sum(entry.full_cost for entry in self.own)

    @property
    def shortfall(self) -> int:
        """Returns what the budget lacks to hold every entry whole."""
        return self._past_budget(self.needed)

    @property
    def overflow(self) -> int:
        """Returns by how much what is sent still exceeds the budget."""
        return self._past_budget(self.used)

    def _past_budget(self, cost: int) -> int:
        if self.window.budget is None:
            return 0
        return max(0, cost - self.window.budget)

    @cached_property
    def names_line(self) -> str:
        """Returns the last line that the name-only entries share, or "" if there is no such line."""
        if not self.names_lead:
            return ""
        names = [entry.line for entry in self.sent if entry.state is State.NAME_ONLY]
        if not names:
            return ""
        return self.names_lead + ", ".join(names)

    @property
    def estimated_tokens(self) -> int:
        """Returns an estimate for all that is sent, including the line of names that the budget is not charged for."""
        return self.window.estimated_tokens(self.used + len(self.names_line))

    @property
    def text(self) -> str:
        """Returns the catalog as the model gets it."""
        lines = []
        for entry in self.sent:
            is_in_names_line = self.names_lead and entry.state is State.NAME_ONLY
            if entry.line and not is_in_names_line:
                lines.append(entry.line)
        if self.names_line:
            lines.append(self.names_line)
        return self.head + "\n".join(lines) + self.tail
