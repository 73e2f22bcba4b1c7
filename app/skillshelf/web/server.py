"""Runs the dashboard until Ctrl-C."""

import asyncio
import contextlib
import ctypes
import gc
import html
import logging
import os
import platform
import socket
import subprocess
import sys
import threading
import webbrowser
from collections.abc import Callable, Iterator
from contextlib import suppress

import uvicorn

from skillshelf.actions.serving import kept_current, load_token, private_page
from skillshelf.actions.session import Shelf
from skillshelf.model.choices import Choice
from skillshelf.web.app import create_app
from skillshelf.web.listening import AlreadyRunningError, listening

_TICK_SECONDS = 0.5
_BROWSER_SECONDS = 3  # to hand the link over before exiting
_M_ARENA_MAX = -8  # from glibc's malloc.h


class _CalmServer(uvicorn.Server):
    """Serves as uvicorn does, but idles cheaply and stops quietly."""

    async def main_loop(self) -> None:
        """Ticks slowly, as uvicorn's own ten ticks a second would be the largest cost of an idle dashboard."""
        while not await self.on_tick(0):
            await asyncio.sleep(_TICK_SECONDS)

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        """Shuts down without the traceback that uvicorn would print for each slow page that Ctrl-C cuts short."""
        logging.getLogger("uvicorn.error").setLevel(logging.CRITICAL)
        await super().shutdown(sockets)


def serve(
    shelf: Shelf, choice: Choice, bind: str, port: int | None, announce: Callable[[str], None], open_browser: bool
) -> None:
    """Runs the dashboard until it is stopped. If one is already running, this only leads the user to it."""

    def invite(news: str, port: int, wait: float = 0) -> None:
        """Announces the sign-in link, and gives the browser `wait` seconds to take it."""
        link = sign_in_link(shelf, port)
        announce(f"{news}\n{link}")
        if open_browser:
            opening = threading.Thread(target=_open_browser, args=(shelf, link), daemon=True)
            opening.start()
            opening.join(wait)

    # Threads take turns quickly, as a page waits for its turn many times over while logs are read or a plan is made.
    sys.setswitchinterval(0.0005)
    _share_one_heap()
    collect_old_garbage_soon()
    try:
        with (
            listening(shelf.database.folder, bind, port) as listener,
            dashboard(shelf, choice) as server,
            server.capture_signals(),  # from before the link is printed, so an early Ctrl-C is as quiet as any
        ):
            bound_port = listener.getsockname()[1]
            invite("skillshelf is running. Ctrl-C stops it.", bound_port)
            server.run([listener])
    except AlreadyRunningError as running:
        news = "skillshelf is already running. Choose the project in its header, or start another with --port."
        invite(news, running.port, wait=_BROWSER_SECONDS)
    except KeyboardInterrupt:
        announce("Stopped.")


def _share_one_heap() -> None:
    """Has threads reuse each other's freed memory. glibc would give each a heap, which stays at its peak size."""
    libc, _ = platform.libc_ver()
    if libc == "glibc":
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)


def collect_old_garbage_soon() -> None:
    """Has the collector come back soon to the objects that it once found alive.

    Jinja's macros form cycles that hold a page's whole inventory. A page that is being drawn during a collection
    survives it, and would keep its outdated inventory in an older generation for hundreds of changes.
    """
    youngest, _, _ = gc.get_threshold()
    gc.set_threshold(youngest, 1, 1)


@contextlib.contextmanager
def dashboard(shelf: Shelf, choice: Choice) -> Iterator[uvicorn.Server]:
    """Yields a server ready to run, with the background work that keeps it current."""
    app = create_app(shelf, choice, load_token(shelf.database.folder))
    app.state.first_scan.start()
    with kept_current(shelf, app.state.first_scan):
        # No access log: every address holds the token.
        config = uvicorn.Config(app, log_level="warning", access_log=False, ws="none", timeout_graceful_shutdown=2)
        yield _CalmServer(config)


def sign_in_link(shelf: Shelf, port: int) -> str:
    return f"http://127.0.0.1:{port}/{load_token(shelf.database.folder)}/"


def _open_browser(shelf: Shelf, link: str) -> None:
    """Opens the link without making it any program's argument, which would show the token in the process list."""
    if sys.platform == "darwin" and not os.environ.get("BROWSER"):
        # A page would go to the program for HTML files, often an editor. This gives `osascript` the link on its input.
        with suppress(OSError):  # the link is printed too
            subprocess.run(["/usr/bin/osascript"], input=f'open location "{link}"', text=True, check=False)
        return
    page = private_page(shelf, f'<meta http-equiv="refresh" content="0;url={html.escape(link)}">')
    webbrowser.open(page.as_uri())
