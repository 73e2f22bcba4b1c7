"""The command line. Each module in `commands` is one command, imported only when it is run."""

import importlib
import io
import pkgutil
import sys
from typing import Any

import click

from skillshelf.cli import commands
from skillshelf.cli.group import CommandGroup
from skillshelf.cli.output import warn
from skillshelf.model.errors import RefusalError

_CHANGING = ("disable", "enable", "fit", "profile", "history", "undo", "reapply")
_EPILOG = """\b
Examples:
  skillshelf                 Open the dashboard
  skillshelf why pdf         Why does this skill not fire?
  skillshelf disable pdf     Switch it off; `skillshelf undo` takes that back
  skillshelf fit --keep pdf  Plan how to get it described

Every command takes --agent, --model, --project, --home and --json. `skillshelf COMMAND --help` lists the rest.
"""


class _Commands(CommandGroup):
    default = "serve"

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [module.name.rstrip("_") for module in pkgutil.iter_modules(commands.__path__)]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        for module in pkgutil.iter_modules(commands.__path__):
            if module.name.rstrip("_") == cmd_name:
                command: click.Command = importlib.import_module(f"{commands.__name__}.{module.name}").command
                return command
        if ctx.resilient_parsing:  # a shell is completing the line
            return None
        raise click.NoSuchCommand(cmd_name, possibilities=self.list_commands(ctx), ctx=ctx)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        looking = sorted(set(self.list_commands(ctx)) - set(_CHANGING), key=lambda name: (name != self.default, name))
        for title, names in (("Commands that look", looking), ("Commands for changes", _CHANGING)):
            found = ((name, self.get_command(ctx, name)) for name in names)
            with formatter.section(title):
                formatter.write_dl([(f"{name:10}", c.get_short_help_str(formatter.width)) for name, c in found if c])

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
