import click

from skillshelf.cli.options import Session, with_session
from skillshelf.cli.plans import dry_run_option, run_plan
from skillshelf.plans.undo import plan_undo
from skillshelf.switchboard import history


@click.command("undo")
@click.argument("number", type=int, required=False)
@dry_run_option
@with_session
def command(session: Session, number: int | None, dry_run: bool) -> None:
    """Take back a change.

    That is the latest one that stands, or the one with this NUMBER in `history`.
    """
    run_plan(session, lambda view: plan_undo(view.inventory, history(session.shelf), number), dry_run)
