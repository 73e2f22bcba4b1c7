import click

from skillshelf.cli.options import Session, with_session
from skillshelf.cli.switching import switch


@click.command("disable")
@click.argument("skills", nargs=-1, required=True)
@click.option("--dry-run", is_flag=True, help="Print the plan and change nothing.")
@with_session
def command(session: Session, skills: tuple[str, ...], dry_run: bool) -> None:
    """Switch skills off, by name or path."""
    switch(session, skills, on=False, dry_run=dry_run)
