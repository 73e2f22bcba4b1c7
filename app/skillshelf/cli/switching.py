"""What `disable` and `enable` share."""

from collections.abc import Sequence

import click

from skillshelf.analysis.view import View
from skillshelf.cli.options import Session
from skillshelf.cli.output import say, say_json, warn
from skillshelf.plans.switching import plan_switch
from skillshelf.skills.plan import Plan
from skillshelf.switchboard import change, preview


def switch(session: Session, names: Sequence[str], on: bool, dry_run: bool) -> None:
    def make_plan(view: View) -> Plan:
        return plan_switch(view.inventory, [view.inventory.find(name, prefer_off=on) for name in names], on)

    shelf, view = session.shelf, session.view
    plan, effect = preview(view, make_plan(view)) if dry_run else change(shelf, view, make_plan)
    sentence = effect.sentence(done=not dry_run)
    if session.as_json:
        moves, skipped = [move._asdict() for move in plan.moves], [skill._asdict() for skill in plan.skipped]
        say_json({"applied": not dry_run, "moves": moves, "skipped": skipped, "effect": sentence})
    else:
        for source, destination in plan.moves:
            verb = "Would move" if dry_run else "Moved"
            say(f"{verb} {shelf.workspace.shorten(source)} to {shelf.workspace.shorten(destination)}")
        say(sentence)
        for name, reason in plan.skipped:
            warn(f"Skipped {name}. {reason}")
    if plan.skipped:
        click.get_current_context().exit(1)
