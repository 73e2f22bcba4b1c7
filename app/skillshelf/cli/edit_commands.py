"""The commands that edit a skill."""

from collections.abc import Sequence

import click

from skillshelf.actions.edits import describe, link, repair
from skillshelf.actions.looking import find_skill
from skillshelf.cli.options import Call, with_session
from skillshelf.cli.plans import command_consent, conclude, dry_run_option

_skills_argument = click.argument("skills", nargs=-1, required=True, metavar="SKILL...")


@click.command("describe")
@click.argument("skill")
@click.argument("text")
@dry_run_option
@with_session
def describe_command(session: Call, skill: str, text: str, dry_run: bool) -> None:
    """Set a skill's description.

    Every other byte of its file stays as it is. Put -- before a TEXT that starts with a dash.
    """
    key = find_skill(session, skill).key
    conclude(session, describe(session, key, text, consent=command_consent(session, dry_run)))


@click.command("repair")
@_skills_argument
@dry_run_option
@with_session
def repair_command(session: Call, skills: Sequence[str], dry_run: bool) -> None:
    """Mend what an agent misreads or rejects, as one change."""
    keys = [find_skill(session, name).key for name in skills]
    conclude(session, repair(session, keys, command_consent(session, dry_run)))


@click.command("link")
@_skills_argument
@dry_run_option
@with_session
def link_command(session: Call, skills: Sequence[str], dry_run: bool) -> None:
    """Make skills reach the chosen agent, by a link."""
    keys = [find_skill(session, name).key for name in skills]
    conclude(session, link(session, keys, command_consent(session, dry_run)))
