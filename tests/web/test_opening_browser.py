"""The sign-in link reaches a browser, and is no program's argument on the way."""

import subprocess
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
    shelf = home.shelf()
    calls = []
    monkeypatch.setattr(subprocess, "run", lambda command, **options: calls.append((command, options["input"])))
    server._open_browser(shelf, LINK)
    assert calls == [(["/usr/bin/osascript"], f'open location "{LINK}"\n'.encode())]
    assert not opened


def test_without_apple_script_no_page_is_opened(home, opened, monkeypatch):
    monkeypatch.setattr(server, "_OSASCRIPT", str(home / "missing"))
    server._open_browser(home.shelf(), LINK)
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
