"""Holds the options that every command takes, before or after its name."""

import functools
from collections.abc import Callable
from contextlib import closing
from typing import Any

import click

from skillshelf.actions.leftovers import mend_leftovers
from skillshelf.actions.session import Session, Shelf
from skillshelf.agents import known_agents
from skillshelf.cli.output import warn
from skillshelf.cli.progress import WORKING, progress_line
from skillshelf.model.choices import Choice, parse_window
from skillshelf.model.errors import RefusalError
from skillshelf.model.wording import some
from skillshelf.store.records import Records

_WAYS_OUT = "`skillshelf reapply` switches them again; with --keep-on it leaves them."
_FOLDER = click.Path(exists=True, file_okay=False)


class Call(Session):
    """A call is the session of one run of a command."""

    as_json = False
    warns_of_what_came_back = True

    def read_logs(self) -> None:
        with progress_line.saying(self._logs_progress):
            super().read_logs()

    def _logs_progress(self) -> str:
        progress = self.shelf.logbook.progress
        return f"Reading logs, {progress.percent}%" if progress else WORKING

    def warn_of_problems(self) -> None:
        for path, cause in self.view.setup.problems:
            warn(f"{self.shelf.workspace.shorten(path)}: {cause}")

    def warn_of_what_came_back(self) -> None:
        """Warns of the skills that the user switched, and that something else has switched back."""
        if not self.warns_of_what_came_back or not Records(self.shelf.folder).any_exist():
            return
        from skillshelf.plans.came_back import names_that_came_back  # slow to import

        names = names_that_came_back(self.view.inventory, self.history)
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
            notices = [shelf.database.notice, *mend_leftovers(call)]
            for notice in filter(None, notices):
                warn(notice)
            try:
                function(call, **options)
            finally:
                call.warn_of_what_came_back()

    return command
