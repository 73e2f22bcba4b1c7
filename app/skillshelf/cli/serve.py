"""Holds the command that starts the dashboard."""

import functools
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

from skillshelf.cli.options import Call, with_session
from skillshelf.cli.output import say
from skillshelf.model.choices import Choice

if TYPE_CHECKING:
    from skillshelf.actions.session import Shelf


def _or_demo(real: Callable[..., None]) -> Callable[..., None]:
    """Adds --demo to a command. It stands outside `with_session`, which would open the user's home and data folder."""

    @click.option("--demo", is_flag=True, help="Show a throwaway home of made-up skills, on a free port.")
    @functools.wraps(real)
    def command(demo: bool, **options: Any) -> None:
        if demo:
            _serve_demo(options)
        else:
            real(**options)

    return command


def _serve_demo(options: dict[str, Any]) -> None:
    if options["home"] or options["project"] or options["added"]:
        raise click.UsageError("--demo has its own folders, so it takes no --home, --project or --add-dir.")
    from skillshelf.demo.lifetime import demo_shelf  # slow to import

    choice = Choice(options["agent"], options["model"], options["window"])
    port = options["port"] or 0  # any free one
    with demo_shelf() as shelf:
        _serve(shelf, choice, port, options["bind"], options["no_browser"])


@click.command("serve")
@click.option("--port", type=click.IntRange(0, 65535), help="Default: 7545, or the next free one. 0 picks any.")
@click.option("--bind", default="127.0.0.1", help="The address to listen on. Change it only inside a container.")
@click.option("--no-browser", is_flag=True, help="Only print the sign-in link.")
@_or_demo
@with_session
def serve_command(session: Call, port: int | None, bind: str, no_browser: bool) -> None:
    """Start the dashboard and print its sign-in link."""
    _serve(session.shelf, session.view.choice, port, bind, no_browser)


def _serve(shelf: "Shelf", choice: Choice, port: int | None, bind: str, no_browser: bool) -> None:
    from skillshelf.web.server import serve  # the web stack takes a second to import

    serve(shelf, choice, bind, port, announce=say, open_browser=not no_browser)
