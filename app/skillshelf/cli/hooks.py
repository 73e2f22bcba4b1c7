"""The commands for the router, the alerts and the status."""

import click

from skillshelf.actions.hooks import HookStatus, hook_status, turn_off, turn_on
from skillshelf.analysis.routing import installed_hooks
from skillshelf.cli.groups import CommandGroup
from skillshelf.cli.options import Call, with_session
from skillshelf.cli.output import say, say_json
from skillshelf.cli.plans import command_consent, conclude, dry_run_option
from skillshelf.model.logs import OfferCount
from skillshelf.model.notes import ALERTS, ROUTER, alerts_line
from skillshelf.plans.hooks import views_with_hooks


class _WithStatus(CommandGroup):
    default = "status"


@click.group("router", cls=_WithStatus)
def router_command() -> None:
    """Give the model the cut descriptions when they matter."""


@router_command.command("on")
@dry_run_option
@with_session
def router_on(session: Call, dry_run: bool) -> None:
    """Add the router's hooks, for --agent or for every agent that can have them."""
    outcome = turn_on(session, ROUTER, command_consent(session, dry_run))
    offers_alerts = outcome.number and not session.as_json and not installed_hooks(session.view, ALERTS)
    try:
        conclude(session, outcome)
    finally:
        if offers_alerts:
            say("To hear when an update breaks something, at no cost in tokens, run `skillshelf alerts on`.")


@router_command.command("off")
@dry_run_option
@with_session
def router_off(session: Call, dry_run: bool) -> None:
    """Remove the router's hooks."""
    conclude(session, turn_off(session, ROUTER, command_consent(session, dry_run)))


@router_command.command("status")
@with_session
def router_status(session: Call) -> None:
    """Run the installed hooks, and say whether they work.

    It exits 1 if the router is on and does not work.
    """
    statuses = _statuses(session, ROUTER)
    session.read_logs()
    counts = [session.view.history().offers.get(status.agent, OfferCount()) for status in statuses]
    if session.as_json:
        agents = [_as_json(status) | count._asdict() for status, count in zip(statuses, counts, strict=True)]
        say_json({"agents": agents})
    else:
        for status, count in zip(statuses, counts, strict=True):
            say(_sentence(status, ROUTER))
            if status.is_on or count.offered:
                say(f"  {count.sentence}")
    _exit_on_a_problem(statuses)


@click.group("alerts", cls=_WithStatus)
def alerts_command() -> None:
    """Hear at a conversation's start when an update broke something."""


@alerts_command.command("on")
@dry_run_option
@with_session
def alerts_on(session: Call, dry_run: bool) -> None:
    """Add the hook for alerts, for --agent or for every agent that can have it."""
    conclude(session, turn_on(session, ALERTS, command_consent(session, dry_run)))


@alerts_command.command("off")
@dry_run_option
@with_session
def alerts_off(session: Call, dry_run: bool) -> None:
    """Remove the hook for alerts."""
    conclude(session, turn_off(session, ALERTS, command_consent(session, dry_run)))


@alerts_command.command("status")
@with_session
def alerts_status(session: Call) -> None:
    """Run the installed hook, and say whether it works.

    It exits 1 if alerts are on and do not work.
    """
    statuses = _statuses(session, ALERTS)
    if session.as_json:
        say_json({"agents": [_as_json(status) for status in statuses]})
    else:
        for status in statuses:
            say(_sentence(status, ALERTS))
    _exit_on_a_problem(statuses)


def _statuses(session: Call, purpose: str) -> list[HookStatus]:
    return [hook_status(session, view, purpose) for view in views_with_hooks(session.view)]


def _sentence(status: HookStatus, purpose: str) -> str:
    if not status.is_on:
        return f"{status.title}: off. `skillshelf {purpose} on` turns it on."
    if status.problem:
        return f"{status.title}: on, but not working. {status.problem.explanation} {status.problem.fix}"
    return f"{status.title}: on, and it answered a check just now."


def _as_json(status: HookStatus) -> dict[str, object]:
    return {
        "id": status.agent,
        "on": status.is_on,
        "working": status.is_working,
        "problem": " ".join(status.problem) if status.problem else None,
    }


def _exit_on_a_problem(statuses: list[HookStatus]) -> None:
    if any(status.problem for status in statuses):
        click.get_current_context().exit(1)


@click.command("status")
@click.option("--all", "list_all", is_flag=True, help="A line for each alert.")
@with_session
def status_command(session: Call, list_all: bool) -> None:
    """Say in one line whether something needs you, and exit 1 if so."""
    from skillshelf.actions.status import alerts_of  # slow to import

    session.warns_of_what_came_back = False  # that is among the alerts
    alerts = alerts_of(session)
    if session.as_json:
        listed = [{"kind": alert.kind, "text": alert.text, "command": alert.command} for alert in alerts]
        say_json({"ok": not alerts, "alerts": listed})
    elif not alerts:
        say("Nothing has come back, no pin is lost, and no change has brought an error or a danger.")
    elif list_all:
        say("\n".join(alerts_line([alert]) for alert in alerts))
    else:
        say(alerts_line(alerts))
    if alerts:
        click.get_current_context().exit(1)
