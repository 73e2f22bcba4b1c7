"""What `disable` and `enable` share."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import click

from skillshelf.actions.changing import Consent
from skillshelf.actions.switching import find_keys, switch
from skillshelf.cli.options import Call
from skillshelf.cli.plans import conclude, dry_run_option
from skillshelf.model.plan import Target

F = TypeVar("F", bound=Callable[..., Any])


def selection_options(command: F) -> F:
    for option in (
        dry_run_option,
        click.option("--here", is_flag=True, help="Only for this project."),
        click.option("--source", "sources", multiple=True, metavar="NAME", help="Every skill of a source in `list`."),
        click.option("--plugin", "plugin_names", multiple=True, metavar="NAME[@MARKET]", help="A whole plugin."),
        click.argument("skills", nargs=-1, metavar="[SKILL]..."),
    ):
        command = option(command)
    return command


def run_switch(
    session: Call,
    target: Target,
    skills: Sequence[str],
    plugin_names: Sequence[str],
    sources: Sequence[str],
    here: bool,
    dry_run: bool,
) -> None:
    if not (skills or plugin_names or sources):
        raise click.UsageError("Name a skill, a --plugin or a --source.")
    if not all((*skills, *plugin_names, *sources)):  # as from a shell variable that is not set
        raise click.UsageError("A name is empty.")
    keys = find_keys(session, target, skills, plugin_names, sources)
    conclude(session, switch(session, keys, target, session.view.choice.agent, here, Consent(dry_run)))
