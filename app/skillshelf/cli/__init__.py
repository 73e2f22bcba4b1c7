"""The command line. `_LOOKING` and `_CHANGING` list every command."""

import importlib
import io
import sys
from typing import Any

import click

from skillshelf.cli.options import CommandGroup
from skillshelf.cli.output import warn
from skillshelf.model.errors import RefusalError

# The module of each command, in the order of the help. It defines the command as NAME_command, and is imported only
# when that command runs.
_LOOKING = {
    "serve": "serve",
    "budget": "budget",
    "catalog": "catalog",
    "check": "check",
    "export": "skills",
    "list": "skills",
    "projects": "budget",
    "selfcheck": "usage",
    "status": "hooks",
    "trial": "trials",
    "try": "matching",
    "usage": "usage",
    "why": "why",
}
_CHANGING = {
    "router": "hooks",
    "alerts": "hooks",
    "pin": "pins",
    "unpin": "pins",
    "disable": "switching",
    "enable": "switching",
    "describe": "edit_commands",
    "repair": "edit_commands",
    "link": "edit_commands",
    "fit": "fit",
    "duplicates": "duplicates",
    "review": "review",
    "profile": "profile",
    "history": "switching",
    "undo": "switching",
    "reapply": "switching",
}
_MODULES = _LOOKING | _CHANGING
_SECTIONS = {"Commands that look": _LOOKING, "Commands for changes": _CHANGING}
_EPILOG = """\b
Examples:
  skillshelf              Open the dashboard
  skillshelf why pdf      Why does this skill not fire?
  skillshelf router on    Keep every skill, and the right one reaches the model
  skillshelf disable pdf  Switch it off; `skillshelf undo` takes that back

Every command takes --agent, --model, --project, --home and --json. `skillshelf COMMAND --help` lists the rest.
"""


def _command(name: str) -> click.Command:
    module = importlib.import_module(f"skillshelf.cli.{_MODULES[name]}")
    command: click.Command = getattr(module, f"{name}_command")
    return command


class _Commands(CommandGroup):
    default = "serve"

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in _MODULES:
            return _command(cmd_name)
        if ctx.resilient_parsing:  # a shell is completing the line
            return None
        raise click.NoSuchCommand(cmd_name, possibilities=self.list_commands(ctx), ctx=ctx)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, names in _SECTIONS.items():
            rows = [(f"{name:10}", _command(name).get_short_help_str(formatter.width)) for name in names]
            with formatter.section(title):
                formatter.write_dl(rows)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except RefusalError as refusal:
            warn(str(refusal))
        except BrokenPipeError:
            raise  # click ends quietly
        except OSError as error:  # such as output to a full disk
            warn(f"Could not finish: {error}.")
        raise click.exceptions.Exit(1)


@click.group(cls=_Commands, epilog=_EPILOG, context_settings={"help_option_names": ["--help", "-h"]})
@click.version_option(package_name="skillshelf")
def skillshelf() -> None:
    """See your agent's skill catalog as the model gets it, and make it fit.

    With no command, it opens the dashboard.
    """


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    skillshelf(prog_name="skillshelf")
