"""The one way to change the user's files: plan under the lock, check the plan, apply it, and read the result back."""

import os
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from filelock import Timeout

from skillshelf.actions.reading_back import expected_levels, missed_goals
from skillshelf.actions.session import Session, Shelf
from skillshelf.analysis.pins import project_scope
from skillshelf.analysis.view import View
from skillshelf.changes import files, upgrade
from skillshelf.changes.apply import apply_plan
from skillshelf.changes.rollback import move, recover, remove_empty
from skillshelf.disk.git import Repositories
from skillshelf.model.choices import Pin
from skillshelf.model.errors import RefusalError
from skillshelf.model.keys import SkillKey
from skillshelf.model.plan import Plan, Skipped
from skillshelf.model.wording import some
from skillshelf.plans.effect import Effect, effect
from skillshelf.plans.safety.consequences import checked
from skillshelf.plans.switching.planner import AlreadySoError
from skillshelf.plans.switching.requests import TURNS_ON
from skillshelf.store.choices import Pins
from skillshelf.store.records import Records
from skillshelf.store.stored import locked

_LOCK_SECONDS = 60


class Consent(NamedTuple):
    """How far the user has agreed to a change."""

    dry_run: bool = False
    shown: str | None = None  # the fingerprint of the plan that was confirmed
    cautious: bool = False  # a plan that does more than was asked is only shown
    warn: Callable[[str], None] | None = None  # is given each of the plan's warnings, before anything is written


AT_ONCE = Consent()
DRY_RUN = Consent(dry_run=True)


class Outcome(NamedTuple):
    """A plan that is only shown, or what became of one that was applied."""

    plan: Plan
    effect: Effect
    number: int | None = None  # in the history; None unless the plan was applied
    missed: Sequence[Skipped] = ()  # what the disk did not show afterwards
    pinned: Sequence[str] = ()  # the pinned skills among those that it switches off or down
    warned: bool = False  # whether `Consent.warn` was given the warnings

    @property
    def pin_warning(self) -> list[str]:
        return _pin_warning(self.pinned)

    @property
    def succeeded(self) -> bool:
        return not self.missed and not self.plan.skipped

    @property
    def verdict(self) -> str:
        """Returns the words that follow the plan's title."""
        if not self.number:
            return "nothing was changed" if self.plan.is_empty else "the plan"
        if self.missed:
            return "applied, but the goal was missed"
        if self.succeeded:
            return "done"
        return "not possible" if self.plan.is_empty else "only in part"


def preview(session: Session, plan: Plan) -> Outcome:
    """Returns what a plan would do, with all its warnings. Nothing is written."""
    return _unapplied(session, checked(session.view.inventory, plan))


def other_effects(view: View, plan: Plan) -> list[Effect]:
    """Returns the plan's effect in each other agent whose catalog would change."""
    found = []
    for other in view.other_agents:
        there = effect(other, other.after(plan))
        if any(window.before.text != window.after.text for window in there.windows):
            found.append(there)
    return found


def change(session: Session, make_plan: Callable[[View], Plan], consent: Consent = AT_ONCE) -> Outcome:
    """Makes a change, or only shows it if the consent goes no further.

    It plans afresh under the lock, so the plan fits the disk that it is applied to.
    """
    if consent.dry_run:
        return preview(session, _planned(session.view, make_plan))

    with _exclusively(session.shelf) as records:
        recover(records)
        _wait_for_settings(session)
        session.view.inventory.forget()  # git and the other projects may have changed unseen
        session.shelf.show_anew()  # if the plan turns out otherwise, an open page must not go on offering the old one

        unchecked = _planned(session.view, make_plan)
        plan = checked(session.view.inventory, unchecked)
        if _has_nothing_to_record(plan) or _must_be_shown_first(plan, unchecked, consent):
            return _unapplied(session, plan)
        return _applied(session, plan, records, consent)


def _planned(view: View, make_plan: Callable[[View], Plan]) -> Plan:
    try:
        return make_plan(view)
    except AlreadySoError as met:  # no failure, so a script can repeat a command
        return Plan("Nothing to change", notes=(str(met),))


def _has_nothing_to_record(plan: Plan) -> bool:
    """A plan with no step still goes into the history if it records a choice or an undo."""
    return plan.is_empty and not plan.decisions and not plan.undoes and not plan.forgets


def _must_be_shown_first(plan: Plan, unchecked: Plan, consent: Consent) -> bool:
    """Returns whether the user has yet to see its warnings. Refuses a plan that has changed since it was shown."""
    if consent.shown is None:
        return consent.cautious and bool(plan.cautions)
    if consent.shown == plan.fingerprint:
        return False
    if consent.shown == unchecked.fingerprint:  # a page showed these steps, but not what the check found
        return True
    raise RefusalError("The plan is no longer the one that was shown, so nothing was changed.")


def _unapplied(session: Session, plan: Plan) -> Outcome:
    view = session.view
    return Outcome(plan, effect(view, view.after(plan)), pinned=_pins_in(session, plan))


def _applied(session: Session, plan: Plan, records: Records, consent: Consent) -> Outcome:
    """Applies a checked plan. Call it under the lock."""
    # All that describes the state before the change must be read while the files are still in place.
    before = session.view
    _ = before.catalogs
    pinned = _pins_in(session, plan)
    expected = expected_levels(before.inventory, plan)
    old_contents = {splice.key: before.inventory.disk.content(splice.file) for splice in plan.splices}

    if consent.warn:
        for warning in (*_pin_warning(pinned), *plan.cautions):
            consent.warn(warning)

    planned_in = plan.projects[0] if plan.projects else ""
    try:
        number = apply_plan(plan, records, planned_in).number
    finally:
        session.renew(_written_by(plan))  # every other skill was checked just before the plan was made
        session.shelf.show_anew()  # the history has changed, even if no skill has
    _tidy_exclude_files(session)

    changes_only_case = any(step.source.lower() == step.destination.lower() for step in plan.moves)
    if old_contents or changes_only_case:
        from skillshelf.actions.review import note_own_edit  # slow to import, and every command starts here

        note_own_edit(session, old_contents, old_contents)

    missed = missed_goals(session.view.inventory, plan, expected)
    return Outcome(plan, effect(before, session.view), number, missed, pinned, warned=consent.warn is not None)


def _pins_in(session: Session, plan: Plan) -> list[str]:
    """Returns the names of the pins that the plan switches off or down, alone or with their plugin."""
    lowered = {decision.key for decision in plan.decisions if decision.target not in TURNS_ON}
    if not lowered:
        return []
    project = project_scope(session.view.inventory)
    try:
        pins = Pins(session.shelf.folder).holding_in(project)
    except RefusalError:  # the Overview says that the pins are unreadable
        return []
    on_here = {one.key for one in plan.decisions if one.scope == project and one.target in TURNS_ON}
    names = []
    for pin in pins:
        is_excepted = pin.scope == project and _is_among(pin, on_here)
        if _is_among(pin, lowered) and not is_excepted:
            names.append(pin.name)
    return list(dict.fromkeys(names))


def _is_among(pin: Pin, keys: Collection[SkillKey]) -> bool:
    """Returns whether one of the keys is that of the pin's skill, or of its whole plugin."""
    whole_plugins = {key.plugin for key in keys if not key.place}
    return any(key in keys or key.plugin in whole_plugins for key in pin.keys)


def _pin_warning(pinned: Sequence[str]) -> list[str]:
    return [f"Pinned, and not described after this: {some(pinned)}."] if pinned else []


def _written_by(plan: Plan) -> list[str]:
    paths = [splice.file for splice in plan.splices]
    paths += [edit.file for edit in plan.edits]
    for step in plan.moves:
        paths += [step.source, step.destination]
    paths += [link.path for link in plan.links]
    return paths


def _wait_for_settings(session: Session) -> None:
    """Catches up with the disk, and waits for any program that has emptied a settings file to write it again."""
    session.renew()
    inventory = session.view.inventory
    for agent in inventory.present:
        inventory.setup(agent.id)  # this reads its settings
    empty_files = session.shelf.snapshot.empty_files
    if not empty_files:
        return
    for file in empty_files:
        files.wait_for_writer(file)
    session.renew()


def recover_and_upgrade(session: Session) -> list[str]:
    """Rolls back a change whose process died, and mends what earlier changes left at risk. Returns what it did."""
    news = []
    try:
        if Records(session.shelf.folder).journal.exists():
            with _exclusively(session.shelf) as records:  # it waits for a change whose process is alive
                news.append(recover(records))
        for sentence in _rescue_parked_skills(session):
            news.append(sentence)  # one by one, as a later move may fail
        news += _tidy_exclude_files(session)
    except (RefusalError, OSError) as refusal:
        news.append(str(refusal))  # looking is still safe, and a change will refuse for itself
    news = [sentence for sentence in news if sentence]
    if news:
        session.renew()
    return news


def _rescue_parked_skills(session: Session) -> Iterator[str]:
    """Moves each skill that is parked beside a plugin's copy into that copy, and yields a sentence on it."""
    for step in upgrade.parked_beside_plugins(session.view.inventory, session.history):
        move(step.source, step.destination)
        folder = os.path.dirname(step.source)
        remove_empty([folder], [folder])
        yield f"{step.sentence(session.shelf.workspace.shorten)}: done, as the agent would have deleted it there."


def _tidy_exclude_files(session: Session) -> list[str]:
    """Takes skillshelf's lines out of git's exclude files. Returns a sentence for each file."""
    inventory = session.view.inventory
    news = []
    for file in upgrade.exclude_files(inventory, session.history):
        where = inventory.workspace.shorten(file)
        git = Repositories(inventory.disk, inventory.workspace.home)
        try:
            if upgrade.remove_exclude_lines(inventory.disk, git, file):
                news.append(f"Took skillshelf's lines out of {where}, so that git protects those files again.")
        except OSError as error:
            news.append(f"Git may delete what skillshelf's lines in {where} name. Take them out: {error.strerror}.")
    return news


@contextmanager
def _exclusively(shelf: Shelf) -> Iterator[Records]:
    """Holds the lock against other processes, and the one against this process's other threads."""
    try:
        lock = locked(shelf.folder / "changes.lock")
        lock.acquire(timeout=_LOCK_SECONDS)
    except Timeout as error:
        raise RefusalError("Another skillshelf is still making a change. Try again when it has finished.") from error
    except OSError as error:
        raise RefusalError(f"Could not lock {shelf.folder}: {error.strerror}. Nothing was changed.") from error
    try:
        with shelf.lock:
            yield Records(shelf.folder)
    finally:
        lock.release()
