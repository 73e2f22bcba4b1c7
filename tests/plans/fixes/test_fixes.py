"""Each fix that is offered is then made, and the disk is the judge."""

import re

import pytest

from drafts import budget, described, session_of, uses
from homes import PROJECT, words_of
from lacking import need
from logs import Rollout, Transcript, long_history
from skillshelf.actions.fixing import apply_fix, fixes
from skillshelf.actions.pins import pin_states
from skillshelf.analysis.advice import advice_for
from skillshelf.analysis.duplicates.grouping import Grouping
from skillshelf.analysis.search.lookup import resolve
from skillshelf.model.errors import RefusalError
from skillshelf.model.placement import State


def offered(home, name="wanted"):
    session = session_of(home)
    return {fix.kind: fix for fix in fixes(session, resolve(session.view.inventory, name))}


def crowded(home, extra=""):
    """`wanted` lacks about half of its room. `kit` holds a spare copy, and `idle` only takes room."""
    home.skill("first", "f" * 200, body="Twin")
    home.skill("wanted", "w" * 200, extra)
    home.plugin("kit", {"tiny": "T"})
    home.skill("first", "f" * 200, root=".claude/plugins/cache/shop/kit/1.0.0/skills", body="Twin")
    home.plugin("idle", {f"a-long-name-of-skill-{n}": f"Idle {n}" for n in range(5)})
    uses(home, **{"kit:first": 1})
    return budget(home, 700, enabledPlugins={"kit@shop": True, "idle@shop": True})


def test_duplicates_are_not_searched_for_when_no_one_copy_could_make_room(home):
    session = session_of(budget(crowded(home), 100, enabledPlugins={"kit@shop": True, "idle@shop": True}))
    kinds = [fix.kind for fix in fixes(session, resolve(session.view.inventory, "wanted"))]
    assert "budget" in kinds
    assert "copy" not in kinds
    assert session.view.inventory.cached(Grouping, lambda: "not searched") == "not searched"


def test_the_fixes_come_least_disruptive_first_and_each_works(home):
    long_history(crowded(home))
    found, tree = offered(home), home.tree()
    assert "wanted" not in described(home)
    assert list(found) == ["use", "router", "shorten", "copy", "pack", "budget"]
    assert home.json("why", "wanted")["fix"].startswith("Use it once: type /wanted")
    assert re.search(r"extra tokens in every request: \d+ at 200k and \d+ at 1M", found["budget"].price)
    for kind in ("copy", "pack", "budget"):
        session = session_of(home)
        assert apply_fix(session, resolve(session.view.inventory, "wanted").key, kind).succeeded
        assert "wanted" in described(home)
        home.run("undo")
    assert home.tree() == tree
    home.run("describe", "wanted", "s" * found["shorten"].limit)
    assert "wanted" in described(home)
    home.run("undo")
    assert "first would lose its description" in found["use"].price
    uses(home, wanted=1, **{"kit:first": 1})
    assert ("wanted" in described(home), "first" in described(home)) == (True, False)


def test_where_names_alone_overflow_a_use_makes_the_raise_small(home):
    for number in range(20):
        home.skill(f"skill-{number}", "x" * 100, body=str(number))
    budget(home, 150).skill("wanted", "w" * 100)
    found = offered(home)
    assert list(found) == ["router", "use-and-budget", "budget"]
    uses(home, wanted=1)
    raised = home.json(*found["use-and-budget"].command)["budget"]
    assert (described(home), f"to {raised} characters" in found["use-and-budget"].action) == (["wanted"], True)


def test_what_would_not_work_is_not_offered(home):
    assert "use" not in offered(crowded(home, "user-invocable: false\n"))
    uses(home, first=9, **{"kit:first": 9})
    home.skill("wanted", "w" * 200)
    assert "use" not in offered(home)
    assert offered(home, "first") == {}


@pytest.mark.parametrize(("days", "advised"), [(0, []), (6, []), (30, ["idle@shop"])])
def test_no_use_is_a_reason_only_when_the_logs_cover_enough(home, days, advised):
    long_history(crowded(home), days=days)
    advice = advice_for(session_of(home).view)
    assert [pack.name for pack in advice.unused_packs] == advised
    assert ("pack" in offered(home)) == bool(advised)
    assert ("28 days and at least 15 conversations" in advice.coverage.sentence) == bool(advised)


def test_a_long_time_with_few_conversations_is_not_enough(home):
    for days_ago in (1, 90):
        Transcript(home).typed("first", days_ago)
    assert not advice_for(session_of(home).view).coverage.enough


def test_a_plan_outlasts_the_next_install_and_is_told_by_pack(home):
    for number in range(40):
        home.skill(f"skill-{number:02}", f"{number} " + "x" * (60 + number), body=str(number))
    home.skill("wanted", "w" * 100)
    result = budget(home, 3000).json("fit", "--keep", "wanted", "--apply")
    assert (result["spare"], [decision["packs"] for decision in result["decisions"]]) == (150, [["Personal"]])
    for length in (10, 70, 130):
        home.skill("a-new-one", "n" * length)
        assert "wanted" in described(home)


def test_a_shadowed_pin_blocks_no_other_and_gets_an_offer(home):
    crowded(home).skill("same", "Mine")
    shadowed = home.skill("same", "The project's", root=f"{PROJECT}/.claude/skills")
    keep = ("fit", "--keep", "wanted", "--keep", shadowed)
    assert home.json(*keep)["fixes"][0]["kind"] == "rival"
    assert (home.run(*keep, "--apply").exit_code, "wanted" in described(home)) == (1, True)
    session = session_of(home)
    apply_fix(session, (skill := resolve(session.view.inventory, str(shadowed))).key, "rival")
    assert session.view.state(skill) is not State.SHADOWED


def test_codex_counts_uses_while_it_sends_only_names(home):
    file = home.skill("wanted", extra="name: wanted\n", root=".codex/skills")
    home.write({".codex/config.toml": "[features]\nomit_skill_descriptions = true\n"})
    Rollout(home).typed("wanted", file)
    assert "would describe your 1 skill in use" in home.run("fit", "--agent", "codex").stdout


def test_no_page_says_that_there_is_nothing_to_do_while_most_is_cut(home, client):
    for number in range(9):
        home.skill(f"skill-{number}", "x" * 100, body=str(number))
    uses(budget(home, 250), **{"skill-0": 3})
    client.app.state.shelf.reconcile()
    for path in ("/fit", "/"):
        assert "Nothing to" not in client.get(path).text


@pytest.mark.parametrize("way", ["button", "command"])
@pytest.mark.parametrize(
    ("name", "off"),
    [
        ("wanted", ["wanted"]),
        ("wanted", ["wanted", "--here"]),
        ("wanted", ["wanted", "--to", "name-only"]),
        ("wanted", ["wanted", "--to", "manual-only", "--here"]),
        ("kit:tiny", ["kit:tiny"]),
        ("kit:tiny", ["--plugin", "kit"]),
        ("kit:tiny", ["--plugin", "kit", "--here"]),
    ],
)
def test_what_a_switch_holds_back_is_fixed_by_switching_it_on(home, name, off, way):
    home.skill("wanted")
    home.plugin("kit", {"tiny": "T"})
    assert offered(home, name) == {}
    assert home.run("disable", *off).exit_code == 0
    fix = offered(home, name)["on"]
    assert fix.price.startswith("It is then described.")
    assert home.run("why", name).stdout.count("skillshelf enable") == 1
    if way == "command":
        assert home.run(*fix.command).exit_code == 0
    else:
        session = session_of(home)
        assert apply_fix(session, resolve(session.view.inventory, name).key, fix.kind).succeeded
    assert name in described(home)


def test_no_switch_is_offered_for_a_skill_that_its_own_file_holds_back(home):
    home.settings().skill("wanted", extra="disable-model-invocation: true\n")
    assert offered(home) == {}


def test_each_budget_has_a_command_of_its_own_that_gives_it(home):
    for number in range(20):
        home.skill(f"skill-{number}", "x" * 100, body=str(number))
    budget(home, 150).skill("wanted", "w" * 100)
    raises = [fix for fix in home.json("why", "wanted")["fixes"] if "budget" in fix["kind"]]
    assert len({fix["command"] for fix in raises}) == 2
    for fix in raises:
        assert home.run(*words_of(fix["command"])[1:]).exit_code == 0
        assert f"to {home.view().window.budget:,} characters" in fix["action"]
        home.run("undo")


@pytest.mark.parametrize("way", ["button", "command"])
def test_codex_gets_a_fix_for_its_missing_descriptions(home, way):
    home.skill("wanted", "Washes", extra="name: wanted\n", root=".codex/skills")
    home.write({".codex/config.toml": "[features]\nomit_skill_descriptions = true\n"})
    session = session_of(home, "codex")
    skill = resolve(session.view.inventory, "wanted")
    (fix,) = [fix for fix in fixes(session, skill) if fix.kind == "descriptions"]
    if way == "command":
        assert home.run(*fix.command).exit_code == 0
    else:
        assert apply_fix(session, skill.key, fix.kind).succeeded
    assert home.view("codex").state(skill) is State.DESCRIBED


def test_the_router_is_offered_and_then_a_pin(home):
    need("Linux")
    session = session_of(crowded(home))
    key = resolve(session.view.inventory, "wanted").key
    assert apply_fix(session, key, "router").succeeded
    assert "router" not in offered(home)
    assert apply_fix(session_of(home), key, "pin").succeeded
    assert [pin.reach for pin in pin_states(session_of(home))] == ["router"]
    assert "pin" not in offered(home)


def test_a_fix_that_is_not_on_offer_changes_nothing(home):
    tree = crowded(home).tree()
    session = session_of(home)
    with pytest.raises(RefusalError, match="no longer works"):
        apply_fix(session, resolve(session.view.inventory, "first").key, "budget")
    assert home.tree() == tree


def test_no_use_is_asked_for_beside_a_raise_that_is_enough_alone(home):
    """The names overflow at 200k, and the descriptions at 1M, so both raises come to the same fixed budget."""
    for number in range(150):
        letter = "a" if number < 20 else "z"
        home.skill(f"{letter * 55}-{number}", "x" * 400, body=str(number))
    home.settings(model="claude-sonnet-4-6").skill("wanted", "w" * 100)
    found = offered(home)
    assert ("budget" in found, "use-and-budget" in found) == (True, False)
