"""The commands that switch skills, and take that back."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import click

from skillshelf.actions.packs import pack_keys
from skillshelf.actions.switching import came_back, find_keys, keep_on, only_here, reapply, switch, undo
from skillshelf.cli.options import Call, with_session
from skillshelf.cli.output import say, say_json, say_table, warn
from skillshelf.cli.plans import command_consent, conclude, dry_run_option, steps_json
from skillshelf.model.plan import Change, Target
from skillshelf.plans.history import History, moment, status

F = TypeVar("F", bound=Callable[..., Any])
_STATES = {"off": Target.OFF, "name-only": Target.NAME_ONLY, "manual-only": Target.MANUAL_ONLY}


def selection_options(command: F) -> F:
    """Adds the options that `disable` and `enable` share, which `run_switch` takes."""
    options = (
        dry_run_option,
        click.option("--here", is_flag=True, help="Only for this project."),
        click.option("--source", "sources", multiple=True, metavar="NAME", help="Every skill of a source in `list`."),
        click.option("--pack", "packs", multiple=True, metavar="NAME", help="A whole pack in `list --by-pack`."),
        click.option("--plugin", "plugin_names", multiple=True, metavar="NAME[@MARKET]", help="A whole plugin."),
        click.argument("skills", nargs=-1, metavar="[SKILL]..."),
    )
    for option in options:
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
    nowhere_else: bool = False,
) -> None:
    """Switches all that the names select, as one change, and prints the outcome."""
    names = [*skills, *plugin_names, *sources, *packs]
    if not names:
        raise click.UsageError("Name a skill, a --plugin, a --pack or a --source.")
    if "" in names:  # as from a shell variable that is not set
        raise click.UsageError("A name is empty.")
    agent = session.view.choice.agent
    keys = find_keys(session, target, skills, plugin_names, sources)
    keys += pack_keys(session, packs, agent)
    consent = command_consent(session, dry_run)
    if nowhere_else:
        conclude(session, only_here(session, keys, agent, consent))
    else:
        conclude(session, switch(session, keys, target, agent, here, consent))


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
@click.option("--only-here", "nowhere_else", is_flag=True, help="On in this project, and off in all others.")
@with_session
def enable_command(session: Call, **selection: Any) -> None:
    """Switch skills on, by name or path.

    One that is off returns to the state it had before; one that is name only or manual only comes fully on.
    With --agent, only for that agent.
    """
    if selection["here"] and selection["nowhere_else"]:
        raise click.UsageError("--here leaves other projects as they are, and --only-here does not. Choose one.")
    run_switch(session, Target.BACK_ON, **selection)


@click.command("undo")
@click.argument("number", type=int, required=False)
@dry_run_option
@with_session
def undo_command(session: Call, number: int | None, dry_run: bool) -> None:
    """Take back a change.

    That is the latest one that stands, or the one with this NUMBER in `history`.
    """
    conclude(session, undo(session, number, command_consent(session, dry_run)))


@click.command("reapply")
@click.option("--keep-on", "leave", is_flag=True, help="Leave them as they are, and say no more of it.")
@dry_run_option
@with_session
def reapply_command(session: Call, leave: bool, dry_run: bool) -> None:
    """Repeat the switches and edits that an update undid."""
    action = keep_on if leave else reapply
    conclude(session, action(session, command_consent(session, dry_run)))


@click.command("history")
@with_session
def history_command(session: Call) -> None:
    """List every change, the latest first."""
    history = session.history
    for path, cause in history.problems:
        warn(f"{session.shelf.workspace.shorten(path)}: {cause}")
    changes = list(reversed(history.changes))
    if session.as_json:
        listed = [_change_json(history, change) for change in changes]
        say_json({"changes": listed, "came_back": came_back(session)})
    elif changes:
        rows = [_change_row(history, change) for change in changes]
        say_table([("Change", "When", "What", "Status"), *rows])
    else:
        say("Nothing has been changed yet.")


def _change_json(history: History, change: Change) -> dict[str, Any]:
    return {
        "number": change.number,
        "time": change.time,
        "undone_by": history.undone_by.get(change.number),
        "failure": change.failure,
        **steps_json(change),
    }


def _change_row(history: History, change: Change) -> Sequence[object]:
    return change.number, moment(change), change.title, change.failure or status(history, change)
