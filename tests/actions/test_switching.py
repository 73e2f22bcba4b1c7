import json
import re
import shutil

import pytest

from homes import PROJECT
from skillshelf.analysis.search.lookup import resolve
from switch_homes import every_kind, git, listed, named


def test_repeated_undos_walk_back_and_an_undo_can_be_undone(home):
    trees = [every_kind(home).tree()]
    for name in ("folder", "loop", "tracked"):
        home.run("disable", name)
        trees.append(home.tree())
    for tree in reversed(trees[:-1]):
        home.run("undo")
        assert home.tree() == tree
    assert "nothing to undo" in home.run("undo").stderr
    home.run("undo", 6)
    assert home.tree() == trees[1]
    assert [change["undone_by"] for change in home.json("history")["changes"]] == [None, 7, None, None, 4, 5, None]


def test_undo_keeps_unrelated_later_work(home):
    settings = every_kind(home) / ".claude/settings.json"
    home.run("disable", "loop")
    home.run("disable", "dataviz")
    settings.write_text(json.dumps(json.loads(settings.read_text()) | {"theme": "dark"}))
    assert home.run("undo", 1).exit_code == 0
    values = json.loads(settings.read_text())
    assert (values["theme"], values["skillOverrides"]) == ("dark", {"dataviz": "off"})


def test_undo_never_overwrites_later_work(home):
    settings = every_kind(home) / ".claude/settings.json"
    home.run("disable", "loop")
    home.run("disable", "folder")
    settings.write_text(settings.read_text().replace('"off"', '"name-only"'))
    named(home, "folder", ".claude/skills")
    tree = home.tree()
    assert 'has since been set to "name-only"' in home.run("undo", 1).stderr
    assert "~/.claude/skills/folder is back already" in home.run("undo", 2).stdout
    assert home.tree() == tree


def test_a_damaged_or_newer_record_is_named_and_left_alone(home):
    every_kind(home).write({".local/share/skillshelf/history/000001.json": "[]"})
    home.write({".local/share/skillshelf/history/000002.json": '{"version": 99}'})
    assert home.json("disable", "folder")["change"] == 3
    assert re.search(r"000001.json: It is damaged.*000002.json: A newer", home.run("history").stderr, re.DOTALL)


def test_what_an_update_or_a_reinstall_brings_back_is_noticed_and_reapplied(home):
    before = listed(every_kind(home))
    home.run("disable", "zinc:wash", "shared", "tracked", "--plugin", "solo")
    off = listed(home)
    assert home.json("history")["came_back"] == []
    plugins = home / ".claude/plugins"
    shutil.copytree(plugins / "marketplaces/shop/zinc", plugins / "cache/shop/zinc/2.0.0")
    for file, old, new in (
        (plugins / "installed_plugins.json", "zinc/1.0.0", "zinc/2.0.0"),
        (home / ".claude/settings.json", "false", "true"),
    ):
        file.write_text(file.read_text().replace(old, new))
    (home.project / ".claude/settings.local.json").write_text("{}")
    named(home, "shared", ".agents/skills")
    tree = home.write({".claude/skills/shared": {"link": "../../.agents/skills/shared"}}).tree()
    assert set(home.json("history")["came_back"]) == {"zinc:wash", "shared", "tracked", "the plugin solo@shop"}
    assert (listed(home), home.tree()) == (before, tree)
    assert home.run("reapply").exit_code == 0
    assert (listed(home), home.json("history")["came_back"]) == (off, [])
    assert home.run("enable", "shared").exit_code == 0
    assert home.tree()[".claude/skills/shared"] == tree[".claude/skills/shared"]


def test_what_the_user_brought_back_is_no_comeback(home):
    every_kind(home).run("disable", "folder", "loop", "solo:only", "--plugin", "zinc")
    home.run("enable", "folder", "zinc:dry")
    home.run("enable", "loop", "--here")
    home.run("enable", "--plugin", "solo")
    home.run("disable", "tracked")
    home.run("undo")
    assert home.json("history")["came_back"] == []


def test_a_plan_that_changed_since_it_was_shown_is_refused(home, client):
    inventory = every_kind(home).view().inventory
    client.app.state.shelf.reconcile()
    form, tree = {"skill": [resolve(inventory, name).id for name in ("folder", "loop")], "to": "off"}, home.tree()
    shown = re.search(r'name="shown" value="(\w+)"', client.post("/switch", data=form).text)[1]
    assert home.tree() == tree
    tree = home.write({".claude/skills/again": {"link": "folder"}}).tree()
    assert "no longer the one that was shown" in client.post("/switch", data=form | {"shown": shown}).text
    assert home.tree() == tree


def test_a_linked_config_folder_or_an_odd_name_is_no_comeback(home):
    for name in ("pdf", "pdf-disabled", "zip"):
        home.skill(name, root="dotfiles-disabled/claude/skills")
    tree = home.write({".claude": {"link": "dotfiles-disabled/claude"}}).tree()
    home.run("disable", "pdf", "zip")
    home.run("enable", "zip")
    assert home.json("history")["came_back"] == []
    home.run("enable", "pdf")
    assert home.tree() == tree


def test_skills_that_stay_for_one_cause_share_a_note(home):
    home.settings().skill("idle")
    home.run("disable", "idle")
    for name in ("one", "two"):
        home.skill(name, root=f"{PROJECT}/.claude/skills")
    git(home, "init", "-q")
    git(home, "add", ".")
    notes = home.json("disable", "one", "two", "idle", "--dry-run")["notes"]
    assert [notes[0], notes[-1]] == [
        "1 of the 3 chosen needs no change.",
        "Each of one, two stays in place, and goes off by a setting. Git tracks it.",
    ]


@pytest.mark.parametrize("agent", ["claude-code", "codex"])  # the first by parking its link, the second by a setting
def test_off_in_one_agent_outlives_off_and_on_in_all(home, agent):
    first = listed(every_kind(home))
    home.run("disable", "shared", "--agent", agent)
    tree = home.tree()
    for _ in range(2):
        home.run("disable", "shared")
        result = home.run("enable", "shared")
        assert (result.exit_code, "shared stays off in" in result.stdout, home.tree()) == (0, True, tree)
    home.run("undo")
    home.run("enable", "shared")
    assert (first - listed(home), home.json("history")["came_back"]) == ({(agent, "shared")}, [])
    home.run("enable", "shared")
    assert listed(home) == first


def test_off_in_one_agent_outlives_the_switch_in_another_agents_view(home, client):
    every_kind(home, others=True).run("disable", "shared", "--agent", "claude-code")
    before = listed(home)
    client.app.state.shelf.reconcile()
    skill = resolve(home.view().inventory, "shared").id
    client.post("/switch", params={"agent": "codex"}, data={"skill": skill, "to": "off"})
    assert ("codex", "shared") not in listed(home)
    page = client.post("/switch", params={"agent": "codex"}, data={"skill": skill, "to": "on"}).text
    assert (listed(home), "shared stays off in Claude Code" in page) == (before, True)
