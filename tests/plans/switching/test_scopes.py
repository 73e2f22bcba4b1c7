import json
import re

import pytest

from homes import PROJECT
from logs import Transcript
from skillshelf.analysis.search.lookup import resolve
from switch_homes import git, named, repository

WEB, API, OTHER, SECOND = f"{PROJECT}/web", f"{PROJECT}/api", "work/other", "work/second"
LOCAL = ".claude/settings.local.json"


@pytest.fixture
def machine(home):
    git(repository(home), "worktree", "add", "--quiet", "../second")
    home.know(WEB, API, OTHER, SECOND).skill("mend")
    return home


def having(home, name="mend"):
    return {project for project in (PROJECT, WEB, API, OTHER, SECOND) if name in home.names(project)}


@pytest.mark.parametrize(
    ("start", "off", "kind"),
    [(WEB, {WEB}, "folder"), (SECOND, {SECOND}, "folder"), (PROJECT, {PROJECT, WEB, API, SECOND}, "repository")],
)
def test_here_reaches_what_it_says(machine, start, off, kind):
    everywhere = having(machine)
    assert f"It holds in the {kind} ~/{start}" in machine.at(start).run("disable", "mend", "--here", "--dry-run").stdout
    assert machine.at(start).json("disable", "mend", "--here")["scope"] == {"kind": kind, "path": str(machine / start)}
    assert everywhere - having(machine) == off


def test_here_in_a_package_leaves_the_repositorys_own_skill_to_its_sibling(machine):
    machine.skill("draft", root=f"{PROJECT}/.claude/skills")
    machine.at(WEB).run("disable", "draft", "--here")
    assert having(machine, "draft") == {PROJECT, API, SECOND}


def test_off_from_a_package_reaches_the_whole_repository_for_its_tracked_skill(machine):
    machine.skill("team", root=f"{PROJECT}/.claude/skills")
    git(machine, "add", ".")
    assert machine.at(WEB).json("disable", "team")["scope"]["kind"] == "repository"
    assert having(machine, "team") == set()


def test_a_wider_scope_than_was_asked_for_is_named(machine):
    machine.run("disable", "mend", "--here")
    assert "cannot have this in ~/work/app/web alone" in machine.at(WEB).run("enable", "mend", "--here").stdout


def test_what_another_project_keeps_or_loses_is_named(machine):
    machine.write({f"{OTHER}/{LOCAL}": {"json": {"skillOverrides": {"mend": "on"}}}})
    assert "Still on in ~/work/other" in machine.run("disable", "mend", "--to", "name-only").stdout
    assert machine.at(OTHER).json("history")["came_back"] == []
    machine.skill("loop", root=f"{OTHER}/.claude/skills")
    assert "also switches loop off in Claude Code in ~/work/other" in machine.run("disable", "loop").stdout
    assert "other" not in machine.run("disable", "dataviz").stdout.replace("No other description", "")


def test_a_projects_own_version_of_a_plugin_is_switched_too(machine):
    machine.plugin("kit", {"dry": "Dries", "wash": "Washes"})
    records = machine / ".claude/plugins/installed_plugins.json"
    first = json.loads(records.read_text())["plugins"]["kit@shop"]
    own = {
        "scope": "local",
        "projectPath": str(machine / OTHER),
        "installPath": str(machine.update_plugin("kit", "2", True)),
    }
    machine.write({records: {"json": {"version": 2, "plugins": {"kit@shop": [own, *first]}}}})
    tree = machine.write({f"{OTHER}/{LOCAL}": {"json": {"enabledPlugins": {"kit@shop": True}}}}).tree()
    assert len(machine.json("disable", "wash")["moves"]) == 2
    assert having(machine, "kit:wash") == set()
    machine.run("enable", "wash")
    assert machine.tree() == tree


def test_the_skills_page_tells_off_here_from_off_everywhere(machine, client):
    machine.run("disable", "mend", "--here")
    page = client.get(f"/skills/{resolve(machine.view().inventory, 'mend').id}").text
    assert "now off here, on in other projects" in page
    assert re.findall(r'id="set-claude-code-(\S+)"[^>]*aria-current', page) == ["all-on", "here-off"]


@pytest.mark.parametrize("applied_in", [PROJECT, OTHER])
def test_a_profile_keeps_each_state_in_its_scope(machine, applied_in):
    everywhere = having(machine)
    machine.run("profile", "save", "all")
    machine.run("disable", "mend", "--here")
    machine.run("profile", "save", "today")
    assert [d["here"] for d in machine.json("profile", "compare", "all")["differences"]] == [True]
    for name, expected in (("all", everywhere), ("today", {OTHER})):
        assert machine.at(applied_in).run("profile", "apply", name).exit_code == 0
        assert having(machine) == expected


def test_a_profile_changes_other_projects_though_this_one_already_agrees(machine):
    machine.run("disable", "mend")
    machine.run("profile", "save", "none")
    machine.run("enable", "mend")
    machine.run("disable", "mend", "--here")
    machine.run("profile", "apply", "none")
    assert having(machine) == set()


def test_a_profile_can_keep_a_skill_on_in_its_project_only(machine):
    machine.write({".claude/settings.json": {"json": {"skillOverrides": {"mend": "off"}}}})
    machine.run("enable", "mend", "--here")
    wanted = having(machine)
    machine.run("profile", "save", "mine")
    machine.write({".claude/settings.json": "{}", f"{PROJECT}/{LOCAL}": "{}"})
    assert machine.run("profile", "apply", "mine").exit_code == 0
    assert having(machine) == wanted == {PROJECT, WEB, API, SECOND}


def test_a_shadowed_built_in_is_no_choice_of_a_profile(home):
    home.skill("loop")
    home.run("profile", "save", "now")
    sources = [
        s["source"] for s in json.loads(home.run("profile", "export", "now").stdout)["skills"] if s["name"] == "loop"
    ]
    assert sources == ["personal"]


def test_a_use_in_another_project_is_not_that_of_this_ones_namesake(machine):
    machine.skill("ship", root=f"{PROJECT}/.claude/skills")
    for project in (OTHER, WEB, SECOND):
        Transcript(machine, project).typed("ship").typed("mend")
    assert {s["name"]: s["uses"] for s in machine.json("list")["skills"]} == {"mend": 3, "ship": 2}


def test_a_rule_by_path_names_the_worktree_that_it_does_not_reach(machine):
    for project in (PROJECT, SECOND):
        named(machine, "team", f"{project}/.agents/skills")
    git(machine.write({".codex": {"dir": True}}), "add", ".")
    result = machine.json("disable", "team")
    assert (result["scope"]["kind"], "~/work/second stays as it is" in result["notes"][0]) == ("folder", True)
    assert (machine.names(PROJECT, "codex"), machine.names(SECOND, "codex")) == ([], ["team"])


def test_a_profile_with_states_in_two_scopes_is_undone_whole(machine):
    for words in (
        ["disable", "mend", "--here"],
        ["profile", "save", "p"],
        ["enable", "mend", "--here"],
        ["disable", "mend"],
    ):
        machine.run(*words)
    tree = machine.tree()
    machine.run("profile", "apply", "p")
    assert (machine.run("undo").exit_code, machine.tree()) == (0, tree)
