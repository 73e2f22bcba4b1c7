"""Holds the options that every command takes, before or after its name."""

import functools
from collections.abc import Callable
from contextlib import closing
from typing import Any

import click

from skillshelf.actions.changing import recover_and_upgrade
from skillshelf.actions.session import Session, Shelf
from skillshelf.agents import known_agents
from skillshelf.cli.output import warn
from skillshelf.model.choices import Choice, parse_window
from skillshelf.model.errors import RefusalError
from skillshelf.model.wording import some

_WAYS_OUT = "`skillshelf reapply` switches them again; with --keep-on it leaves them."
_FOLDER = click.Path(exists=True, file_okay=False)
_OPTIONS_WITH_VALUE = ("--home", "--project", "--add-dir", "--agent", "--model", "--window", "--port", "--bind")
_OPTIONS_OF_THE_GROUP = ("--help", "-h", "--version")


class Call(Session):
    """A call is the session of one run of a command."""

    as_json = False
    warns_of_what_came_back = True

    def warn_of_problems(self) -> None:
        for path, cause in self.view.setup.problems:
            warn(f"{self.shelf.workspace.shorten(path)}: {cause}")

    def warn_of_what_came_back(self) -> None:
        """Warns of the skills that the user switched, and that something else has switched back."""
        if not self.warns_of_what_came_back or not self.history.changes:
            return
        from skillshelf.actions.switching import came_back  # slow to import

        names = came_back(self)
        if names:
            warn(f"Back since you switched them: {some(names)}. {_WAYS_OUT}")


def _window(_context: click.Context, _parameter: click.Parameter, typed: str | None) -> int | None:
    """Returns the tokens that --window stands for."""
    if not typed:
        return None
    try:
        return parse_window(typed)
    except RefusalError as refusal:
        raise click.BadParameter(str(refusal)) from refusal


def with_session(function: Callable[..., None]) -> Callable[..., None]:
    """Adds the common options, and passes the command a `Call` as its first argument."""

    @click.option("--home", type=_FOLDER, help="Use this home, and ignore the environment's and system's folders.")
    @click.option("--project", type=_FOLDER, help="Where the agent starts. Default: the working directory.")
    @click.option("--add-dir", "added", type=_FOLDER, multiple=True, help="An extra folder given to the agent.")
    @click.option(
        "--agent", type=click.Choice(list(known_agents())), help="Default: show the first one present, switch all."
    )
    @click.option("--model", metavar="ID", help="Default: the model that the agent would use.")
    @click.option("--window", callback=_window, metavar="TOKENS", help="A context window, such as 200k or 1M.")
    @click.option("--json", "as_json", is_flag=True, help="Print JSON.")
    @functools.wraps(function)
    def command(**options: Any) -> None:
        choice = Choice(options.pop("agent"), options.pop("model"), options.pop("window"))
        shelf = Shelf.open(options.pop("home"), options.pop("project"), options.pop("added"))
        with closing(shelf):
            call = Call(shelf, shelf.view(choice))
            call.as_json = options.pop("as_json")
            notices = [shelf.database.notice, *recover_and_upgrade(call)]
            for notice in filter(None, notices):
                warn(notice)
            try:
                function(call, **options)
            finally:
                call.warn_of_what_came_back()

    return command


class CommandGroup(click.Group):
    """Lets its commands take their options before their name too."""

    default: str | None = None  # the command to run when none is named

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        return super().parse_args(ctx, self._with_command_first(args))

    def _with_command_first(self, args: list[str]) -> list[str]:
        """Returns the arguments as click wants them: the command's name, and then all the others."""
        index = _index_of_command(args)
        if index is not None:
            others = args[:index] + args[index + 1 :]
            return [args[index], *others]
        for_the_group = [arg for arg in args if arg in _OPTIONS_OF_THE_GROUP]
        if for_the_group or not self.default:
            return for_the_group
        return [self.default, *args]


def _index_of_command(args: list[str]) -> int | None:
    """Returns the index of the first word that is neither an option nor an option's value."""
    index = 0
    while index < len(args):
        if not args[index].startswith("-"):
            return index
        index += 2 if args[index] in _OPTIONS_WITH_VALUE else 1
    return None
