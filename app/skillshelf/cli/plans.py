"""Prints a plan or a change, with its effect."""

from typing import Any

import click

from skillshelf.actions.changing import Outcome
from skillshelf.cli.options import Call
from skillshelf.cli.output import say, say_json, warn
from skillshelf.model.plan import Change, Plan, Splice

dry_run_option = click.option("--dry-run", is_flag=True, help="Print the plan and change nothing.")


def conclude(session: Call, outcome: Outcome) -> None:
    """Exits with 1 if something was skipped or missed."""
    if session.as_json:
        say_json(outcome_json(outcome))
    else:
        say_outcome(session, outcome)
    if not outcome.succeeded:
        click.get_current_context().exit(1)


def say_outcome(session: Call, outcome: Outcome) -> None:
    plan, shorten = outcome.plan, session.shelf.workspace.shorten
    if plan.is_empty and not outcome.number:
        say("\n".join([*plan.notes, "Nothing was changed."]))
    else:
        say(headline(outcome))
        steps = []
        for step in plan.operations:
            steps.append(f"  {step.sentence(shorten)}")
            steps += [f"    {line}" for line in step.diff()] if isinstance(step, Splice) else []
        effect = [] if plan.is_empty else [outcome.effect.sentence(done=bool(outcome.number))]
        say("\n".join([*outcome.pin_warning, *plan.cautions, *steps, *plan.reach(shorten), *plan.notes, *effect]))
    warn_of_failures(outcome)


def headline(outcome: Outcome) -> str:
    ending = f", as change {outcome.number}." if outcome.number else ". Nothing is changed yet."
    return f"{outcome.plan.title}: {outcome.verdict}{ending}"


def warn_of_failures(outcome: Outcome) -> None:
    for word, failures in (("Skipped", outcome.plan.skipped), ("Missed", outcome.missed)):
        for name, reason in failures:
            warn(f"{word} {name}. {reason}")


def outcome_json(outcome: Outcome) -> dict[str, Any]:
    plan, effect, number, missed, pinned = outcome
    return {
        "applied": bool(number),
        "change": number,
        **steps_json(plan),
        "skipped": [skill._asdict() for skill in plan.skipped],
        "missed": [skill._asdict() for skill in missed],
        "pinned": pinned,
        "effect": effect.sentence(done=bool(number)),
    }


def steps_json(steps: Plan | Change) -> dict[str, Any]:
    return {
        "title": steps.title,
        "moves": [move._asdict() for move in steps.moves],
        "edits": [{"file": e.file, "keys": e.keys, "action": e.action, "value": e.value} for e in steps.edits],
        "files": [{"file": s.file, "name": s.name, "diff": s.diff()} for s in steps.splices],
        "links": [link._asdict() for link in steps.links],
        "scope": steps.scope and steps.scope._asdict(),
        "notes": steps.cautions + steps.notes if isinstance(steps, Plan) else steps.notes,
    }
