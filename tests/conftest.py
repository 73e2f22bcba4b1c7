import os
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest
from fastapi.testclient import TestClient
from hypothesis import HealthCheck, settings
from markupsafe import Markup

from homes import PROJECT, Home
from lacking import skip_on_demand
from skillshelf.model.choices import Choice
from skillshelf.web.app import create_app

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, suppress_health_check=HealthCheck)
settings.load_profile("seeded")
skip_on_demand()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("SKILLSHELF_NO_SKIPS"):
        report.outcome, report.longrepr = "failed", f"Skipped where no skip is allowed: {report.longrepr}"
    return report


@pytest.fixture(autouse=True)
def _no_real_home(tmp_path, monkeypatch):
    # On Windows, platformdirs asks the system and not the environment, unless it is overridden.
    windows = ("USERPROFILE", "APPDATA", "LOCALAPPDATA", "WIN_PD_OVERRIDE_LOCAL_APPDATA")
    for name in ("HOME", "XDG_DATA_HOME", "XDG_CONFIG_HOME", *windows):
        monkeypatch.setenv(name, str(tmp_path / "unused-home"))
    for name in list(os.environ):
        if name.startswith(("CLAUDE", "ANTHROPIC", "CODEX", "COPILOT", "OPENCODE", "GEMINI")):
            monkeypatch.delenv(name)


@contextmanager
def _scratch_home():
    with tempfile.TemporaryDirectory() as folder:
        home = Home(Path(folder).resolve() / "home").write({f"{PROJECT}/.git/HEAD": "ref: refs/heads/main\n"})
        start = os.getcwd()
        try:
            yield home
        finally:
            os.chdir(start)  # Windows removes no working directory
            home.close()


@pytest.fixture
def new_home():
    """For property tests, which need a fresh home for each example: `with new_home() as home`."""
    return _scratch_home


@pytest.fixture
def home():
    with _scratch_home() as home:
        yield home


@pytest.fixture
def client(home, monkeypatch):
    """Signed in, with no watcher: after writing files, call `client.app.state.shelf.reconcile()`."""
    # A reader sees no tag inside a path, and one would hide the path from a test that searches a page for it.
    monkeypatch.setattr("skillshelf.web.typesetting._BREAK", Markup())
    app = create_app(home.shelf(), Choice(), "secret")
    with TestClient(app, base_url="http://127.0.0.1:7545/secret", headers={"Sec-Fetch-Site": "same-origin"}) as client:
        yield client
