"""What an agent sends to its model."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from skillshelf.model.placement import LISTED, WITH_TEXT, Placement, SourceKind, State


class Window(NamedTuple):
    """A model's context window, and the room it leaves for the catalog."""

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
        """For scripts."""
        return "columns" if self.by_width else self.unit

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
        return self.placement.source.kind is SourceKind.BUILT_IN

    @property
    def contested(self) -> bool:
        """Several files have this name and any may win. The placement is only one of them."""
        return self.placement.state is State.LOADED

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
    names_lead: str = ""  # if set, name-only entries share one last line, which starts with this and is not charged
    caveat: str = ""  # a sentence on what may differ from the real text; empty if nothing does
    known: bool = True  # False where only the agent's inventory is known, and so there are no entries

    @cached_property
    def sent(self) -> tuple[Entry, ...]:
        return tuple(entry for entry in self.entries if entry.state in LISTED)

    @cached_property
    def own(self) -> tuple[Entry, ...]:
        """The user's entries, as against the agent's built-ins."""
        built_in = SourceKind.BUILT_IN
        return tuple([entry for entry in self.entries if entry.placement.source.kind is not built_in])

    @cached_property
    def by_file(self) -> dict[str, Entry]:
        contested = State.LOADED
        return {entry.placement.file: entry for entry in self.entries if entry.placement.state is not contested}

    @cached_property
    def described(self) -> int:
        """How many of the user's entries keep a description."""
        return len([entry for entry in self.own if entry.state in WITH_TEXT])

    @cached_property
    def shortened(self) -> int:
        return sum(entry.state is State.SHORTENED for entry in self.own)

    @property
    def whole(self) -> int:
        return self.described - self.shortened

    @cached_property
    def dropped(self) -> int:
        """How many of the user's entries lose even their name."""
        return sum(entry.state is State.DROPPED for entry in self.own)

    @cached_property
    def names_only(self) -> bool:
        """No budget, however large, would get one of the user's descriptions sent."""
        return bool(self.own) and not self.described and all(e.full_cost == e.bare_cost for e in self.own)

    @cached_property
    def used(self) -> int:
        return max(0, self.overhead + sum(entry.cost for entry in self.entries))

    @cached_property
    def needed(self) -> int:
        """The budget that would hold every entry whole."""
        return max(0, self.overhead + sum([entry.full_cost for entry in self.entries]))

    @property
    def shortfall(self) -> int:
        """What the budget lacks to hold every entry whole."""
        return 0 if self.window.budget is None else max(0, self.needed - self.window.budget)

    @property
    def overflow(self) -> int:
        """By how much what is sent still exceeds the budget."""
        return 0 if self.window.budget is None else max(0, self.used - self.window.budget)

    @cached_property
    def names_line(self) -> str:
        names = [entry.line for entry in self.sent if entry.state is State.NAME_ONLY]
        return self.names_lead + ", ".join(names) if names and self.names_lead else ""

    @property
    def estimated_tokens(self) -> int:
        return self.window.estimated_tokens(self.used + len(self.names_line))

    @property
    def text(self) -> str:
        lines = [entry.line for entry in self.sent if not (self.names_lead and entry.state is State.NAME_ONLY)]
        return self.head + "\n".join(filter(None, [*lines, self.names_line])) + self.tail
