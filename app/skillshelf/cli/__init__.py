"""Holds the command line. `_SECTIONS` lists every command."""

import gc
import importlib
import io
import os
import sys
from typing import TYPE_CHECKING, Any

import click

from skillshelf.cli.groups import CommandGroup
from skillshelf.cli.output import warn
from skillshelf.cli.progress import progress_line
from skillshelf.cli.summaries import summary_of
from skillshelf.model.errors import RefusalError

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem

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
_SPENDING = {"trial": "trials"}
_MODULES = _LOOKING | _CHANGING | _SPENDING
_SECTIONS = {
    "Commands that look": _LOOKING,
    "Commands for changes": _CHANGING,
    "Commands that run your agent, and spend tokens": _SPENDING,
}
_WITH_OWN_PROGRESS = ("trial",)
_LONG_RUNNING = ("serve", "trial")
_COMPLETION_VARIABLE = "_SKILLSHELF_COMPLETE"  # a shell sets it to ask for completions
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


def _completing_command(name: str) -> click.Command | None:
    """Returns the command, ready to complete the names of skills, or None if there is none of that name."""
    from skillshelf.cli.completion import with_skill_names

    if name not in _MODULES:
        return None
    return with_skill_names(_command(name))


class _Commands(CommandGroup):
    default = "serve"

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if ctx.resilient_parsing:  # a shell is completing the line
            return _completing_command(cmd_name)
        if cmd_name not in _MODULES:
            raise click.NoSuchCommand(cmd_name, possibilities=self.list_commands(ctx), ctx=ctx)
        return _command(cmd_name)

    def shell_complete(self, ctx: click.Context, incomplete: str) -> list["CompletionItem"]:
        """Returns the commands and options that start so. click's own way would import each of those commands."""
        from click.shell_completion import CompletionItem

        names = [name for name in self.list_commands(ctx) if name.startswith(incomplete)]
        commands = [CompletionItem(name, help=summary_of(_MODULES[name], name)) for name in names]
        options = click.Command.shell_complete(self, ctx, incomplete)
        return commands + options

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, names in _SECTIONS.items():
            rows = [(f"{name:10}", summary_of(_MODULES[name], name)) for name in names]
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
        finally:
            progress_line.stop()
        raise click.exceptions.Exit(1)


@click.group(cls=_Commands, epilog=_EPILOG, context_settings={"help_option_names": ["--help", "-h"]})
@click.version_option(package_name="skillshelf")
@click.pass_context
def skillshelf(ctx: click.Context) -> None:
    """See your agent's skill catalog as the model gets it, and make it fit.

    With no command, it opens the dashboard.
    """
    if ctx.invoked_subcommand in _LONG_RUNNING:
        gc.set_threshold(100_000, 20, 20)  # their garbage would pile up at the pace that suits a short command
    if ctx.invoked_subcommand not in _WITH_OWN_PROGRESS:
        progress_line.start()


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    if _COMPLETION_VARIABLE in os.environ:
        from skillshelf.cli.completion import keep_colons_in_bash

        keep_colons_in_bash()
    skillshelf(prog_name="skillshelf", complete_var=_COMPLETION_VARIABLE)
