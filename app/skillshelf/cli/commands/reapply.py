import click

from skillshelf.actions.changing import Consent
from skillshelf.actions.switching import keep_on, reapply
from skillshelf.cli.options import Call, with_session
from skillshelf.cli.plans import conclude, dry_run_option


@click.command("reapply")
@click.option("--keep-on", "leave", is_flag=True, help="Leave them on, and say no more of it.")
@dry_run_option
@with_session
def command(session: Call, leave: bool, dry_run: bool) -> None:
    """Switch off again what an update or a reinstall brought back."""
    conclude(session, (keep_on if leave else reapply)(session, Consent(dry_run)))
