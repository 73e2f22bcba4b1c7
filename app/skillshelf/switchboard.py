"""The one way to change things, for the pages and the command line alike."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from filelock import FileLock, Timeout

from skillshelf.analysis.view import View
from skillshelf.changes.apply import apply_plan
from skillshelf.changes.records import Records
from skillshelf.changes.rollback import recover
from skillshelf.plans.effect import Effect, effect
from skillshelf.plans.history import History
from skillshelf.shelf import Shelf
from skillshelf.skills.errors import RefusalError
from skillshelf.skills.plan import Plan

_LOCK_SECONDS = 60


class Outcome(NamedTuple):
    plan: Plan
    effect: Effect
    number: int | None = None  # in the history; None unless the plan was applied


def history(shelf: Shelf) -> History:
    records = Records(shelf.folder)
    shelf.snapshot.children(str(records.folder))  # so that open pages hear of a change made by another process
    return records.history()


def preview(view: View, plan: Plan) -> Outcome:
    return Outcome(plan, effect(view, view.after(plan)))


def change(shelf: Shelf, view: View, make_plan: Callable[[View], Plan], shown: str | None = None) -> Outcome:
    """Plans afresh under the lock, so the plan fits the disk that it is applied to.

    `shown` is the fingerprint of the plan that the user confirmed.
    """
    with _exclusively(shelf) as records:
        recover(records)
        before = _current(shelf, view)
        plan = make_plan(before)
        if shown is not None and shown != plan.fingerprint:
            raise RefusalError("The plan is no longer the one that was shown, so nothing was changed.")
        if plan.is_empty and not plan.intents:
            raise RefusalError("There is nothing to change.")
        outcome = preview(before, plan)  # while the files are still in place
        try:
            number = apply_plan(plan, records).number
        finally:
            shelf.reconcile()
            shelf.show_anew()  # the history has changed, even if no skill has
        return outcome._replace(number=number)


def recover_interrupted(shelf: Shelf) -> str:
    """Rolls back a change whose process died, and says so. It waits for one whose process is alive."""
    if not Records(shelf.folder).journal.exists():
        return ""
    with _exclusively(shelf) as records:
        return recover(records)


@contextmanager
def _exclusively(shelf: Shelf) -> Iterator[Records]:
    lock = FileLock(shelf.folder / "changes.lock")
    try:
        lock.acquire(timeout=_LOCK_SECONDS)
    except Timeout as error:
        raise RefusalError("Another skillshelf is still making a change. Try again when it has finished.") from error
    except OSError as error:
        raise RefusalError(f"Could not lock {lock.lock_file}: {error.strerror}. Nothing was changed.") from error
    try:
        with shelf.lock:
            yield Records(shelf.folder)
    finally:
        lock.release()


def _current(shelf: Shelf, view: View) -> View:
    shelf.reconcile()
    return shelf.renewed(view)
