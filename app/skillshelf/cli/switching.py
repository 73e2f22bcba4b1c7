"""The commands that switch skills, and take that back."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import click

from skillshelf.actions.changing import Consent
from skillshelf.actions.packs import pack_keys
from skillshelf.actions.switching import came_back, find_keys, keep_on, reapply, switch, undo
from skillshelf.cli.options import Call, with_session
from skillshelf.cli.output import say, say_json, say_table, warn
from skillshelf.cli.plans import conclude, dry_run_option, steps_json
from skillshelf.model.plan import Target
from skillshelf.plans.history import moment, status

F = TypeVar("F", bound=Callable[..., Any])
_STATES = {"off": Target.OFF, "name-only": Target.NAME_ONLY, "manual-only": Target.MANUAL_ONLY}


def selection_options(command: F) -> F:
    for option in (
        dry_run_option,
        click.option("--here", is_flag=True, help="Only for this project."),
        click.option("--source", "sources", multiple=True, metavar="NAME", help="Every skill of a source in `list`."),
        click.option("--pack", "packs", multiple=True, metavar="NAME", help="A whole pack in `list --by-pack`."),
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
    packs: Sequence[str],
    here: bool,
    dry_run: bool,
) -> None:
    if not (skills or plugin_names or sources or packs):
        raise click.UsageError("Name a skill, a --plugin, a --pack or a --source.")
    if not all((*skills, *plugin_names, *sources, *packs)):  # as from a shell variable that is not set
        raise click.UsageError("A name is empty.")
    keys = find_keys(session, target, skills, plugin_names, sources)
    keys += pack_keys(session, packs, session.view.choice.agent)
    conclude(session, switch(session, keys, target, session.view.choice.agent, here, Consent(dry_run)))


@click.command("disable")
@selection_options
@click.option("--to", type=click.Choice(list(_STATES)), default="off", help="A softer state, where the agent has it.")
@with_session
def disable_command(session: Call, to: str, **selection: Any) -> None:
    """Switch skills off, by name or path.

    Off is for every agent; with --agent, only for that one.
    """
    run_switch(session, _STATES[to], **selection)


@click.command("enable")
@selection_options
@with_session
def enable_command(session: Call, **selection: Any) -> None:
    """Switch skills on, by name or path.

    One that is off returns to the state it had before; one that is name only or manual only comes fully on.
    With --agent, only for that agent.
    """
    run_switch(session, Target.BACK_ON, **selection)


@click.command("undo")
@click.argument("number", type=int, required=False)
@dry_run_option
@with_session
def undo_command(session: Call, number: int | None, dry_run: bool) -> None:
    """Take back a change.

    That is the latest one that stands, or the one with this NUMBER in `history`.
    """
    conclude(session, undo(session, number, Consent(dry_run)))


@click.command("reapply")
@click.option("--keep-on", "leave", is_flag=True, help="Leave them as they are, and say no more of it.")
@dry_run_option
@with_session
def reapply_command(session: Call, leave: bool, dry_run: bool) -> None:
    """Repeat the switches and edits that an update undid."""
    conclude(session, (keep_on if leave else reapply)(session, Consent(dry_run)))


@click.command("history")
@with_session
def history_command(session: Call) -> None:
    """List every change, the latest first."""
    past = session.history
    for path, cause in past.problems:
        warn(f"{session.shelf.workspace.shorten(path)}: {cause}")
    changes = past.changes[::-1]
    if session.as_json:
        listed = [
            {"number": c.number, "time": c.time, "undone_by": past.undone_by.get(c.number), "failure": c.failure}
            | steps_json(c)
            for c in changes
        ]
        say_json({"changes": listed, "came_back": came_back(session)})
        return
    if changes:
        rows = ((c.number, moment(c), c.title, c.failure or status(past, c)) for c in changes)
        say_table([("Change", "When", "What", "Status"), *rows])
    else:
        say("Nothing has been changed yet.")
