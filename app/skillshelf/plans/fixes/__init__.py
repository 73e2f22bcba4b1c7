"""Finds the fixes for one skill that simulation shows to work, the least disruptive first."""

from collections.abc import Callable, Iterator
from contextlib import suppress

from skillshelf.analysis.view import View
from skillshelf.model.errors import RefusalError
from skillshelf.model.inventory import Skill
from skillshelf.model.placement import State
from skillshelf.plans.fixes.fix import Fix, Remedy
from skillshelf.plans.fixes.loading import LoadingFixes
from skillshelf.plans.fixes.room import RoomFixes

__all__ = ["Fix", "Remedy", "fixes_for"]

FindFix = Callable[[], Fix | None]


def fixes_for(view: View, skill: Skill, by_router: FindFix = lambda: None) -> Iterator[Fix]:
    """Yields each fix once it is simulated. None makes room by costing a pin its description.

    `by_router` gives the fix that has the router bring the description, which needs more than a view.
    """
    is_known = view.catalog.known and view.agent in view.inventory.present
    if not is_known or skill.file not in view.inventory.by_file:
        return
    for find in _ways_to_try(view, skill, by_router):
        with suppress(RefusalError):
            if fix := find():
                yield fix


def _ways_to_try(view: View, skill: Skill, by_router: FindFix) -> list[FindFix]:
    loading = LoadingFixes(view, skill)
    entry = view.catalog.by_file.get(skill.file)
    if entry is None:
        return [loading.switch_on, loading.repair, loading.link, loading.rival]
    is_cut_for_room = entry.state is State.DROPPED or entry.cost < entry.full_cost
    if not is_cut_for_room:
        return [loading.switch_on, by_router, loading.descriptions_on, loading.repair]
    room = RoomFixes(view, skill, entry)
    return [room.use, by_router, room.shorten, room.copy, room.pack, room.use_and_budget, room.budget, loading.repair]
