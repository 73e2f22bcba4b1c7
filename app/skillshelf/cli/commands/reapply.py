import click

from skillshelf.cli.options import Session, with_session
from skillshelf.cli.plans import dry_run_option, run_plan
from skillshelf.plans.comebacks import plan_reapply
from skillshelf.switchboard import history


@click.command("reapply")
@dry_run_option
@with_session
def command(session: Session, dry_run: bool) -> None:
    """Switch off again what an update or a reinstall brought back."""
    run_plan(session, lambda view: plan_reapply(view.inventory, history(session.shelf)), dry_run)
