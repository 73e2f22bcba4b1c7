"""What an agent sends to its model."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from skillshelf.skills.placement import LISTED, WITH_TEXT, Placement, Scope, State


class Window(NamedTuple):
    """A model's context window, and the room it leaves for the catalog."""

    model: str
    tokens: int | None  # None where the window plays no part
    label: str  # "200k"
    budget: int | None  # None where the agent sends everything
    unit: str  # of the budget and of every cost: "columns"
    units_per_token: float  # for estimates
    basis: str  # a sentence on how the budget comes about

    def estimated_tokens(self, cost: int) -> int:
        return round(cost / self.units_per_token)


class Entry(NamedTuple):
    """Costs are in the window's unit and include the entry's separator."""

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
        return self.placement.source.scope is Scope.BUILT_IN

    @property
    def lost_text(self) -> str:
        """The end of the description that the model does not get."""
        description = self.placement.description
        if self.sent_text == description:
            return ""
        pairs = zip(description, self.sent_text, strict=False)
        return description[next((n for n, (a, b) in enumerate(pairs) if a != b), len(self.sent_text)) :]


@dataclass(frozen=True)
class Catalog:
    window: Window
    entries: tuple[Entry, ...]  # in the order sent, dropped ones in their place
    overhead: int = 0  # what the budget is charged beyond the entries
    head: str = ""  # text before and after the entries' lines
    tail: str = ""

    @cached_property
    def sent(self) -> tuple[Entry, ...]:
        return tuple(entry for entry in self.entries if entry.state in LISTED)

    @cached_property
    def own(self) -> tuple[Entry, ...]:
        """The user's entries, as against the agent's built-ins."""
        return tuple(entry for entry in self.entries if not entry.built_in)

    @cached_property
    def by_file(self) -> dict[str, Entry]:
        return {entry.placement.file: entry for entry in self.entries}

    @cached_property
    def described(self) -> int:
        """How many of the user's entries keep a description."""
        return sum(entry.state in WITH_TEXT for entry in self.own)

    @cached_property
    def used(self) -> int:
        return max(0, self.overhead + sum(entry.cost for entry in self.entries))

    @cached_property
    def needed(self) -> int:
        """The budget that would hold every entry whole."""
        return max(0, self.overhead + sum(entry.full_cost for entry in self.entries))

    @property
    def text(self) -> str:
        return self.head + "\n".join(entry.line for entry in self.sent if entry.line) + self.tail
