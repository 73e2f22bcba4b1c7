import click

from skillshelf.cli.options import Session, with_session
from skillshelf.cli.output import say

DEFAULT_PORT = 7545


@click.command("serve")
@click.option("--port", type=click.IntRange(0, 65535), default=DEFAULT_PORT, help="0 picks a free one.")
@click.option("--bind", default="127.0.0.1", help="The address to listen on. Change it only inside a container.")
@click.option("--no-browser", is_flag=True, help="Only print the sign-in link.")
@with_session
def command(session: Session, port: int, bind: str, no_browser: bool) -> None:
    """Start the dashboard and print its sign-in link."""
    from skillshelf.web.server import serve  # the web stack takes a second to import

    serve(session.shelf, session.view.choice, bind, port, announce=say, open_browser=not no_browser)
