"""The layout here is the one that the app's users report."""

import pytest

from pages import every_page

MAC = "Library/Application Support"
DESKTOP = ("--agent", "claude-desktop")


def fill(home, data=MAC):
    sessions = f"{data}/Claude/local-agent-mode-sessions"
    own = f"{sessions}/skills-plugin/org/me"
    account = f"{sessions}/me/org"
    cache = f"{account}/cowork_plugins/cache/shop/kit"
    record = {"installPath": "/sessions/x/mnt/.claude/cowork_plugins/cache/shop/kit/2.0.0"}
    home.settings().write(
        {
            f"{own}/manifest.json": {"json": {"skills": [{"name": "trim", "enabled": False}, 7]}},
            f"{account}/rpm/plugin_1/.claude-plugin/plugin.json": {"json": {"name": "pots"}},
            f"{account}/cowork_plugins/installed_plugins.json": {"json": {"plugins": {"kit@shop": [record], "x": 1}}},
            f"{cache}/2.0.0/.claude-plugin/plugin.json": {"json": {"name": "kit"}},
        }
    )
    home.skill("glaze", root=f"{own}/skills")
    home.skill("trim", root=f"{own}/skills")
    home.skill("fire", root=f"{account}/rpm/plugin_1/skills")
    home.skill("new", root=f"{cache}/2.0.0/skills")
    home.skill("stale", root=f"{cache}/1.0.0/skills")


@pytest.mark.parametrize("data", [MAC, "AppData/Roaming", ".config"])
def test_its_skills_are_listed_as_unverified(home, data):
    fill(home, data)
    placements = home.view("claude-desktop").setup.placements
    states = {placement.name: placement.state for placement in placements}
    assert states == {"glaze": "loaded", "trim": "not loaded", "pots:fire": "loaded", "kit:new": "loaded"}
    assert all("unverified" in placement.source.label for placement in placements)
    assert home.names() == []


def test_why_knows_them_and_claims_no_more(home):
    fill(home)
    home.skill("mine")
    assert "Claude Desktop keeps it" in home.json("why", "glaze")["explanation"]
    for name in ("glaze", "trim", "mine"):
        found = home.json("why", name, *DESKTOP)
        assert "unverified" in found["explanation"]
        assert (found["fixes"], found["command"]) == ([], None)


@pytest.mark.parametrize("command", [("disable", "glaze"), ("disable", "glaze", *DESKTOP), ("enable", "trim")])
def test_nothing_of_the_app_s_is_switched(home, command):
    fill(home)
    before = home.tree()
    refused = home.run(*command)
    assert refused.exit_code == 1
    assert "Choose one agent" not in refused.stderr  # no other has it
    assert home.tree() == before


def test_every_page_shows(home, client):
    fill(home)
    client.app.state.shelf.reconcile()
    for path in every_page(client):
        assert client.get(path, params={"agent": "claude-desktop"}).status_code == 200
    assert "pots:fire" in client.get("/skills", params={"agent": "claude-desktop"}).text


@pytest.mark.parametrize("root", [".claude/skills", "work/app/.claude/skills"])
def test_nothing_is_linked_into_the_app(home, root):
    fill(home)
    home.skill("mine", root=root)
    assert "no folder to link into" in home.run("link", "mine", *DESKTOP).output
