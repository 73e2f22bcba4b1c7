"""The sign-in link reaches a browser, and is no program's argument on the way."""

import webbrowser
from types import SimpleNamespace

import pytest

from skillshelf.web import server

LINK = "http://127.0.0.1:7545/secret/"


@pytest.fixture
def opened(monkeypatch):
    addresses = []
    monkeypatch.setattr(webbrowser, "open", addresses.append)
    monkeypatch.setattr(server, "sys", SimpleNamespace(platform="darwin"))
    monkeypatch.delenv("BROWSER", raising=False)
    return addresses


def test_on_macos_the_link_goes_through_standard_input(home, opened, monkeypatch):
    runs = []
    monkeypatch.setattr(server.subprocess, "run", lambda command, **options: runs.append((command, options["input"])))
    server._open_browser(home.shelf(), LINK)
    assert runs == [(["/usr/bin/osascript"], f'open location "{LINK}"')]
    assert not opened


@pytest.mark.parametrize(("platform", "browser"), [("darwin", "firefox"), ("linux", "")])
def test_a_browser_that_takes_arguments_gets_a_private_page(home, opened, monkeypatch, platform, browser):
    server.sys.platform = platform
    monkeypatch.setenv("BROWSER", browser)
    shelf = home.shelf()
    server._open_browser(shelf, LINK)
    page = shelf.database.folder / "open.html"
    assert opened == [page.as_uri()]
    assert LINK in page.read_text("utf-8")
