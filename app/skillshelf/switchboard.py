"""The one way to change things, for the pages and the command line alike."""

from collections.abc import Callable
from typing import NamedTuple

from filelock import FileLock

from skillshelf.analysis.view import View
from skillshelf.changes.apply import apply_plan
from skillshelf.plans.effect import Effect, effect
from skillshelf.shelf import Shelf
from skillshelf.skills.plan import Plan


class Outcome(NamedTuple):
    plan: Plan
    effect: Effect


def preview(view: View, plan: Plan) -> Outcome:
    return Outcome(plan, effect(view, view.after(plan)))


def change(shelf: Shelf, view: View, make_plan: Callable[[View], Plan]) -> Outcome:
    """Plans afresh under the lock, so the plan fits the disk that it is applied to."""
    with FileLock(shelf.folder / "changes.lock"), shelf.lock:
        before = _current(shelf, view)
        plan = make_plan(before)
        _ = before.catalogs  # worked out while the files are still in place
        apply_plan(plan)
        return Outcome(plan, effect(before, _current(shelf, view)))


def _current(shelf: Shelf, view: View) -> View:
    shelf.reconcile()
    return view.on(shelf.view(view.choice, view.inventory.workspace.project).inventory)
