"""The greedy fitting in numbers alone. More room can let in a long rival, which then leaves a pin too little."""

from bisect import bisect_left, insort
from collections.abc import Collection

from skillshelf.agents.claude_code.fitting import rank, whole_entry
from skillshelf.model.catalog import Catalog
from skillshelf.model.fit_model import Claim, Rehearsal
from skillshelf.model.loadout import Loadout
from skillshelf.model.placement import State
from skillshelf.model.plan import Target


class ClaudeRehearsal(Rehearsal):
    steady = False

    def _start(self, loadout: Loadout, catalog: Catalog, pins: Collection[str], now: float) -> None:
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
            self._name_claims[file] = whole_entry(entry.placement.becomes(State.NAME_ONLY, ""), {}, 0).cost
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


PART = ClaudeRehearsal()
