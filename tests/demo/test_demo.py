import os
import re
import signal
import subprocess
import sys
import tempfile
from contextlib import closing, contextmanager
from http.client import HTTPConnection

import pytest
from click.testing import CliRunner
from fastapi.testclient import TestClient

from lacking import need
from pages import every_page
from skillshelf.analysis.diagnosis import diagnose
from skillshelf.analysis.diagnosis.result import Cause
from skillshelf.analysis.pins import pinned_skills
from skillshelf.analysis.search.lookup import resolve
from skillshelf.cli import skillshelf
from skillshelf.demo.lifetime import demo_shelf
from skillshelf.model.choices import Choice, parse_window
from skillshelf.model.disk import is_within
from skillshelf.model.placement import State
from skillshelf.store.choices import Pins
from skillshelf.store.records import Records
from skillshelf.web.app import create_app
from skillshelf.web.listening import DEFAULT_PORT


@pytest.fixture
def shelf():
    with demo_shelf() as shelf:
        yield shelf


@contextmanager
def signed_in(shelf):
    headers = {"Sec-Fetch-Site": "same-origin"}
    app = create_app(shelf, Choice(), "secret")
    with TestClient(app, base_url="http://127.0.0.1/secret", headers=headers) as client:
        yield client


@pytest.fixture
def demo(shelf):
    with signed_in(shelf) as client:
        yield client


def skill_id(shelf, name):
    return resolve(shelf.view(Choice()).inventory, name).id


def test_every_tab_has_content_and_says_that_it_is_a_demo(demo):
    for path in demo.app.state.tabs:
        page = demo.get(path)
        assert page.status_code == 200, path
        assert "start it again without <code>--demo</code>" in page.text, path
        assert "card empty" not in page.text, path


def test_it_has_something_to_review_to_repair_and_to_fit(demo):
    review = demo.get("/review").text
    assert ("To review: 1 changed, 1 new" in review, ">Repair<" in review) == (True, True)
    fit = demo.get("/fit").text + demo.get("/parts/trim").text
    assert all(f'id="{part}"' in fit for part in ("way-router", "way-budget", "way-trim", "apply"))
    assert "Not possible" not in fit


def test_it_starts_where_links_cannot_be_made(monkeypatch):
    def refuse(*_, **__):
        raise OSError("A required privilege is not held by the client")

    monkeypatch.setattr("pathlib.Path.symlink_to", refuse)
    with demo_shelf() as shelf, signed_in(shelf) as client:
        assert {client.get(path).status_code for path in every_page(client)} == {200}
        assert "browser-tests" in shelf.view(Choice()).catalog.text


def test_a_real_dashboard_is_not_called_a_demo(client):
    assert "This is a demo." not in client.get("/").text


def test_it_is_far_over_at_200k_and_one_switch_away_at_1m(shelf, demo):
    small, large = shelf.view(Choice()).catalogs
    assert small.needed > 4 * small.window.budget
    assert large.window.budget < large.needed < 1.05 * large.window.budget
    assert demo.post("/switch", data={"to": "off", "skill": skill_id(shelf, "kubernetes-debugging")}).is_success
    after = shelf.view(Choice()).catalog
    assert after.needed <= after.window.budget
    assert after.described > large.described


@pytest.mark.parametrize("window", ["200k", "1M"])
def test_fit_has_a_plan_for_its_pins(shelf, window):
    place = ["--home", shelf.workspace.home, "--project", shelf.workspace.project, "--window", window]
    before = len(Records(shelf.folder).history().changes)
    assert CliRunner().invoke(skillshelf, ["fit", "--apply", *place]).exit_code == 0
    shelf.reconcile()
    view = shelf.view(Choice(tokens=parse_window(window)))
    pinned = pinned_skills(view.inventory, Pins(shelf.folder).all()).values()
    assert [view.state(skill) for skill in pinned] == [State.DESCRIBED] * 5
    assert len(Records(shelf.folder).history().changes) == before + 1


def test_it_has_two_profiles_and_a_draft(demo):
    assert all(name in demo.get("/fit").text for name in ("frontend", "data work"))
    assert "added by you" in demo.get("/fit").text


def test_it_has_each_cause_that_an_agent_can_have(shelf):
    view = shelf.view(Choice())
    causes = {diagnose(v, skill).cause for v in (view, *view.other_agents) for skill in view.inventory.skills}
    assert causes >= set(Cause) - {Cause.UNKNOWN}


def test_it_has_every_kind_of_copy_and_finding_and_a_skill_to_review(shelf, demo):
    need("symbolic links")  # one finding is a broken link
    clusters = demo.get("/duplicates").text
    assert all(name in clusters for name in ("commit-messages", "release-notes", "deploy"))
    findings = demo.get("/review").text
    assert all(name in findings for name in ("invoice-parser", "channel-digest", "env-doctor", "icon-export"))
    review = demo.get(f"/skills/{skill_id(shelf, 'database-backup')}").text
    assert all(text in review for text in ("PreToolUse", "backup.sh", "U+200B"))


@pytest.mark.parametrize("agent", ["claude-code", "codex"])
def test_its_self_check_matches(demo, agent):
    assert "matches your last conversation" in demo.get("/self-check", params={"agent": agent}).text


def test_it_lists_no_folder_outside_its_home(shelf, demo):
    for agent in shelf.view(Choice()).inventory.present:
        for path in every_page(demo):
            demo.get(path, params={"agent": agent.id})
    home = shelf.workspace.home
    assert all(is_within(folder, home) for folder in shelf.snapshot.folders)
    # As the clients do, it asks whether a folder above is a repository or a plugin.
    above = {path for path in shelf.snapshot.single_paths if not is_within(path, home) and not is_within(home, path)}
    assert all(re.search(r"[/\\]\.(git|\w+-plugin)\b", path) for path in above), above


@pytest.mark.parametrize("kind", ["projects", "extra"])
def test_a_real_folder_cannot_be_added(shelf, demo, home, kind):
    assert "keeps to its made-up home" in demo.post(f"/folders/{kind}", data={"path": str(home.project)}).text
    assert str(home.project) not in shelf.user_folders.paths(kind)
    assert demo.post(f"/folders/{kind}", data={"path": "~/code"}).is_success


def test_a_repository_around_the_temporary_folder_is_left_alone(home, monkeypatch):
    subprocess.run(["git", "init", "-q", home.project], check=True)
    monkeypatch.setattr(tempfile, "tempdir", str(home.project))
    before = home.tree()
    with demo_shelf() as shelf, signed_in(shelf) as demo:
        assert demo.post("/switch", data={"to": "off", "skill": skill_id(shelf, "pdf-forms")}).is_success
    assert home.tree() == before


@pytest.mark.parametrize("stop", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_it_takes_a_free_port_and_leaves_nothing_behind(home, tmp_path, stop):
    need("POSIX signals")
    home.skill("mine")
    before, temporary = home.tree(), tmp_path / "temporary"
    temporary.mkdir()
    folders = {"HOME": home.path, "XDG_DATA_HOME": home / "data", "CODEX_HOME": home / "codex", "TMPDIR": temporary}
    command = [sys.executable, "-m", "skillshelf", "--demo", "--no-browser"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
    with subprocess.Popen(command, env=os.environ | folders, cwd=home.project, **pipes) as process:
        try:
            link = next(line for line in process.stdout if line.startswith("http"))
            port = int(re.search(r":(\d+)/", link)[1])
            with closing(HTTPConnection("127.0.0.1", port, timeout=60)) as connection:
                connection.request("GET", "/static/icon.svg")
                assert connection.getresponse().read().startswith(b"<svg")
            made = list(temporary.glob("*/demo/.claude"))
        finally:
            process.send_signal(getattr(signal, stop))
        errors = process.stderr.read()
    assert port != DEFAULT_PORT
    assert made
    assert "Traceback" not in errors
    assert list(temporary.iterdir()) == []
    assert home.tree() == before


def test_it_refuses_a_home(home):
    result = home.run("--demo")
    assert result.exit_code == 2
    assert "takes no --home" in result.output


def test_its_router_works_and_leaves_nothing_behind(tmp_path):
    with demo_shelf() as shelf, signed_in(shelf) as client:
        shown = re.search(r'name="shown" value="(\w+)"', client.post("/hooks/router/on").text)[1]
        client.post("/hooks/router/on", data={"shown": shown})
        assert "answered a check" in client.get("/parts/router-check").text
        written = [edit.file for edit in Records(shelf.folder).history().changes[-1].edits]
    assert written
    assert all(is_within(file, shelf.workspace.home) for file in written)
    assert not os.path.exists(os.path.dirname(shelf.workspace.home))
    assert not (tmp_path / "unused-home").exists()
