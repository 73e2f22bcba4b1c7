"""The sign-in link reaches a browser, and is no program's argument on the way."""

import importlib.util
import os
import sys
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
    spec = importlib.util.find_spec("webbrowser")
    as_on_macos = importlib.util.module_from_spec(spec)
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "darwin")
        spec.loader.exec_module(as_on_macos)
    monkeypatch.setattr(webbrowser, "MacOSXOSAScript", as_on_macos.MacOSXOSAScript, raising=False)
    shelf = home.shelf()
    commands = []
    written = []

    def pipe_to(command, _mode):
        commands.append(os.path.basename(command))
        return SimpleNamespace(write=written.append, close=lambda: None)

    monkeypatch.setattr(os, "popen", pipe_to)
    server._open_browser(shelf, LINK)
    assert commands == ["osascript"]
    assert f'open location "{LINK}"' in "".join(written)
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
