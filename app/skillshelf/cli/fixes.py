"""Prints the fixes for one skill, each with the command that makes it."""

import shlex
import subprocess
import sys
from collections.abc import Sequence
from typing import Any

import click

from skillshelf.cli.output import say
from skillshelf.plans.fit.fixes import Fix

_PLACE_OPTIONS = {
    "home": "--home",
    "project": "--project",
    "agent": "--agent",
    "model": "--model",
    "window": "--window",
}


def command_line(words: Sequence[str]) -> str | None:
    """With the options that were given, so that it acts on the catalog that was diagnosed."""
    if not words:
        return None
    given = click.get_current_context().params
    named = {option: given[key] for key, option in _PLACE_OPTIONS.items() if given[key] and option not in words}
    options = [word for option, value in named.items() for word in (option, str(value))]
    added = [word for folder in given["added"] for word in ("--add-dir", folder)]
    quote = subprocess.list2cmdline if sys.platform == "win32" else shlex.join  # cmd.exe has no single quotes
    return quote(["skillshelf", *words, *options, *added])


def say_fix(lead: str, fix: Fix) -> None:
    say(f"{lead}{fix.action} {fix.price}")
    if command := command_line(fix.command):
        say(f"{'':7}{command}")


def fix_json(fix: Fix) -> dict[str, Any]:
    words = {"kind": fix.kind, "action": fix.action, "price": fix.price}
    return words | {"steps": fix.steps, "limit": fix.limit, "command": command_line(fix.command)}
