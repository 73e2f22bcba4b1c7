"""The three ways, their prices, and how far each reaches."""

import json
import re

import pytest

from drafts import OTHER, SMALL_MODEL, budget, described, pin_names, session_of, stored_files, uses
from homes import PROJECT, words_of
from lacking import need
from logs import Transcript

AT_200K = ("--model", SMALL_MODEL)


def filled(home, number, length=200):
    """`wanted` comes after so many skills."""
    for one in range(number):
        home.skill(f"skill-{one:03}", f"{one:03} ".ljust(length, "x"), body=str(one))
    home.skill("wanted", "w" * length)
    return home


def ways(result):
    return {way["kind"]: way for way in result["ways"]}


def test_each_way_is_priced_for_both_windows_and_its_command_keeps_that_price(home):
    need("Linux")
    tree = filled(home.settings(), 60).tree()
    planned = ways(home.json("fit", "--keep", "wanted", *AT_200K))
    assert list(planned) == ["router", "budget", "trim"]
    assert (home.tree(), pin_names(home)) == (tree, [])
    assert planned["trim"]["tokens"]["200k"] < planned["budget"]["tokens"]["200k"]

    for kind, way in planned.items():
        assert (way["reached"], list(way["tokens"])) == (True, ["200k", "1M"])
        result = home.json(*words_of(way["command"])[1:])
        assert (result["applied"], result["reached"], ways(result)[kind]["tokens"]) == (True, True, way["tokens"])
        assert home.run("undo").exit_code == 0
        assert (home.tree(), pin_names(home)) == (tree, [])


@pytest.mark.parametrize(("number", "proposed"), [(10, []), (38, ["budget"]), (150, ["router"])])
def test_the_way_that_gives_up_least_is_proposed(home, number, proposed):
    need("Linux")
    result = filled(home.settings(), number).json("fit", "--keep", "wanted", *AT_200K)
    assert [way["kind"] for way in result["ways"] if way["proposed"]] == proposed


def test_the_router_is_not_proposed_where_the_agent_runs_no_hooks(home):
    found = ways(filled(home.settings(disableAllHooks=True), 150).json("fit", "--keep", "wanted", *AT_200K))
    assert (found["router"]["reached"], found["router"]["command"], found["budget"]["proposed"]) == (False, None, True)


def test_the_routers_price_counts_the_pins_that_are_there_already(home):
    need("Linux")
    filled(home.settings(), 60)
    alone = ways(home.json("fit", "--keep", "wanted", *AT_200K))["router"]["tokens"]
    home.run("pin", "skill-059")
    with_pin = ways(home.json("fit", "--keep", "wanted", *AT_200K))["router"]["tokens"]
    assert (with_pin["200k"] > alone["200k"], with_pin["1M"]) == (True, alone["1M"])


def test_a_way_for_1m_counts_the_note_that_a_running_router_still_sends_at_200k(home):
    need("Linux")
    filled(home.settings(), 200)
    aimed_at_1m = ("fit", "--keep", "wanted", "--window", "1M")
    before = ways(home.json(*aimed_at_1m))
    home.run("router", "on")
    after = ways(home.json(*aimed_at_1m))
    for kind in ("budget", "trim"):
        assert after[kind]["tokens"]["200k"] > before[kind]["tokens"]["200k"]
        assert after[kind]["tokens"]["1M"] == before[kind]["tokens"]["1M"]


@pytest.mark.parametrize("scope", [[], ["--here"]])
def test_a_raise_for_200k_does_not_multiply_the_catalog_at_1m(home, scope):
    filled(home.settings(), 400)
    before = session_of(home, model=SMALL_MODEL).view.catalogs
    result = home.json("fit", "--keep", "skill-090", "--raise-budget", "--apply", *scope, *AT_200K)
    after = session_of(home, model=SMALL_MODEL).view.catalogs
    assert result["reached"]
    assert (after[1].window.budget, after[1].described) == (before[1].window.budget, before[1].described)
    file = home.project / ".claude/settings.local.json" if scope else home / ".claude/settings.json"
    assert list(json.loads(file.read_bytes())["env"]) == ["SLASH_COMMAND_TOOL_CHAR_BUDGET"]


def test_a_small_raise_takes_no_description_from_the_larger_window(home):
    filled(home.settings(), 120)
    before = session_of(home, model=SMALL_MODEL).view.catalogs[1].described
    assert home.json("fit", "--keep", "skill-040", "--raise-budget", "--apply", *AT_200K)["reached"]
    small, large = session_of(home, model=SMALL_MODEL).view.catalogs
    assert (small.window.budget < 12_000, large.described) == (True, before)


def test_the_skill_that_makes_a_raise_expensive_is_named(home):
    output = filled(home.settings(), 150).run("fit", "--keep", "skill-040", "--keep", "wanted", *AT_200K).stdout
    assert ("Without wanted, the budget could be" in output, "Without skill-040" in output) == (True, False)


@pytest.mark.parametrize("caller", ["kept", "pinned", "used", "used and manual only"])
def test_a_skill_that_a_kept_one_calls_stays_loadable_with_those_that_it_calls(home, caller):
    extra = "disable-model-invocation: true\n" if caller.endswith("manual only") else ""
    home.skill("plan", "Plans", extra, body="**REQUIRED SUB-SKILL:** Use `carry-out-the-plan` next.\n")
    home.skill("carry-out-the-plan", "c" * 90, body="**REQUIRED SUB-SKILL:** Use `tidy-up-afterwards` next.\n")
    home.skill("tidy-up-afterwards", "t" * 90)
    budget(filled(home, 20, length=50), 130)
    keep = ["--keep", "wanted"]
    if caller == "kept":
        keep += ["--keep", "plan"]
    elif caller == "pinned":
        home.run("pin", "plan")
    else:
        uses(home, plan=2)
    assert home.run("fit", *keep, "--apply").exit_code == 0
    assert {"carry-out-the-plan", "tidy-up-afterwards", "wanted"} <= set(home.names())
    assert len(home.names()) < 8


@pytest.fixture
def limited(home):
    """The plugin is off everywhere, and on in one other project."""
    home.know(OTHER, "work/third").settings().plugin("kit", {"wash": "Washes"}, enabled=False)
    home.write({f"{OTHER}/.claude/settings.local.json": {"json": {"enabledPlugins": {"kit@shop": True}}}})
    return home


@pytest.mark.parametrize("command", ["fit", "why"])
def test_a_plugin_that_is_on_in_one_project_comes_on_for_this_one_and_no_other(limited, command):
    if command == "fit":
        words = ["fit", "--keep", "kit:wash", "--apply"]
        advice = limited.json("fit", "--keep", "kit:wash")["steps"][0]["gives_up"]
    else:
        fix = limited.json("why", "kit:wash")["fixes"][0]
        words = words_of(fix["command"])[1:]
        advice = fix["action"]
    assert "on only in" in advice
    assert "other" in advice.partition("on only in")[2].partition(",")[0]
    assert limited.run(*words).exit_code == 0
    assert [limited.names(project) for project in (PROJECT, OTHER, "work/third")] == [["kit:wash"], ["kit:wash"], []]


def test_here_goes_by_what_was_used_in_this_project(home):
    for name in ("build", "market"):
        home.skill(name, f"{name} " * 15, body=name)
    budget(home.know(OTHER), 140)
    Transcript(home).typed("market")
    for _ in range(5):
        Transcript(home, project=OTHER).typed("build")
    assert [pin["name"] for pin in home.json("fit")["pins"]] == ["build", "market"]

    elsewhere = home.at(OTHER).json("catalog")["entries"]
    result = home.json("fit", "--here", "--apply")
    assert ([pin["name"] for pin in result["pins"]], described(home)) == (["market"], ["market"])
    assert home.at(OTHER).json("catalog")["entries"] == elsewhere


def test_here_does_not_blame_switches_for_uses_that_were_elsewhere(home):
    home.know(OTHER).settings().skill("build")
    Transcript(home, project=OTHER).typed("build")
    assert "shows any use in this project" in home.run("fit", "--here").stdout


def test_a_pin_for_one_project_is_a_goal_only_there(home):
    home.know(OTHER).settings().skill("market")
    home.run("pin", "market", "--here")
    assert [len(one.json("fit")["pins"]) for one in (home, home.at(OTHER))] == [1, 0]


@pytest.fixture
def codex(home):
    for name in ("first", "second", "wanted"):
        home.skill(name, f"{name} " * 40, f"name: {name}\n", root=".codex/skills", body=name)
    config = "[skills]\nmax_context_tokens = 130\n[skills.bundled]\nenabled = false\n"
    return home.write({".codex/config.toml": config + "[features]\nomit_skill_descriptions = false\n"})


@pytest.mark.parametrize("way", [[], ["--raise-budget"]])
def test_codex_is_trimmed_or_raised_for_every_project_and_says_so_when_asked_for_one(codex, way):
    tree = codex.tree()
    command = ("fit", "--agent", "codex", "--keep", "wanted", *way, "--apply")
    refused = codex.run(*command, "--here")
    assert (refused.exit_code, "only for every project" in refused.stdout, codex.tree()) == (1, True, tree)
    result = codex.json(*command)
    assert (result["reached"], result["lines"]) == (True, codex.lines("codex"))


def test_copilot_can_only_trim_and_says_why(home):
    for number in range(16):
        home.skill(f"a{number}", "x" * 1000, f"name: a{number}\n", root=".copilot/skills", body=str(number))
    home.skill("wanted", extra="name: wanted\n", root=".copilot/skills")
    found = ways(home.json("fit", "--agent", "copilot", "--keep", "wanted"))
    assert [kind for kind, way in found.items() if way["reached"]] == ["trim"]
    assert (found["trim"]["proposed"], "cannot have the router" in found["router"]["loses"]) == (True, True)
    assert home.run("fit", "--agent", "copilot", "--keep", "wanted", "--router", "--apply").exit_code == 1


def test_looking_writes_nothing_that_the_user_has_stored(home):
    need("Linux")
    tree = filled(home.settings(), 60).tree()
    home.run("list")
    stored = stored_files(home)
    for command in (["why", "wanted"], ["fit", "--keep", "wanted", "--router"], ["fit", "--budget", "20000"]):
        assert home.run(*command, *AT_200K).exit_code == 0
    assert (home.tree(), stored_files(home)) == (tree, stored)


def test_two_ways_at_once_are_wrong_usage(home):
    assert home.run("fit", "--router", "--raise-budget").exit_code == 2


def test_no_skill_is_said_to_cost_more_than_the_whole_raise(home):
    filled(home.settings(skillListingBudgetFraction=0.04), 150)
    keep = ("fit", "--keep", "skill-000", "--keep", "wanted", "--raise-budget", *AT_200K)
    raised_by = home.json(*keep)["budget"] - home.json("catalog", *AT_200K)["budget"]
    saving = re.search(r"Without wanted, the budget could be ([\d,]+)", home.run(*keep).stdout)[1]
    assert 0 < int(saving.replace(",", "")) <= raised_by


def test_a_plan_for_one_project_suggests_no_fix_for_all(home):
    keep = ("fit", "--keep", "wanted", *AT_200K)
    filled(home.settings(), 150)
    assert home.json(*keep)["fixes"]
    assert home.json(*keep, "--here")["fixes"] == []
