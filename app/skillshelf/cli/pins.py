"""The commands that pin and unpin skills."""

from typing import NamedTuple

import click

from skillshelf.actions.changing import Outcome
from skillshelf.actions.looking import find_skill
from skillshelf.actions.pins import Reach, find_pins, pin, pin_states, pinned, unpin
from skillshelf.analysis.routing import what_stops
from skillshelf.cli.options import Call, with_session
from skillshelf.cli.output import say, say_json, say_table
from skillshelf.cli.plans import command_consent, dry_run_option, outcome_json, say_outcome
from skillshelf.model.choices import Pin
from skillshelf.model.errors import RefusalError
from skillshelf.model.keys import EVERYWHERE
from skillshelf.model.notes import ROUTER
from skillshelf.model.placement import State

_REACH_WORDS = {
    Reach.CATALOG: "yes, by the catalog",
    Reach.ROUTER: "yes, by the router",
    Reach.NEEDS_ROUTER: "no; `skillshelf router on` would bring it",
    Reach.LOST: "no; `skillshelf why` tells the cause",
}
_ROUTER_IS_STOPPED = "no; `skillshelf router status` tells what stops the router"


@click.command("pin")
@click.argument("skills", nargs=-1)
@click.option("--here", is_flag=True, help="Only for this project.")
@dry_run_option
@with_session
def pin_command(session: Call, skills: tuple[str, ...], here: bool, dry_run: bool) -> None:
    """Mark skills that must always reach the model.

    With no skill, it lists this project's pins. The router gives the model each pin that the catalog cut.
    """
    outcome = None
    if skills:
        found = [find_skill(session, typed) for typed in skills]
        outcome = pin(session, found, here, command_consent(session, dry_run))
    _conclude(session, outcome)


@click.command("unpin")
@click.argument("skills", nargs=-1)
@click.option("--here", is_flag=True, help="Only pins that are for this project.")
@click.option("--all", "every", is_flag=True, help="Every pin, of every project unless with --here.")
@dry_run_option
@with_session
def unpin_command(session: Call, skills: tuple[str, ...], here: bool, every: bool, dry_run: bool) -> None:
    """Take pins away."""
    if bool(skills) == every:
        raise click.UsageError("Name the skills to unpin, or give --all.")
    ids = [found.id for found in find_pins(session, skills, here)]
    _conclude(session, unpin(session, ids, command_consent(session, dry_run)))


def _conclude(session: Call, outcome: Outcome | None) -> None:
    """Prints the change, if there is one, and then the pins."""
    problem = pinned(session).problem
    if problem:
        raise RefusalError(problem)
    rows = _rows(session)
    if session.as_json:
        say_json({**(outcome_json(outcome) if outcome else {}), "pins": list(map(_as_json, rows))})
    else:
        if outcome:
            say_outcome(session, outcome)
            say()
        _say_pins(session, rows)
    if outcome and not outcome.succeeded:
        click.get_current_context().exit(1)


class _Row(NamedTuple):
    pin: Pin
    path: str | None
    state: State = State.NOT_LOADED
    reach: Reach = Reach.LOST


def _rows(session: Call) -> list[_Row]:
    pins = pinned(session)
    states = {state.skill: state for state in pin_states(session)}
    rows = []
    for skill, kept in pins.skills.items():
        row = _Row(kept, skill.file if skill.has_file else None)
        if skill in states:  # else only other agents read it
            row = row._replace(state=states[skill].state, reach=states[skill].reach)
        rows.append(row)
    return rows + [_Row(absent, path=None) for absent in pins.absent]


def _as_json(row: _Row) -> dict[str, object]:
    scope = row.pin.scope._asdict()
    return {"name": row.pin.name, "path": row.path, "scope": scope, "state": row.state, "reach": row.reach}


def _say_pins(session: Call, rows: list[_Row]) -> None:
    if not rows:
        say("No skill is pinned in this project.")
        return
    table = [("Pin", "For", f"In {session.view.agent.title}", "Reaches the model")]
    words = dict(_REACH_WORDS)
    if what_stops(session.view, ROUTER):
        words[Reach.NEEDS_ROUTER] = _ROUTER_IS_STOPPED
    for row in rows:
        where = "every project" if row.pin.scope == EVERYWHERE else "this project"
        table.append((row.pin.name, where, row.state, words[row.reach]))
    say_table(table)
