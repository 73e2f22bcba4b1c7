"""Open pages ask again on every revision, so a result is kept for as long as its inventory and usage stand."""

import threading
from collections.abc import Callable, Hashable
from typing import Any, Generic, TypeVar
from weakref import WeakKeyDictionary

from skillshelf.analysis.view import View
from skillshelf.model.inventory import Inventory
from skillshelf.plans.fit.goal import Goal
from skillshelf.plans.fit.planner import Fit, find_fit

T = TypeVar("T")
_KEPT = 16


class Memory(Generic[T]):
    def __init__(self) -> None:
        self._results: WeakKeyDictionary[Inventory, dict[Hashable, tuple[Any, T]]] = WeakKeyDictionary()
        self._working = threading.RLock()

    def peek(self, view: View, key: Hashable) -> T | None:
        found = self._results.get(view.inventory, {}).get((view.agent.id, view.window, key))
        return found[1] if found and found[0] is view.usage.history else None

    def get(self, view: View, key: Hashable, work: Callable[[], T]) -> T:
        with self._working:  # a second request waits for the first one's result, rather than slowing it
            if (result := self.peek(view, key)) is None:
                results = self._results.setdefault(view.inventory, {})
                if len(results) >= _KEPT:
                    results.clear()
                results[view.agent.id, view.window, key] = view.usage.history, (result := work())
        return result


_fits = Memory[Fit]()


def both_ways(view: View, goal: Goal, spared: frozenset[str] = frozenset()) -> tuple[Fit, Fit | None]:
    """The plan within the budget, and the one that raises it where that is another way out."""
    fit = _fits.get(view, (goal, spared), lambda: find_fit(view, goal, spared))
    if not fit.lacks_room:
        return fit, None
    return fit, _fits.get(view, (goal, spared, "raised"), lambda: find_fit(view, goal, spared, raise_budget=True))
