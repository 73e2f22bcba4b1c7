from typing import BinaryIO

import click

from skillshelf.analysis.view import View
from skillshelf.cli.group import Group
from skillshelf.cli.options import Session, with_session
from skillshelf.cli.output import say, say_json, say_table, warn
from skillshelf.cli.plans import dry_run_option, run_plan
from skillshelf.index.profiles import Profiles, deleted_sentence, saved_sentence
from skillshelf.plans.profiles import capture, compare, plan_profile
from skillshelf.skills.plan import Plan
from skillshelf.skills.profile import SIZE_LIMIT, Profile, parse_profile, profile_file, profile_name


@click.group("profile", cls=Group)
def command() -> None:
    """Save, compare and apply named sets of switches."""


@command.command()
@click.argument("name")
@with_session
def save(session: Session, name: str) -> None:
    """Save the current states. A profile that had the name is kept as an earlier version."""
    _store(session, capture(session.view.inventory, profile_name(name)))


@command.command("list")
@with_session
def list_(session: Session) -> None:
    """List the saved profiles."""
    listing = Profiles(session.shelf.folder).listing(session.shelf.snapshot)
    for path, cause in listing.problems:
        warn(f"{path}: {cause}")
    rows = [(s.name, s.on, s.off, s.mixed) for _, s in listing.current]
    if session.as_json:
        say_json({"profiles": [dict(zip(("name", "on", "off", "mixed"), row, strict=True)) for row in rows]})
    elif rows:
        say_table([("Profile", "On", "Off", "Softer or mixed"), *rows])
    else:
        say("No profiles yet. `skillshelf profile save NAME` saves the current states.")


@command.command("compare")
@click.argument("name")
@click.argument("other", required=False)
@with_session
def compare_(session: Session, name: str, other: str | None) -> None:
    """Compare a profile with another, or with the current states."""
    profiles = Profiles(session.shelf.folder)
    first, second = profiles.named(name), profiles.named(other) if other else capture(session.view.inventory)
    differences = compare(first, second)
    if session.as_json:
        say_json({"differences": [d.key._asdict() | {"first": d.first, "second": d.second} for d in differences]})
    elif differences:
        rows = [(k.label, k.source, k.agent, one or "missing", two or "missing") for k, one, two in differences]
        say_table([("Skill", "Source", "Agent", first.name, second.name), *rows])
    else:
        say("They are the same.")


@command.command()
@click.argument("name")
@click.option("--here", is_flag=True, help="Only for this project, where the agent allows it.")
@dry_run_option
@with_session
def apply(session: Session, name: str, here: bool, dry_run: bool) -> None:
    """Switch to a profile, as one change that can be undone."""
    profile = Profiles(session.shelf.folder).named(name)

    def make_plan(view: View) -> Plan:
        return plan_profile(view.inventory, profile, here)

    # A plan with nothing to do still has its notes and reasons to print.
    run_plan(session, make_plan, dry_run or make_plan(session.view).is_empty)


@command.command()
@click.argument("name")
@with_session
def export(session: Session, name: str) -> None:
    """Print a profile's file."""
    click.echo(profile_file(Profiles(session.shelf.folder).named(name)), nl=False)


@command.command("import")
@click.argument("file", type=click.File("rb"))
@click.option("--name", help="Default: the name in the file.")
@with_session
def import_(session: Session, file: BinaryIO, name: str | None) -> None:
    """Save a profile from a file, or from standard input with -. It switches nothing."""
    profile = parse_profile(file.read(SIZE_LIMIT + 1))
    _store(session, profile._replace(name=profile_name(name or profile.name)))


@command.command()
@click.argument("name")
@with_session
def delete(session: Session, name: str) -> None:
    """Take a profile off the list. Its file is kept, and `import` brings it back."""
    kept = Profiles(session.shelf.folder).delete(name)
    _report(session, name, str(kept), deleted_sentence(name, kept))


def _store(session: Session, profile: Profile) -> None:
    kept = Profiles(session.shelf.folder).save(profile)
    _report(session, profile.name, str(kept) if kept else None, saved_sentence(profile, kept))


def _report(session: Session, name: str, kept: str | None, sentence: str) -> None:
    if session.as_json:
        say_json({"name": name, "kept": kept})
    else:
        say(sentence)
