"""Turns the router and the alerts on and off, and checks that their hooks really work."""

import os
import sys
from contextlib import suppress
from typing import NamedTuple

from skillshelf.actions.changing import AT_ONCE, Consent, Outcome, change
from skillshelf.actions.session import Session
from skillshelf.analysis.routing import hooks_of, installed_hooks, offers_of, what_stops
from skillshelf.analysis.view import View
from skillshelf.index import FILE_NAME
from skillshelf.model.checks import Obstacle
from skillshelf.model.errors import RefusalError
from skillshelf.model.hooks import CONTAINER_VARIABLE, HookEntry, InstalledHook
from skillshelf.model.notes import ALERTS, CHECK_KEY, PROMPT_EVENT
from skillshelf.model.plan import Plan, Skipped
from skillshelf.plans.hooks import Install, plan_hooks_off, plan_hooks_on, views_with_hooks
from skillshelf.router.probe import ask_hook

_IN_A_CONTAINER = "This skillshelf runs in a container, where your agent cannot call it."


class HookStatus(NamedTuple):
    agent: str
    title: str
    is_on: bool
    problem: Obstacle | None = None  # what keeps the hooks from working, if they are on

    @property
    def is_working(self) -> bool:
        return self.is_on and self.problem is None


def this_install(session: Session) -> Install:
    return Install(sys.executable, str(session.shelf.folder.absolute()))


def plan_on(session: Session, view: View, purpose: str) -> Plan:
    if os.environ.get(CONTAINER_VARIABLE):
        raise RefusalError(f"{_IN_A_CONTAINER} Install it on the host, and run `skillshelf {purpose} on` there.")
    return plan_hooks_on(views_with_hooks(view), purpose, this_install(session))


def turn_on(session: Session, purpose: str, consent: Consent = AT_ONCE) -> Outcome:
    """Adds the hooks, and then runs them, which also builds the index that they read."""
    choice = session.view.choice

    def make_plan(view: View) -> Plan:
        return plan_on(session, View(view.inventory, choice, view.history), purpose)

    outcome = change(session, make_plan, consent)
    is_only_shown = consent.dry_run or not (outcome.number or outcome.plan.is_empty)
    if is_only_shown:
        return outcome
    view = View(session.view.inventory, choice, session.view.history)
    return outcome._replace(missed=(*outcome.missed, *missed_hooks(session, view, purpose)))


def missed_hooks(session: Session, view: View, purpose: str) -> list[Skipped]:
    """Returns the agents whose installed hooks do not work. Consent that the agent has yet to ask for is no miss."""
    if purpose == ALERTS:
        from skillshelf.actions.review import look  # slow to import

        with suppress(RefusalError):  # the alerts will say so
            look(session)  # changes count from now
    missed = []
    for one in views_with_hooks(view):
        hooks = hooks_of(one)
        installed = installed_hooks(one, purpose)
        if not hooks or not installed:
            continue
        problem = hooks.obstacle(installed) or _failure_to_run(session, one, installed)
        if problem:
            missed.append(Skipped(one.agent.title, f"{problem.explanation} {problem.fix}"))
    return missed


def turn_off(session: Session, purpose: str, consent: Consent = AT_ONCE) -> Outcome:
    choice = session.view.choice

    def make_plan(view: View) -> Plan:
        return plan_hooks_off(views_with_hooks(View(view.inventory, choice, view.history)), purpose)

    return change(session, make_plan, consent)


def hook_status(session: Session, view: View, purpose: str) -> HookStatus:
    """Returns whether one agent's hooks are on, and whether they work, for which it runs them."""
    installed = installed_hooks(view, purpose)
    if not installed:
        return HookStatus(view.agent.id, view.agent.title, is_on=False)

    def find_problem() -> Obstacle | None:
        return what_stops(view, purpose) or _failure_to_run(session, view, installed)

    problem = view.inventory.cached((HookStatus, view.agent.id, purpose), find_problem)
    return HookStatus(view.agent.id, view.agent.title, is_on=True, problem=problem)


def _failure_to_run(session: Session, view: View, installed: list[InstalledHook]) -> Obstacle | None:
    for hook in installed:
        fix = f"Run `skillshelf {hook.purpose} on` again."
        if os.environ.get(CONTAINER_VARIABLE):
            return Obstacle(f"{_IN_A_CONTAINER} So the hooks cannot be checked.", "Check them on the host.")
        if not _is_as_written(view, hook, this_install(session)):
            return Obstacle("The hook was edited, or belongs to another copy of skillshelf, so it was not run.", fix)

        event = {"hook_event_name": hook.event}
        if hook.event == PROMPT_EVENT:
            event["prompt"] = _telling_request(view)
        answer = ask_hook(hook.entry, event, view.inventory.workspace)
        if CHECK_KEY not in answer:
            return Obstacle("The hook gave no answer.", fix)
        if not answer[CHECK_KEY]:
            return _no_index(session)
    return None


def _no_index(session: Session) -> Obstacle:
    folder = session.shelf.workspace.shorten(str(session.shelf.folder))
    explanation = f"The hook runs, but could not bring the index in {folder} up to date"
    if session.shelf.database.is_newer:
        return Obstacle(f"{explanation}: a newer skillshelf wrote it.", f"Upgrade, or delete its {FILE_NAME}.")
    return Obstacle(f"{explanation}.", "Check that the folder can be written, and that the disk has room.")


def _is_as_written(view: View, hook: InstalledHook, install: Install) -> bool:
    """Returns whether the hook runs this install and nothing else. No other command from a file is ever run."""
    hooks = hooks_of(view)
    if hooks is None:
        return False
    written = hooks.entry(install.words(hook.purpose, view.agent.id))
    return _command_of(hook.entry) == _command_of(written)


def _command_of(entry: HookEntry) -> tuple[object, object]:
    return entry.get("command"), entry.get("args")


def _telling_request(view: View) -> str:
    """Returns a request that makes the hook search its words."""
    return next((offer.description for offer in offers_of(view) if offer.is_cut), "check the router")
