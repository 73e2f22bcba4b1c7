"""The options that every command takes."""

import functools
from collections.abc import Callable
from contextlib import closing
from typing import TYPE_CHECKING, Any, NamedTuple

import click

from skillshelf.agents import known_agents
from skillshelf.analysis.view import Choice, View, parse_window
from skillshelf.cli.output import warn
from skillshelf.skills.errors import RefusalError

if TYPE_CHECKING:
    from skillshelf.shelf import Shelf

_FOLDER = click.Path(exists=True, file_okay=False)


class Session(NamedTuple):
    shelf: "Shelf"
    view: View
    as_json: bool

    def warn_of_problems(self) -> None:
        for path, cause in self.view.loadout.problems:
            warn(f"{self.shelf.workspace.shorten(path)}: {cause}")


def _window(_context: click.Context, _parameter: click.Parameter, typed: str | None) -> int | None:
    try:
        return parse_window(typed) if typed else None
    except RefusalError as refusal:
        raise click.BadParameter(str(refusal)) from refusal


def with_session(function: Callable[..., None]) -> Callable[..., None]:
    """Adds the common options, and passes the command a `Session` as its first argument."""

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
        # The database layer is slow to import, and --help does not need it.
        from skillshelf.shelf import Shelf
        from skillshelf.switchboard import recover_interrupted

        choice = Choice(options.pop("agent"), options.pop("model"), options.pop("window"))
        with closing(Shelf.open(options.pop("home"), options.pop("project"), options.pop("added"))) as shelf:
            try:
                news = recover_interrupted(shelf)
            except RefusalError as refusal:
                news = str(refusal)  # looking is still safe, and a change will refuse for itself
            for notice in filter(None, (shelf.database.notice, news)):
                warn(notice)
            function(Session(shelf, shelf.view(choice), options.pop("as_json")), **options)

    return command
