import shutil
import socket
import threading
from contextlib import ExitStack, contextmanager
from functools import cache

import pytest
from playwright.sync_api import expect, sync_playwright

from skillshelf.demo.lifetime import demo_shelf
from skillshelf.model.choices import Choice
from skillshelf.web.server import dashboard, sign_in_link

expect.set_options(timeout=20_000)


@pytest.fixture(scope="package")
def browser():
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if not program:
        pytest.skip("Browser tests need Chromium on PATH. On Debian: apt-get install chromium")
    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
        browser = playwright.chromium.launch(executable_path=program, args=quiet)
        yield browser
        browser.close()


@contextmanager
def served(browser, shelf):
    """Gives a function that opens a path in a signed-in tab. A script error fails the test."""
    errors = []
    with socket.create_server(("127.0.0.1", 0)) as listener, dashboard(shelf, Choice()) as server:
        link = sign_in_link(shelf, listener.getsockname()[1])
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        context = browser.new_context(base_url=link, viewport={"width": 1280, "height": 800})
        context.on("weberror", lambda error: errors.append(error.error))

        def visit(path="/"):
            shelf.reconcile()
            page = context.new_page()
            page.goto(path.removeprefix("/"))
            server.config.app.state.first_scan.join()
            page.wait_for_selector("#poll[data-htmx-powered]", state="attached")  # past the first scan, and live
            return page

        try:
            yield visit
        finally:
            context.close()
            server.should_exit = True
            thread.join()
    assert errors == []


@pytest.fixture
def visit(browser, home):
    """The dashboard starts at the first visit, so that its first scan finds what the test has set up."""
    with ExitStack() as stack:
        start = cache(lambda: stack.enter_context(served(browser, home.shelf())))
        yield lambda path="/": start()(path)


@pytest.fixture
def visit_demo(browser):
    with demo_shelf() as shelf, served(browser, shelf) as visit:
        yield visit
