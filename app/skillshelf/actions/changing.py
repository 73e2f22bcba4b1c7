"""The one way to change the user's files: plan under the lock, apply, and read the result back from the disk."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import NamedTuple

from filelock import Timeout

from skillshelf.actions.session import Session, Shelf
from skillshelf.analysis.view import View
from skillshelf.changes import files, upgrade
from skillshelf.changes.apply import apply_plan
from skillshelf.changes.rollback import is_there, move, recover, remove_empty
from skillshelf.disk.git import Repositories
from skillshelf.formats import settings_edits
from skillshelf.model.errors import RefusalError
from skillshelf.model.inventory import Inventory
from skillshelf.model.keys import SkillKey
from skillshelf.model.plan import Plan, Skipped, Target, digest
from skillshelf.model.wording import some
from skillshelf.plans.edits.guards import file_after
from skillshelf.plans.effect import Effect, effect
from skillshelf.plans.switching.planner import AlreadySoError
from skillshelf.plans.switching.requests import TURNS_ON, in_project, label, level_of
from skillshelf.store.choices import Pins
from skillshelf.store.records import Records
from skillshelf.store.stored import locked

_LOCK_SECONDS = 60
_WRITTEN_OVER = "Another program has written over the change."


class Consent(NamedTuple):
    """How far the user has agreed to a change."""

    dry_run: bool = False
    shown: str | None = None  # the fingerprint of the plan that was confirmed
    cautious: bool = False  # a plan that does more than was asked is only shown


AT_ONCE, DRY_RUN = Consent(), Consent(dry_run=True)


class Outcome(NamedTuple):
    plan: Plan
    effect: Effect
    number: int | None = None  # in the history; None unless the plan was applied
    missed: Sequence[Skipped] = ()  # what the disk did not show afterwards
    pinned: Sequence[str] = ()  # the pinned skills among those that it switches off or down

    @property
    def pin_warning(self) -> list[str]:
        return [f"Pinned, and no longer described after this: {some(self.pinned)}."] if self.pinned else []

    @property
    def succeeded(self) -> bool:
        return not self.missed and not self.plan.skipped

    @property
    def verdict(self) -> str:
        if not self.number:
            return "nothing was changed" if self.plan.is_empty else "the plan"
        if self.missed:
            return "applied, but the goal was missed"
        return "done" if self.succeeded else "not possible" if self.plan.is_empty else "only in part"


def preview(session: Session, plan: Plan) -> Outcome:
    view = session.view
    return Outcome(plan, effect(view, view.after(plan)), pinned=_pins_in(session, plan))


def _pins_in(session: Session, plan: Plan) -> list[str]:
    lowered = {decision.key for decision in plan.decisions if decision.target not in TURNS_ON}
    plugins = {key.plugin for key in lowered if not key.place}
    with suppress(RefusalError):  # the Overview says that the pins are unreadable
        pins = Pins(session.shelf.folder).all() if lowered else ()
        return [pin.name for pin in pins if any(key in lowered or key.plugin in plugins for key in pin.keys)]
    return []


def other_effects(view: View, plan: Plan) -> list[Effect]:
    """In the other agents whose catalogs would change."""
    effects = (effect(other, other.after(plan)) for other in view.other_agents)
    return [found for found in effects if any(window.before.text != window.after.text for window in found.windows)]


def change(session: Session, make_plan: Callable[[View], Plan], consent: Consent = AT_ONCE) -> Outcome:
    """Plans afresh under the lock, so the plan fits the disk that it is applied to."""
    if consent.dry_run:
        return preview(session, _planned(session.view, make_plan))
    shelf = session.shelf
    with _exclusively(shelf) as records:
        recover(records)
        _wait_for_settings(session)
        before = session.view
        before.inventory.forget()
        shelf.show_anew()  # if the plan turns out otherwise, an open page must not go on offering the old one
        plan = _planned(before, make_plan)
        if plan.is_empty and not plan.decisions and not plan.undoes and not plan.forgets:
            return preview(session, plan)
        if consent.shown not in (None, plan.fingerprint):
            raise RefusalError("The plan is no longer the one that was shown, so nothing was changed.")
        if consent.cautious and plan.cautions and not consent.shown:
            return preview(session, plan)
        pinned, _ = _pins_in(session, plan), before.catalogs  # while the files are still in place
        expected = _levels(lambda project: before.inventory.at(project).after(plan), plan)
        edited = {s.key: before.inventory.disk.content(s.file) for s in plan.splices}
        try:
            number = apply_plan(plan, records, next(iter(plan.projects), "")).number
        finally:
            session.renew(_written_by(plan))  # every other skill was checked just before the plan was made
            shelf.show_anew()  # the history has changed, even if no skill has
        _tidy_exclude_files(session)
        if edited or any(source.lower() == destination.lower() for source, destination in plan.moves):
            from skillshelf.actions.review import note_own_edit  # slow to import, and every command starts here

            note_own_edit(session, edited, edited)
        missed = tuple(dict.fromkeys(_missed(session.view.inventory, plan, expected)))
        return Outcome(plan, effect(before, session.view), number, missed, pinned)


def _written_by(plan: Plan) -> list[str]:
    edited = [splice.file for splice in plan.splices] + [edit.file for edit in plan.edits]
    return [*edited, *(path for step in plan.moves for path in step), *(link.path for link in plan.links)]


def _planned(view: View, make_plan: Callable[[View], Plan]) -> Plan:
    try:
        return make_plan(view)
    except AlreadySoError as met:  # no failure, so a script can repeat a command
        return Plan("Nothing to change", notes=(str(met),))


def _wait_for_settings(session: Session) -> None:
    """A file that another program has emptied in order to write it again says nothing about the settings."""
    session.renew()
    inventory = session.view.inventory
    for agent in inventory.present:
        inventory.setup(agent.id)
    if empty := session.shelf.snapshot.empty_files:
        for file in empty:
            files.wait_for_writer(file)
        session.renew()


def _levels(inventory_at: Callable[[str], Inventory], plan: Plan) -> dict[tuple[str, str, SkillKey], Target | None]:
    inventories = {project: inventory_at(project) for project in plan.projects}
    return {
        (project, agent, key): level_of(inventory, agent, key)
        for project, inventory in inventories.items()
        for agent, key, *_ in plan.decisions
    }


def _missed(
    inventory: Inventory, plan: Plan, expected: Mapping[tuple[str, str, SkillKey], Target | None]
) -> Iterator[Skipped]:
    for (project, agent, key), now in _levels(inventory.at, plan).items():
        if now is not (wanted := expected[project, agent, key]):
            there, title = inventory.at(project), inventory.agents[agent].title
            reason = f"It is {now or 'gone'} in {title} {in_project(inventory, there)}, and was to be {wanted}."
            yield Skipped(label(there, agent, key), reason)
    for file, edits in settings_edits.by_file(plan.edits).items():
        with suppress(RefusalError):
            content = settings_edits.content_of(inventory.disk, file)
            values = settings_edits.parse(file, edits[0].syntax, content)
            if not any(settings_edits.apply(values, edit) for edit in edits):
                continue
        yield Skipped(inventory.workspace.shorten(file), _WRITTEN_OVER)
    for splice in {splice.file: splice for splice in plan.splices}.values():
        if digest(files.read(file_after(plan, splice.file))) != splice.after:
            yield Skipped(splice.name, _WRITTEN_OVER)
    yield from (Skipped(os.path.basename(x.path), _WRITTEN_OVER) for x in plan.links if is_there(x) == x.removed)
    gone = (step.destination for step in plan.moves if not plan.decisions and not os.path.lexists(step.destination))
    yield from (Skipped(inventory.workspace.shorten(path), _WRITTEN_OVER) for path in gone)


def recover_and_upgrade(session: Session) -> list[str]:
    """Rolls back a change whose process died, and mends what earlier changes left at risk. Says what it did."""
    shelf, news = session.shelf, []
    try:
        if Records(shelf.folder).journal.exists():
            with _exclusively(shelf) as records:  # it waits for a change whose process is alive
                news.append(recover(records))
        for step in upgrade.parked_beside_plugins(session.view.inventory, session.history):
            move(*step)
            remove_empty([folder := os.path.dirname(step.source)], [folder])
            news.append(f"{step.sentence(shelf.workspace.shorten)}: done, as the agent would have deleted it there.")
        news += _tidy_exclude_files(session)
    except (RefusalError, OSError) as refusal:
        news.append(str(refusal))  # looking is still safe, and a change will refuse for itself
    if any(news):
        session.renew()
    return list(filter(None, news))


def _tidy_exclude_files(session: Session) -> list[str]:
    inventory, news = session.view.inventory, []
    for file in upgrade.exclude_files(inventory, session.history):
        where = inventory.workspace.shorten(file)
        try:
            if upgrade.remove_exclude_lines(
                inventory.disk, Repositories(inventory.disk, inventory.workspace.home), file
            ):
                news.append(f"Took skillshelf's lines out of {where}, so that git protects those files again.")
        except OSError as error:
            news.append(f"Git may delete what skillshelf's lines in {where} name. Take them out: {error.strerror}.")
    return news


@contextmanager
def _exclusively(shelf: Shelf) -> Iterator[Records]:
    try:
        (lock := locked(shelf.folder / "changes.lock")).acquire(timeout=_LOCK_SECONDS)
    except Timeout as error:
        raise RefusalError("Another skillshelf is still making a change. Try again when it has finished.") from error
    except OSError as error:
        raise RefusalError(f"Could not lock {shelf.folder}: {error.strerror}. Nothing was changed.") from error
    try:
        with shelf.lock:
            yield Records(shelf.folder)
    finally:
        lock.release()
