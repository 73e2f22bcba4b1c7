import click

from skillshelf.actions.changing import Consent
from skillshelf.actions.switching import undo
from skillshelf.cli.options import Call, with_session
from skillshelf.cli.plans import conclude, dry_run_option


@click.command("undo")
@click.argument("number", type=int, required=False)
@dry_run_option
@with_session
def command(session: Call, number: int | None, dry_run: bool) -> None:
    """Take back a change.

    That is the latest one that stands, or the one with this NUMBER in `history`.
    """
    conclude(session, undo(session, number, Consent(dry_run)))
