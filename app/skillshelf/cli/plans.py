"""Applies or previews a plan, and prints it with its effect."""

from collections.abc import Callable
from typing import Any

import click

from skillshelf.analysis.view import View
from skillshelf.cli.options import Session
from skillshelf.cli.output import say, say_json, warn
from skillshelf.plans.switching import AlreadySoError
from skillshelf.skills.change import Change
from skillshelf.skills.plan import Plan
from skillshelf.switchboard import Outcome, change, preview

dry_run_option = click.option("--dry-run", is_flag=True, help="Print the plan and change nothing.")


def run_plan(session: Session, make_plan: Callable[[View], Plan], dry_run: bool) -> None:
    """Exits with 1 if a skill was skipped."""
    view = session.view
    try:
        outcome = preview(view, make_plan(view)) if dry_run else change(session.shelf, view, make_plan)
    except AlreadySoError as met:  # no failure, so a script can repeat a command
        outcome = preview(view, Plan("Nothing to change", notes=(str(met),)))
    if session.as_json:
        say_json(outcome_json(outcome))
    else:
        say_outcome(session, outcome)
    if outcome.plan.skipped:
        click.get_current_context().exit(1)


def say_outcome(session: Session, outcome: Outcome) -> None:
    plan, effect, number = outcome
    if plan.is_empty and not number:
        say("\n".join([*plan.notes, "Nothing was changed."]))
    else:
        say(f"{plan.title}: " + (f"done, as change {number}." if number else "the plan. Nothing is changed yet."))
        steps = [f"  {step.sentence(session.shelf.workspace.shorten)}" for step in plan.moves + plan.edits]
        say("\n".join([*steps, *plan.notes, effect.sentence(done=bool(number))]))
    for name, reason in plan.skipped:
        warn(f"Skipped {name}. {reason}")


def outcome_json(outcome: Outcome) -> dict[str, Any]:
    plan, effect, number = outcome
    return {
        "applied": bool(number),
        "change": number,
        **steps_json(plan),
        "skipped": [skill._asdict() for skill in plan.skipped],
        "effect": effect.sentence(done=bool(number)),
    }


def steps_json(steps: Plan | Change) -> dict[str, Any]:
    return {
        "title": steps.title,
        "moves": [move._asdict() for move in steps.moves],
        "edits": [{"file": e.file, "keys": e.keys, "action": e.action, "value": e.value} for e in steps.edits],
        "notes": steps.notes,
    }
