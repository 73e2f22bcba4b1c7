"""Gathers the news that needs the user: what `status` prints, and what the alerts tell at a conversation's start."""

import shlex
from collections.abc import Iterator

from skillshelf.actions.pins import PinState, Reach, pin_states, pinned
from skillshelf.actions.review import look
from skillshelf.actions.session import Session
from skillshelf.analysis.contents.invisible import plain_line
from skillshelf.analysis.findings.skill import Examiner
from skillshelf.analysis.findings.texts import FAULT_TEXTS, Severity
from skillshelf.analysis.review.news import Happened, News, risk_of
from skillshelf.analysis.routing import what_stops
from skillshelf.analysis.view import View
from skillshelf.disk.walk import SKILL_FILE
from skillshelf.model.checks import Fault
from skillshelf.model.errors import RefusalError
from skillshelf.model.keys import short_id
from skillshelf.model.notes import ROUTER, Alert
from skillshelf.plans.came_back import what_came_back

_DANGERS = (Fault.RUNS_DOWNLOAD, Fault.HIDDEN_TEXT)


def alerts_of(session: Session) -> list[Alert]:
    """Returns the alerts for the chosen agent and project, the most urgent first."""
    return [*_changes(session), *_came_back(session), *_stopped_router(session), *_lost_pins(session)]


def _alert(kind: str, text: str, command: list[str], *identity: object) -> Alert:
    """Returns an alert that counts as the same news for as long as `identity` is the same."""
    return Alert(
        kind=kind,
        text=plain_line(text),
        command=plain_line(shlex.join(["skillshelf", *command])),
        id=short_id(ascii((kind, *identity))),
    )


def _changes(session: Session) -> list[Alert]:
    """Returns the dangers, and then the errors, in what is new or changed and not yet accepted."""
    try:
        news = [item for item in look(session).news if item.change in (Happened.NEW, Happened.CHANGED)]
    except RefusalError as refusal:
        return [_alert("error", f"Changes cannot be checked. {refusal}", ["review"], str(refusal))]

    inventory = session.view.inventory
    examiner = Examiner(inventory)
    dangers = []
    errors = []
    for item in news:
        for danger in risk_of(inventory, item).added:
            text = f"{_what_happened(item)} brought a danger: {danger}"
            dangers.append(_alert("danger", text, ["review", item.name], item.key, danger))
        for fault in _errors_in(item, examiner):
            text = f"{_what_happened(item)} has an error: {FAULT_TEXTS[fault].title}."
            errors.append(_alert("error", text, ["why", item.name], item.key, fault))
    return dangers + errors


def _what_happened(item: News) -> str:
    if item.change is Happened.NEW:
        return f"The new {'plugin' if item.is_plugin else 'skill'} {item.name}"
    return f"A change to {item.name}"


def _errors_in(item: News, examiner: Examiner) -> list[Fault]:
    """Returns the faults that keep a skill from working, if its own file is among what changed."""
    skill = item.now.skill if item.now else None
    if skill is None or SKILL_FILE not in item.files:
        return []
    faults = [finding.fault for finding in examiner.findings(skill) if finding.severity is Severity.ERROR]
    return [fault for fault in dict.fromkeys(faults) if fault not in _DANGERS]


def _came_back(session: Session) -> Iterator[Alert]:
    history = session.history
    for name, key in what_came_back(session.view.inventory, history).items():
        # After a reapply, the next update that undoes it is news again.
        undone = history.last_change_to(key)
        text = f"An update or another program undid your change to {name}."
        yield _alert("came-back", text, ["reapply"], key, undone)


def _stopped_router(session: Session) -> Iterator[Alert]:
    obstacle = what_stops(session.view, ROUTER)
    if obstacle:
        text = f"The router does not run in {session.view.agent.title}. {obstacle.explanation}"
        yield _alert("router", text, ["router", "status"], session.view.agent.id, obstacle.explanation)


def _lost_pins(session: Session) -> Iterator[Alert]:
    problem = pinned(session).problem
    if problem:
        yield _alert("pin", f"Your pins cannot be checked. {problem}", ["pin"], problem)
    agent = session.view.agent.id
    for pin in pin_states(session):
        if not pin.reaches_model:
            text = f"The pinned skill {pin.skill.name} does not reach the model: it is {pin.state}."
            yield _alert("pin", text, _command_for(pin, session.view), agent, pin.pin.id)
    for gone in pinned(session).gone:
        text = f"The pinned skill {gone.name} is no longer on disk."
        yield _alert("pin", text, ["unpin", gone.name], gone.id)


def _command_for(pin: PinState, view: View) -> list[str]:
    if pin.reach is not Reach.NEEDS_ROUTER:
        return ["why", pin.skill.name, "--agent", view.agent.id]
    step = "status" if what_stops(view, ROUTER) else "on"
    return ["router", step, "--agent", view.agent.id]
