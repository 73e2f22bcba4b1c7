"""Holds the commands that save, compare and apply profiles."""

from typing import Any, BinaryIO

import click

from skillshelf.actions.profiles import (
    Filed,
    apply_profile,
    delete_profile,
    find_profile,
    import_profile,
    save_profile,
    saved_profiles,
)
from skillshelf.cli.groups import CommandGroup
from skillshelf.cli.options import Call, with_session
from skillshelf.cli.output import say, say_json, say_table, say_verbatim, warn
from skillshelf.cli.plans import command_consent, conclude, dry_run_option
from skillshelf.plans.profiles import Difference, compare
from skillshelf.store.profile_file import profile_file
from skillshelf.store.profiles import Summary


@click.group("profile", cls=CommandGroup)
def profile_command() -> None:
    """Save, compare and apply named sets of switches."""


@profile_command.command()
@click.argument("name")
@with_session
def save(session: Call, name: str) -> None:
    """Save the current states, without the budget.

    A profile that had the name is kept as an earlier version.
    """
    _report(session, save_profile(session, name))


@profile_command.command("list")
@with_session
def list_(session: Call) -> None:
    """List the saved profiles."""
    listing = saved_profiles(session)
    for path, cause in listing.problems:
        warn(f"{path}: {cause}")
    summaries = [summary for _, summary in listing.current]
    if session.as_json:
        say_json({"profiles": [_summary_json(summary) for summary in summaries]})
    elif summaries:
        rows = [(summary.name, summary.on, summary.off, summary.mixed) for summary in summaries]
        say_table([("Profile", "On", "Off", "In between"), *rows])
    else:
        say("No profiles yet. `skillshelf profile save NAME` saves the current states.")


def _summary_json(summary: Summary) -> dict[str, Any]:
    return {"name": summary.name, "on": summary.on, "off": summary.off, "mixed": summary.mixed}


@profile_command.command("compare")
@click.argument("name")
@click.argument("other", required=False)
@with_session
def compare_(session: Call, name: str, other: str | None) -> None:
    """Compare a profile with another, or with the current states."""
    first = find_profile(session, name)
    second = find_profile(session, other or None)
    differences = compare(first, second)
    if session.as_json:
        say_json({"differences": [_difference_json(difference) for difference in differences]})
    elif differences:
        rows = [_difference_row(difference) for difference in differences]
        say_table([("Skill", "Source", "Agent", first.name, second.name), *rows])
    else:
        say("They are the same.")


def _difference_json(difference: Difference) -> dict[str, Any]:
    return difference.key._asdict() | {"first": difference.first, "second": difference.second}


def _difference_row(difference: Difference) -> list[str]:
    key = difference.key
    label = f"{key.label} (in its project)" if key.here else key.label
    return [label, key.source, key.agent, difference.first or "missing", difference.second or "missing"]


@profile_command.command()
@click.argument("name")
@click.option("--here", is_flag=True, help="Only for this project, where the agent allows it.")
@dry_run_option
@with_session
def apply(session: Call, name: str, here: bool, dry_run: bool) -> None:
    """Switch to a profile, as one change that can be undone."""
    profile = find_profile(session, name)
    outcome = apply_profile(session, profile, here, command_consent(session, dry_run))
    conclude(session, outcome)


@profile_command.command()
@click.argument("name")
@with_session
def export(session: Call, name: str) -> None:
    """Print a profile's file."""
    say_verbatim(profile_file(find_profile(session, name)))


@profile_command.command("import")
@click.argument("file", type=click.File("rb"))
@click.option("--name", help="Default: the name in the file.")
@with_session
def import_(session: Call, file: BinaryIO, name: str | None) -> None:
    """Save a profile from a file, or from standard input with -. It switches nothing."""
    _report(session, import_profile(session, file, name))


@profile_command.command()
@click.argument("name")
@with_session
def delete(session: Call, name: str) -> None:
    """Take a profile off the list. Its file is kept, and `import` brings it back."""
    _report(session, delete_profile(session, name))


def _report(session: Call, filed: Filed) -> None:
    if session.as_json:
        kept = str(filed.kept) if filed.kept else None
        say_json({"name": filed.name, "kept": kept})
    else:
        say(filed.sentence)
