import os
import re

import pytest
from fastapi.testclient import TestClient

from scripted_agent import ScriptedAgents, is_alive, laundry, wait_for
from skillshelf.demo.lifetime import demo_shelf
from skillshelf.model.choices import Choice
from skillshelf.web.app import create_app


@pytest.fixture
def agents(home, monkeypatch):
    return ScriptedAgents(laundry(home), monkeypatch)


def serve(shelf):
    shelf.trials.environment = dict(os.environ)
    app = create_app(shelf, Choice(), "secret")
    return TestClient(app, base_url="http://127.0.0.1:7545/secret", headers={"Sec-Fetch-Site": "same-origin"})


def address(home):
    return "/skills/" + home.view().inventory.by_file[str(home / ".claude/skills/socks/SKILL.md")].id


def start(client, page, **form):
    shown = re.search(r'name="shown" value="(\w+)"', client.post(f"{page}/trial", data=form).text)[1]
    return client.post(f"{page}/trial", data=form | {"shown": shown})


def test_only_consent_to_the_very_terms_starts_the_agent(home, agents):
    page = address(home)
    home.write({".claude/skills/socks/evals/evals.json": {"json": {"evals": [{"prompt": "<b>woollen</b> \ud800"}]}}})
    with serve(home.shelf()) as client:
        assert "Kept 1 request" in client.post(f"{page}/trial/import").text
        html = client.get(page).text
        assert "&lt;b&gt;woollen" in html
        assert "this skill comes first" in html
        shown = re.search(r'name="shown" value="(\w+)"', client.post(f"{page}/trial", data={"runs": 1}).text)[1]
        assert client.post(f"{page}/trial", data={"runs": 2, "shown": shown}).status_code == 409
    assert agents.calls == []


def test_one_trial_runs_at_a_time_ends_with_the_server_and_outlives_it(home, agents):
    page = address(home)
    with serve(home.shelf()) as client:
        for text in ("rival-first", "hang"):
            client.post(f"{page}/trial/requests", data={"text": text})
        start(client, page, runs=2)
        hanging = agents.hanging(2)
        assert "A trial of socks is running" in start(client, page, runs=1).text
        assert "is running: 2 of 4" in client.get("/skills").text
    wait_for(lambda: not any(map(is_alive, hanging)))
    with serve(home.shelf()) as client:
        html = client.get(page).text
    assert "fired in 2 of 2" in html
    assert "Only 2 of 4 runs finished" in html


def test_a_damaged_file_is_named_and_kept(home, agents):
    page = address(home)
    file = f".local/share/skillshelf/trials/{page.rpartition('/')[2]}.json"
    with serve(home.write({file: "{"}).shelf()) as client:
        assert "Mend it, or move it away" in client.get(page).text
        assert client.post(f"{page}/trial/requests", data={"text": "x"}).status_code == 409
    assert (home / file).read_text() == "{"


def test_the_demo_starts_no_agent(agents):
    with demo_shelf() as shelf, serve(shelf) as client:
        page = "/skills/" + shelf.view(Choice()).inventory.skills[0].id
        client.post(f"{page}/trial/requests", data={"text": "x"})
        assert "The demo starts no agent" in client.post(f"{page}/trial", data={"runs": 1, "shown": "x"}).text
    assert agents.calls == []


def test_a_shelf_that_was_given_no_environment_finds_no_agent(home, agents, client):
    assert "is not on skillshelf&#39;s PATH" in client.get(address(home)).text


def test_hooks_that_no_flag_can_stop_are_a_refusal(home, agents):
    home.write({"system/etc/claude-code/managed-settings.json": {"json": {"hooks": {"Stop": []}}}})
    page = address(home)
    with serve(home.shelf(system_root=str(home / "system"))) as client:
        client.post(f"{page}/trial/requests", data={"text": "x"})
        assert "sets hooks, which a trial cannot override" in client.post(f"{page}/trial", data={"runs": 1}).text
