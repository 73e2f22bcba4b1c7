import json
import shutil

import pytest

from homes import MANAGED, PROJECT
from skillshelf.analysis.search.lookup import resolve
from skillshelf.model.plan import Target
from skillshelf.plans.switching.planner import plan_switches
from skillshelf.plans.switching.requests import Budget, SwitchRequest, current_target, supported_targets
from switch_homes import every_kind, git, listed, named

CLAUDE = ("--agent", "claude-code")
KINDS = {
    "personal folder": (["folder"], {"folder"}),
    "command": (["git:sync"], {"git:sync"}),
    "link": (["stored"], {"stored"}),
    "linked folder": (["shared"], {"shared"}),
    "tracked": (["tracked"], {"tracked"}),
    "tracked and shared": (["team"], {"team"}),
    "untracked": (["draft"], {"draft"}),
    "plugin skill": (["zinc:wash"], {"zinc:wash"}),
    "last plugin skill": (["solo:only"], {"solo:only"}),
    "all plugin skills": (["--source", "Plugin zinc"], {"zinc:wash", "zinc:dry"}),
    "whole plugin": (["--plugin", "zinc"], {"zinc:wash", "zinc:dry"}),
    "codex plugin skill": (["tin:cut"], {"tin:cut"}),
    "codex plugin": (["--plugin", "tin@shop"], {"tin:cut", "tin:bend"}),
    "built in": (["loop"], {"loop"}),
    "codex built in": (["imagegen"], {"imagegen"}),
    "one project": (["git:sync", "--here"], {"git:sync"}),
    "manual only": (["git:sync", "--to", "manual-only"], {"git:sync"}),
}


@pytest.mark.parametrize("way_back", ["enable", "undo"])
@pytest.mark.parametrize("kind", KINDS)
def test_off_unlists_just_that_skill_and_the_way_back_restores_every_byte(home, kind, way_back):
    arguments, names = KINDS[kind]
    tree, before = every_kind(home, others=True).tree(), listed(home)
    result = home.run("disable", *arguments)
    assert result.exit_code == 0, result.output
    assert listed(home) == {pair for pair in before if pair[1] not in names} != before
    assert git(home, "--no-optional-locks", "status", "--porcelain", "--untracked-files=no", "--ignored=no") == ""
    assert git(home, "ls-files", "--others", "--ignored", "--exclude-standard") == ""
    arguments = arguments[:1] if "--to" in arguments else arguments
    result = home.run("enable", *arguments) if way_back == "enable" else home.run("undo")
    assert result.exit_code == 0, result.output
    assert home.tree() == tree


@pytest.mark.parametrize("agent", ["claude-code", "codex", "copilot", "gemini", "opencode"])
def test_off_for_one_agent_leaves_the_others(home, agent):
    tree, before = every_kind(home, others=True).tree(), listed(home)
    assert home.run("disable", "shared", "--agent", agent).exit_code == 0
    assert listed(home) == before - {(agent, "shared")} != before
    assert home.run("enable", "shared").exit_code == 0
    assert home.tree() == tree


def test_on_for_one_agent_keeps_the_others_off(home):
    every_kind(home).run("disable", "shared")
    assert home.run("enable", "shared", *CLAUDE).exit_code == 0
    assert {agent for agent, name in listed(home) if name == "shared"} == {"claude-code"}


def test_an_agent_without_a_switch_says_so_and_nothing_changes(home):
    tree = every_kind(home).write({".cursor": {"dir": True}}).tree()
    assert "Cursor has no switch" in home.run("disable", "shared", "--agent", "cursor").stderr
    assert "Choose one agent" in home.run("disable", "tracked").stderr
    assert "Codex has no switch for it in one project" in home.run("disable", "shared", "--here").stderr
    assert home.tree() == tree


def test_off_for_one_project_leaves_the_others(home):
    every_kind(home).write({"work/other": {"dir": True}}).run("disable", "folder", "--here")
    elsewhere = home.shelf("work/other").view(home.view().choice)
    assert (resolve(elsewhere.inventory, "folder").enabled, resolve(home.view().inventory, "folder").enabled) == (
        True,
        False,
    )


@pytest.mark.parametrize("name", ["folder", "tracked"])
def test_a_skill_returns_to_the_softer_state_it_had(home, name):
    every_kind(home).run("disable", name, "--to", "name-only")
    tree = home.tree()
    assert f"- {name}" in home.lines()
    home.run("disable", name)
    home.run("enable", name)
    assert home.tree() == tree
    home.run("enable", name)
    assert f"- {name}: About {name}" in home.lines()


def test_a_whole_plugin_names_what_goes_with_it(home):
    note = every_kind(home).json("disable", "--plugin", "zinc")["notes"][0]
    assert "the Stop hook, the MCP server tap, the agent helper" in note


def test_one_skill_of_a_plugin_that_is_off_comes_on_alone(home):
    every_kind(home).run("disable", "--plugin", "zinc")
    assert home.run("enable", "zinc:dry").exit_code == 0
    assert {name for _, name in listed(home) if name.startswith("zinc")} == {"zinc:dry"}


def test_the_last_picked_skill_of_a_plugin_turns_no_other_on(home):
    home.settings().plugin("zinc", {"picked": "Picked", "spare": "Not picked"})
    entry = {"name": "zinc", "source": "./", "skills": ["./skills/picked"]}
    market = {"name": "shop", "owner": {"name": "example"}, "plugins": [entry]}
    home.write({".claude/plugins/marketplaces/shop/.claude-plugin/marketplace.json": {"json": market}})
    home.run("disable", "zinc:picked")
    assert home.lines() == []
    home.run("undo")
    home.write({".claude/plugins/cache/shop/zinc/1.0.0/commands/go.md": "---\ndescription: Goes\n---\n"})
    assert "would also switch zinc:spare" in home.run("disable", "zinc:picked").stderr


def test_a_plugin_loaded_in_place_is_never_moved(home):
    home.plugin("zinc", {"wash": "Washes", "dry": "Dries"})
    folder = "{HOME}/.claude/plugins/marketplaces/shop"
    market = {"source": {"source": "directory", "path": folder}, "installLocation": folder, "lastUpdated": "2026-01-01"}
    tree = home.write({".claude/plugins/known_marketplaces.json": {"json": {"shop": market}}}).tree()
    assert "Switch the whole plugin off" in home.run("disable", "zinc:wash").stderr
    assert home.tree() == tree


def test_a_managed_skill_gets_the_agents_switch(home):
    path = home.settings().skill("policy", root=f"system/{MANAGED}/.claude/skills")
    inventory = home.shelf(system_root=str(home / "system")).view(home.view().choice).inventory
    plan = plan_switches(inventory, [SwitchRequest(inventory.by_file[str(path)], Target.OFF)])
    assert (plan.moves, [edit.keys for edit in plan.edits]) == ((), [("skillOverrides", "policy")])


def test_a_folder_that_other_skills_live_in_stays_in_place(home):
    home.settings().skill("suite")
    home.skill("review", root=".claude/skills/suite")
    home.write({".claude/skills/review": {"link": "suite/review"}})
    assert home.json("disable", "suite")["moves"] == []
    assert home.lines() == ["- review: Does a thing"]


def test_a_switch_by_name_does_not_take_the_other_copy_along(home):
    named(every_kind(home), "tracked", ".claude/skills")
    tree = home.tree()
    assert "would also switch tracked" in home.run("disable", home.project / ".claude/skills/tracked").stderr
    assert home.tree() == tree
    assert "then loads another tracked" in home.run("disable", home / ".claude/skills/tracked").stdout


def test_one_bundled_skill_comes_on_alone(home):
    home.settings()
    assert home.run("enable", "loop").exit_code == 0
    assert [name for _, name in listed(home) if name not in ("init", "security-review")] == ["loop"]


def test_the_teams_settings_are_outvoted_and_never_written(home):
    shared = {"json": {"skillOverrides": {"folder": "on", "tracked": "off"}}}
    every_kind(home).write({f"{PROJECT}/.claude/settings.json": shared})
    assert home.run("enable", "tracked").exit_code == home.run("disable", "folder", "--to", "name-only").exit_code == 0
    assert {"- folder", "- tracked: About tracked"} <= set(home.lines())
    assert json.loads((home.project / ".claude/settings.json").read_text()) == shared["json"]


def test_a_repositorys_own_commands_are_never_run(home):
    every_kind(home)
    git(home, "config", "core.fsmonitor", f"touch {home / 'ran'}; false")
    assert home.json("disable", "draft")["moves"]
    assert not (home / "ran").exists()


def test_a_linked_worktree_gets_its_own_settings(home):
    every_kind(home)
    git(home, "worktree", "add", "--quiet", "../second")
    home.project = home / "work/second"
    assert home.run("disable", "tracked").exit_code == 0
    assert git(home, "status", "--porcelain") == "?? .claude/settings.local.json\n"


def test_states_outlive_the_data_folder(home):
    every_kind(home).run("disable", "folder", "tracked", "tin:cut", "zinc:wash")
    states = listed(home)
    shutil.rmtree(home / ".local")
    assert listed(home) == states
    assert home.run("enable", "folder", "tracked", "tin:cut", "zinc:wash").exit_code == 0
    assert len(listed(home)) == len(states) + 4


def test_targets_tell_what_each_agent_offers(home):
    inventory = every_kind(home).view().inventory
    shared, wash = resolve(inventory, "shared"), resolve(inventory, "zinc:wash")
    assert supported_targets(inventory, shared, "claude-code") == ["on", "name only", "manual only", "off"]
    assert supported_targets(inventory, shared, "codex") == supported_targets(inventory, wash, "claude-code")
    assert supported_targets(inventory, shared, "codex", here=True) == []
    after = inventory.after(plan_switches(inventory, [SwitchRequest(shared, Target.NAME_ONLY)]))
    assert [current_target(after, resolve(after, "shared"), a) for a in ("claude-code", "codex")] == ["name only", "on"]


@pytest.mark.parametrize(("agent", "amount"), [("claude-code", 8_701), ("claude-code", 42_000), ("codex", 9_000)])
def test_a_budget_becomes_the_setting_that_gives_it(home, agent, amount):
    view = every_kind(home).view(agent, tokens=200_000)
    after = view.after(plan_switches(view.inventory, [], Budget(agent, view.window, amount, describe=True)))
    assert amount <= after.window.budget <= amount + 60
    assert after.catalog.described


@pytest.mark.parametrize("subject", [["folder"], ["loop"], ["--plugin", "zinc"], ["folder", "--agent", "opencode"]])
def test_a_state_in_this_project_does_not_pass_for_one_in_every_project(home, subject):
    def elsewhere():
        view = home.shelf("work/other").view(home.view().choice)
        return {(v.agent.id, e.placement.name) for v in (view, *view.other_agents) for e in v.catalog.sent}

    every_kind(home, others=True).write({"work/other": {"dir": True}})
    before = elsewhere()
    home.run("disable", *subject, "--here")
    assert home.run("disable", *subject).exit_code == 0
    assert elsewhere() < before
    home.run("enable", *subject, "--here")
    assert home.run("enable", *subject).exit_code == 0
    assert elsewhere() == before


@pytest.mark.parametrize("root", [".claude/skills", ".agents/skills"])
@pytest.mark.parametrize("names", [["review"], ["ship"], ["suite", "review", "ship"], ["ship", "review", "suite"]])
@pytest.mark.parametrize("together", [True, False])
def test_skills_inside_a_skill_and_links_to_them_go_off_and_return(home, root, names, together):
    named(every_kind(home, others=True), "suite", root)
    for name in ("review", "ship"):
        named(home, name, f"{root}/suite")
    home.write(
        {f"{root}/review": {"link": "suite/review"}, f"{root}/ship/SKILL.md": {"link": "../suite/ship/SKILL.md"}}
    )
    tree, before = home.tree(), listed(home)
    groups = [names] if together else [[name] for name in names]
    for group in groups:
        result = home.run("disable", *group)
        assert result.exit_code == 0, result.output
    assert listed(home) == {pair for pair in before if pair[1] not in names}
    for group in reversed(groups):
        result = home.run("enable", *group)
        assert result.exit_code == 0, result.output
    assert home.tree() == tree


def test_of_two_parked_copies_the_newer_returns(home):
    for text in ("Older", "Newer"):
        home.settings().skill("twice", text)
        home.run("disable", "twice")
    assert len(home.json("enable", "--source", "Personal")["skipped"]) == 1
    assert home.lines() == ["- twice: Newer"]


@pytest.mark.parametrize("extra", ["disable-model-invocation: true\n", "paths: src/**\n"])
def test_a_skill_that_hides_itself_still_shows_as_off(home, extra):
    home.skill("quiet", extra=extra)
    home.run("disable", "quiet", "--here")
    assert not resolve(home.view().inventory, "quiet").enabled


@pytest.mark.parametrize(("command", "cause"), [("disable", "still loads in others"), ("enable", "whole plugin on")])
def test_a_plugin_that_is_off_only_here_is_not_changed_for_other_projects(home, command, cause):
    every_kind(home).run("disable", "--plugin", "zinc", "--here")
    before = home.tree()
    result = home.run(command, "zinc:wash")
    assert (result.exit_code, home.tree()) == (1, before)
    assert cause in result.stderr
