"""The command line. Each module in `commands` is one command, imported only when it is run."""

import importlib
import io
import pkgutil
import sys
from typing import Any

import click

from skillshelf.cli import commands
from skillshelf.cli.output import printable
from skillshelf.skills.errors import RefusalError

_OWN_OPTIONS = ("--help", "-h", "--version")


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [module.name.rstrip("_") for module in pkgutil.iter_modules(commands.__path__)]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        for module in pkgutil.iter_modules(commands.__path__):
            if module.name.rstrip("_") == cmd_name:
                command: click.Command = importlib.import_module(f"{commands.__name__}.{module.name}").command
                return command
        return None

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """With no command, serve. Options may also stand before the command."""
        if not args or (args[0].startswith("-") and args[0] not in _OWN_OPTIONS):
            names = self.list_commands(ctx)
            places = (n for n, arg in enumerate(args) if arg in names and args[n - 1] not in _VALUE_OPTIONS)
            place = next(places, None)
            args = ["serve", *args] if place is None else [args[place], *args[:place], *args[place + 1 :]]
        return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except RefusalError as refusal:
            click.echo(printable(str(refusal)), err=True)
            ctx.exit(1)


_VALUE_OPTIONS = ("--home", "--project", "--add-dir", "--agent", "--model", "--window")


@click.group(cls=_Commands, context_settings={"help_option_names": ["--help", "-h"]})
@click.version_option(package_name="skillshelf")
def skillshelf() -> None:
    """See your agent's skill catalog as the model gets it. With no command, open the dashboard."""


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    skillshelf(prog_name="skillshelf")
