"""Prints a plan or a change, with its effect."""

from collections.abc import Callable, Iterator
from typing import Any

import click

from skillshelf.actions.changing import Consent, Outcome
from skillshelf.cli.options import Call
from skillshelf.cli.output import say, say_json, warn
from skillshelf.model.plan import Change, Edit, Plan, Splice, shown_steps
from skillshelf.plans.effect import can_change_catalog

dry_run_option = click.option("--dry-run", is_flag=True, help="Print the plan and change nothing.")


def command_consent(session: Call, dry_run: bool) -> Consent:
    """Returns the consent of a command that writes. Its plan's warnings are printed before anything is written."""
    return Consent(dry_run=dry_run, warn=warn if session.as_json else say)


def conclude(session: Call, outcome: Outcome) -> None:
    """Prints the outcome, and exits with 1 if something was skipped or missed."""
    if session.as_json:
        say_json(outcome_json(outcome))
    else:
        say_outcome(session, outcome)
    if not outcome.succeeded:
        click.get_current_context().exit(1)


def say_outcome(session: Call, outcome: Outcome) -> None:
    if outcome.plan.is_empty and not outcome.number:
        say("\n".join([*outcome.plan.notes, "Nothing was changed."]))
    else:
        say(headline(outcome))
        say("\n".join(_details(outcome, session.shelf.workspace.shorten)))
    warn_of_failures(outcome)


def _details(outcome: Outcome, shorten: Callable[[str], str]) -> Iterator[str]:
    """Yields the lines below the headline: warnings, steps, scope, notes and effect."""
    plan = outcome.plan
    if not outcome.warned:
        yield from outcome.pin_warning
        yield from plan.cautions
    for step in shown_steps(plan):
        yield f"  {step.sentence(shorten)}"
        if isinstance(step, Splice):
            yield from (f"    {line}" for line in step.diff())
    yield from plan.reach(shorten)
    yield from plan.notes
    if not plan.is_empty and can_change_catalog(plan):
        yield outcome.effect.sentence(done=bool(outcome.number))


def headline(outcome: Outcome) -> str:
    if outcome.number:
        return f"{outcome.plan.title}: {outcome.verdict}, as change {outcome.number}."
    return f"{outcome.plan.title}: {outcome.verdict}. Nothing is changed yet."


def warn_of_failures(outcome: Outcome) -> None:
    for skipped in outcome.plan.skipped:
        warn(f"Skipped {skipped.name}. {skipped.reason}")
    for missed in outcome.missed:
        warn(f"Missed {missed.name}. {missed.reason}")


def outcome_json(outcome: Outcome) -> dict[str, Any]:
    applied = bool(outcome.number)
    effect = outcome.effect.sentence(done=applied) if can_change_catalog(outcome.plan) else ""
    return {
        "applied": applied,
        "change": outcome.number,
        **steps_json(outcome.plan),
        "skipped": [skill._asdict() for skill in outcome.plan.skipped],
        "missed": [skill._asdict() for skill in outcome.missed],
        "pinned": outcome.pinned,
        "effect": effect,
    }


def steps_json(steps: Plan | Change) -> dict[str, Any]:
    """Returns the keys that a plan shares with a change in the history, whose notes include its cautions."""
    notes = steps.cautions + steps.notes if isinstance(steps, Plan) else steps.notes
    return {
        "title": steps.title,
        "moves": [move._asdict() for move in steps.moves],
        "edits": [_edit_json(edit) for edit in steps.edits],
        "files": [_splice_json(splice) for splice in steps.splices],
        "links": [link._asdict() for link in steps.links],
        "records": [{"file": record.file, "summary": record.summary} for record in steps.records if record.summary],
        "scope": steps.scope._asdict() if steps.scope else None,
        "notes": notes,
    }


def _edit_json(edit: Edit) -> dict[str, Any]:
    return {"file": edit.file, "keys": edit.keys, "action": edit.action, "value": edit.value}


def _splice_json(splice: Splice) -> dict[str, Any]:
    return {"file": splice.file, "name": splice.name, "diff": splice.diff()}
