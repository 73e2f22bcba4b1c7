"""Runs the dashboard until Ctrl-C."""

import asyncio
import contextlib
import html
import socket
import threading
import webbrowser
from collections.abc import Callable, Iterator

import uvicorn

from skillshelf.analysis.view import Choice
from skillshelf.index.data_folder import write_private
from skillshelf.index.log_follower import LogFollower
from skillshelf.index.watcher import Watcher
from skillshelf.shelf import Shelf
from skillshelf.skills.errors import RefusalError
from skillshelf.web.app import create_app
from skillshelf.web.guards import load_token

_TICK_SECONDS = 0.5


class _CalmServer(uvicorn.Server):
    async def main_loop(self) -> None:
        """uvicorn's own ten ticks a second would be the largest cost of an idle dashboard."""
        while not await self.on_tick(0):
            await asyncio.sleep(_TICK_SECONDS)


def serve(
    shelf: Shelf, choice: Choice, bind: str, port: int, announce: Callable[[str], None], open_browser: bool
) -> None:
    with _listen(bind, port) as listener, dashboard(shelf, choice) as server:
        link = sign_in_link(shelf, listener)
        announce(f"skillshelf is running. Ctrl-C stops it.\n{link}")
        if open_browser:
            _open_browser(shelf, link)
        with contextlib.suppress(KeyboardInterrupt):
            server.run([listener])


@contextlib.contextmanager
def dashboard(shelf: Shelf, choice: Choice) -> Iterator[uvicorn.Server]:
    """A server ready to run, with the background work that keeps it current."""
    app = create_app(shelf, choice, load_token(shelf.folder))
    shelf.readings.forget_deleted()
    watcher = Watcher(lambda: shelf.snapshot, shelf.reconcile)
    follower = LogFollower(shelf.read_logs)
    watcher.start()
    follower.start()
    try:
        # No access log: the sign-in link holds the token.
        config = uvicorn.Config(app, log_level="warning", access_log=False, ws="none", timeout_graceful_shutdown=2)
        yield _CalmServer(config)
    finally:
        follower.stop()
        watcher.stop()


def sign_in_link(shelf: Shelf, listener: socket.socket) -> str:
    return f"http://127.0.0.1:{listener.getsockname()[1]}/?token={load_token(shelf.folder)}"


def _listen(bind: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((bind, port))
    except OSError as error:
        raise RefusalError(f"Could not listen on port {port}: {error.strerror}. Choose another with --port.") from error
    # Without this, each small response waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _open_browser(shelf: Shelf, link: str) -> None:
    """Through a private file, because a link given to the browser would show the token in the process list."""
    page = shelf.folder / "open.html"
    write_private(page, f'<meta http-equiv="refresh" content="0;url={html.escape(link)}">'.encode())
    threading.Thread(target=webbrowser.open, args=(page.as_uri(),), daemon=True).start()
