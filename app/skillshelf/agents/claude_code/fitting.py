"""How the client cuts its catalog to the budget."""

from bisect import bisect_left, insort
from collections.abc import Collection, Iterable, Mapping
from functools import lru_cache
from itertools import compress, count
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
    """In terminal columns."""
    return len(text) if text.isascii() else _unicode_width(text)


@lru_cache(maxsize=20_000)
def _unicode_width(text: str) -> int:
    from wcwidth import width as columns  # slow to import, and many catalogs are plain ASCII

    return columns(text)


class Forms(NamedTuple):
    """The two ways in which an entry can be sent, in any window."""

    whole: Entry
    cut: Entry  # the same, for one that the budget cannot cut
    least_cost: int  # of the cut one
    text_cost: int  # what the whole one takes more
    is_ranked: bool  # by its uses


def forms_of(placement: Placement, built_ins: Mapping[str, BuiltIn], cap: int) -> Forms:
    whole = _whole_entry(placement, built_ins, cap)
    if whole.protected or whole.state is State.NAME_ONLY:
        return Forms(whole, whole, whole.cost, 0, False)
    cost = whole.bare_cost
    cut = Entry(placement, State.NAME_ONLY, _bare_line(placement), "", cost, cost, whole.full_cost)
    return Forms(whole, cut, cost, whole.cost - cost, placement.last_used is not None)


def _whole_entry(placement: Placement, built_ins: Mapping[str, BuiltIn], cap: int) -> Entry:
    """The entry as it is sent when everything fits."""
    bare = _bare_line(placement)
    bare_cost = width(bare) + _NEWLINE
    if placement.state is State.NAME_ONLY:
        return Entry(placement, State.NAME_ONLY, bare, "", bare_cost, bare_cost, bare_cost)
    built_in = built_ins[placement.name] if placement.source.kind is SourceKind.BUILT_IN else None
    if built_in and not built_in.text:
        columns = min(built_in.width - len(f"{bare}: "), cap)
        line = f"{bare}: [built-in text, {columns:,} characters]"
    else:
        columns, line = width(placement.text), f"{bare}: {placement.text}"
    cost = bare_cost + len(": ") + columns
    return Entry(
        placement, State.DESCRIBED, line, placement.text, cost, bare_cost, cost, bool(built_in and built_in.protected)
    )


def _bare_line(placement: Placement) -> str:
    """An entry cut for the budget keeps its alias; one set to name-only does not."""
    has_alias = placement.alias and placement.state is not State.NAME_ONLY
    return f"- {placement.name} ({placement.alias})" if has_alias else f"- {placement.name}"


def rank(placement: Placement, now: float) -> float:
    if placement.last_used is None:
        return 0
    age = max(now - placement.last_used, -100 * _HALF_LIFE)  # a clock far ahead must not overflow
    return placement.uses * max(float(0.5 ** (age / _HALF_LIFE)), 0.1)


class Listing:
    """Holds what every window's catalog shares."""

    def __init__(self, forms: Iterable[Forms]) -> None:
        self._whole, self._cut, least_costs, self._text_costs, are_ranked = list(zip(*forms, strict=True)) or [()] * 5
        self._ranked = list(compress(count(), are_ranked))
        self._least = sum(least_costs) - _NEWLINE  # the last entry has none

    def catalog(self, window: Window, now: float) -> Catalog:
        """Names are never dropped, so the result can be over the budget."""
        entries, room = list(self._cut), (window.budget or 0) - self._least
        turns = [0.0] * len(entries)
        for index in self._ranked:
            turns[index] = -rank(entries[index].placement, now)
        for index in sorted(range(len(entries)), key=turns.__getitem__) if room >= 0 else ():
            if self._text_costs[index] <= room:
                room -= self._text_costs[index]
                entries[index] = self._whole[index]
        return Catalog(window, tuple(entries), overhead=-_NEWLINE)


class ClaudeFitModel(FitModel):
    """The greedy fitting in numbers alone. More room can let in a long rival, which then leaves a pin too little."""

    steady = False

    def __init__(self, setup: Setup, catalog: Catalog, pins: Collection[str], now: float) -> None:
        super().__init__()
        self._least = self._most = catalog.overhead
        protected = {entry.placement.file for entry in catalog.entries if entry.protected}
        ranked = sorted(catalog.entries, key=lambda entry: -rank(entry.placement, now))
        last = max((n for n, e in enumerate(ranked) if e.placement.file in pins and not e.protected), default=-1)
        # Those that ask for room up to the last pin, as their turn, the width of their text, and whether pinned.
        self._turns: dict[str, tuple[int, int, bool]] = {}
        for turn, entry in enumerate(ranked):
            file = entry.placement.file
            asks = turn <= last and file not in protected
            least = entry.full_cost if file in pins or file in protected else entry.bare_cost
            self._enter(file, Claim(least, entry.full_cost if asks else least))
            self._name_claims[file] = _whole_entry(entry.placement.becomes(State.NAME_ONLY, ""), {}, 0).cost
            if asks:
                self._turns[file] = (turn, entry.full_cost - entry.bare_cost, file in pins)
        self._queue = list(self._turns.values())
        self._pinned_text = sum(text for _, text, pinned in self._queue if pinned)

    def put(self, file: str, target: Target) -> None:
        if turn := self._turns.get(file):
            if self._targets[file] is Target.ON:
                del self._queue[bisect_left(self._queue, turn)]
            if target is Target.ON:
                insort(self._queue, turn)
        super().put(file, target)

    def _holds(self, budget: int) -> bool:
        spare, reserved = budget - self._least, self._pinned_text
        for _, text, pinned in self._queue:
            if pinned:
                reserved -= text
            elif text <= spare:
                spare -= text
            elif text <= spare + reserved:
                return False  # the rival fits, in room that a later pin needs
        return True
