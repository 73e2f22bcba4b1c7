"""Cuts a catalog to the budget as the client does."""

from bisect import bisect_left, insort
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from skillshelf.agents.claude_code.client import BuiltIn
from skillshelf.model.agent_setup import Setup
from skillshelf.model.catalog import Catalog, Entry, Window
from skillshelf.model.fit_model import Claim, FitModel
from skillshelf.model.placement import Placement, SourceKind, State
from skillshelf.model.plan import Target
from skillshelf.model.wording import DAY

_NEWLINE = 1
_HALF_LIFE = 7 * DAY


def width(text: str) -> int:
    """Returns the width in terminal columns."""
    return len(text) if text.isascii() else _unicode_width(text)


@lru_cache(maxsize=20_000)
def _unicode_width(text: str) -> int:
    from wcwidth import width as columns  # slow to import, and many catalogs are plain ASCII

    return columns(text)


class Forms(NamedTuple):
    """Holds the two ways in which an entry can be sent, in any window."""

    whole: Entry
    cut: Entry  # the same, for one that the budget cannot cut
    least_cost: int  # of the cut one
    text_cost: int  # what the whole one takes more
    is_ranked: bool  # by its uses


def forms_of(placement: Placement, built_ins: Mapping[str, BuiltIn], cap: int) -> Forms:
    """Returns the entry with and without its description. `cap` limits the length of a built-in's."""
    whole = _whole_entry(placement, built_ins, cap)
    if whole.protected or whole.state is State.NAME_ONLY:
        return Forms(whole=whole, cut=whole, least_cost=whole.cost, text_cost=0, is_ranked=False)
    return Forms(
        whole=whole,
        cut=_bare_entry(placement, whole.bare_cost, whole.full_cost),
        least_cost=whole.bare_cost,
        text_cost=whole.cost - whole.bare_cost,
        is_ranked=placement.last_used is not None,
    )


def _whole_entry(placement: Placement, built_ins: Mapping[str, BuiltIn], cap: int) -> Entry:
    """Returns the entry as it is sent when everything fits."""
    bare = _bare_line(placement)
    bare_cost = width(bare) + _NEWLINE
    if placement.state is State.NAME_ONLY:
        return _bare_entry(placement, bare_cost, full_cost=bare_cost)
    built_in = built_ins[placement.name] if placement.source.kind is SourceKind.BUILT_IN else None
    if built_in and not built_in.text:  # only its width is known
        columns = min(built_in.width - len(f"{bare}: "), cap)
        line = f"{bare}: [built-in text, {columns:,} characters]"
    else:
        columns = width(placement.text)
        line = f"{bare}: {placement.text}"
    cost = bare_cost + len(": ") + columns
    return Entry(
        placement=placement,
        state=State.DESCRIBED,
        line=line,
        sent_text=placement.text,
        cost=cost,
        bare_cost=bare_cost,
        full_cost=cost,
        protected=bool(built_in and built_in.protected),
    )


def _bare_entry(placement: Placement, cost: int, full_cost: int) -> Entry:
    return Entry(
        placement=placement,
        state=State.NAME_ONLY,
        line=_bare_line(placement),
        sent_text="",
        cost=cost,
        bare_cost=cost,
        full_cost=full_cost,
    )


def _bare_line(placement: Placement) -> str:
    """Returns the line without a description. An entry cut for the budget keeps its alias; a name-only one does not."""
    if placement.alias and placement.state is not State.NAME_ONLY:
        return f"- {placement.name} ({placement.alias})"
    return _name_line(placement)


def _name_line(placement: Placement) -> str:
    return f"- {placement.name}"


def rank(placement: Placement, now: float) -> float:
    """Returns the count of uses, halved for each week since the last one, down to a tenth."""
    if placement.last_used is None:
        return 0
    age = max(now - placement.last_used, -100 * _HALF_LIFE)  # a clock far ahead must not overflow
    decay = float(0.5 ** (age / _HALF_LIFE))
    return placement.uses * max(decay, 0.1)


class Listing:
    """Holds what every window's catalog shares."""

    def __init__(self, forms: Iterable[Forms]) -> None:
        forms = list(forms)
        self._whole = [entry.whole for entry in forms]
        self._cut = [entry.cut for entry in forms]
        self._text_costs = [entry.text_cost for entry in forms]
        self._ranked = [index for index, entry in enumerate(forms) if entry.is_ranked]
        self._least = sum(entry.least_cost for entry in forms) - _NEWLINE  # the last entry has none

    def catalog(self, window: Window, now: float) -> Catalog:
        """Gives each entry in turn its description, if that still fits.

        Names are never dropped, so the result can be over the budget.
        """
        entries = list(self._cut)
        room = (window.budget or 0) - self._least
        if room >= 0:
            for index in self._turns(now):
                if self._text_costs[index] <= room:
                    room -= self._text_costs[index]
                    entries[index] = self._whole[index]
        return Catalog(window, tuple(entries), overhead=-_NEWLINE)

    def _turns(self, now: float) -> list[int]:
        """Returns the entries' places, by falling rank and then in catalog order."""
        sort_keys = [0.0] * len(self._cut)
        for index in self._ranked:
            sort_keys[index] = -rank(self._cut[index].placement, now)
        return sorted(range(len(sort_keys)), key=sort_keys.__getitem__)


class ClaudeFitModel(FitModel):
    """Does the greedy fitting in numbers alone.

    More room can let in a long rival, which then leaves a pin too little.
    """

    steady = False

    def __init__(self, setup: Setup, catalog: Catalog, pins: Collection[str], now: float) -> None:
        """Starts with every entry on. `pins` holds the files that must be described; `setup` is for other agents."""
        super().__init__()
        self._least = self._most = catalog.overhead
        protected = {entry.placement.file for entry in catalog.entries if entry.protected}
        ranked = sorted(catalog.entries, key=lambda entry: -rank(entry.placement, now))
        last_turn = _turn_of_last_pin(ranked, pins)
        # Only the entries up to the last pin can take room from a pin.
        # Each is held as its turn, the width of its text, and whether it is pinned.
        self._turns: dict[str, tuple[int, int, bool]] = {}
        for turn, entry in enumerate(ranked):
            file = entry.placement.file
            must_be_described = file in pins or file in protected
            competes = turn <= last_turn and file not in protected
            least = entry.full_cost if must_be_described else entry.bare_cost
            most = entry.full_cost if competes else least
            self._enter(file, Claim(least, most))
            self._name_claims[file] = _name_only_cost(entry.placement)
            if competes:
                self._turns[file] = (turn, entry.full_cost - entry.bare_cost, file in pins)
        self._queue = list(self._turns.values())  # those that are on, by their turn
        self._pinned_text = sum(text for _, text, pinned in self._queue if pinned)

    def put(self, file: str, target: Target) -> None:
        if turn := self._turns.get(file):
            if self._targets[file] is Target.ON:
                del self._queue[bisect_left(self._queue, turn)]
            if target is Target.ON:
                insort(self._queue, turn)
        super().put(file, target)

    def _holds(self, budget: int) -> bool:
        """Returns whether every pin gets its description, when the entries take their turns."""
        spare = budget - self._least  # the room that no name and no pin needs
        reserved = self._pinned_text  # the room for the pins still to come
        for _, text, pinned in self._queue:
            if pinned:
                reserved -= text
            elif text <= spare:
                spare -= text
            elif text <= spare + reserved:
                return False  # the rival fits, in room that a later pin needs
        return True


def _turn_of_last_pin(ranked: Sequence[Entry], pins: Collection[str]) -> int:
    """Returns -1 if the budget can cut no pin."""
    last = -1
    for turn, entry in enumerate(ranked):
        if entry.placement.file in pins and not entry.protected:
            last = turn
    return last


def _name_only_cost(placement: Placement) -> int:
    return width(_name_line(placement)) + _NEWLINE
