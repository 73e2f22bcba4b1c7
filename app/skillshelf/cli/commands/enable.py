import click

from skillshelf.cli.options import Session, with_session
from skillshelf.cli.switching import switch


@click.command("enable")
@click.argument("skills", nargs=-1, required=True)
@click.option("--dry-run", is_flag=True, help="Print the plan and change nothing.")
@with_session
def command(session: Session, skills: tuple[str, ...], dry_run: bool) -> None:
    """Switch skills on again, by name or path."""
    switch(session, skills, on=True, dry_run=dry_run)
