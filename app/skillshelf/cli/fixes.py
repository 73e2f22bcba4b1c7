"""Prints the fixes for one skill, each with the command that makes it."""

import shlex
import subprocess
import sys
from collections.abc import Sequence
from typing import Any

import click

from skillshelf.cli.output import say
from skillshelf.plans.fixes import Fix

_PLACE_OPTIONS = {
    "home": "--home",
    "project": "--project",
    "agent": "--agent",
    "model": "--model",
    "window": "--window",
}


def command_line(words: Sequence[str]) -> str | None:
    """Returns a skillshelf command, quoted for this system's shell, or None if there are no words.

    It repeats the options that were given, so that it acts on the catalog that was diagnosed.
    """
    if not words:
        return None
    given = click.get_current_context().params
    command = ["skillshelf", *words]
    for parameter, option in _PLACE_OPTIONS.items():
        if given[parameter] and option not in words:
            command += [option, str(given[parameter])]
    for folder in given["added"]:
        command += ["--add-dir", folder]
    if sys.platform == "win32":
        return subprocess.list2cmdline(command)  # cmd.exe has no single quotes
    return shlex.join(command)


def say_fix(lead: str, fix: Fix) -> None:
    say(f"{lead}{fix.action} {fix.price}")
    say_command(command_line(fix.command))


def say_command(command: str | None) -> None:
    """Prints the command, if there is one, indented under the text of its fix."""
    if command:
        say(f"       {command}")


def fix_json(fix: Fix) -> dict[str, Any]:
    return {
        "kind": fix.kind,
        "action": fix.action,
        "price": fix.price,
        "steps": fix.steps,
        "limit": fix.limit,
        "command": command_line(fix.command),
    }
