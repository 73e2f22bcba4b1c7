import os

import pytest

from homes import skill_text, words_of
from lacking import need
from skillshelf.analysis.search.lookup import resolve

SKILL = ".claude/skills/mine/SKILL.md"


def why(home, name="mine", *options):
    return home.json("why", name, *options)


def used(home, **counts):
    usage = {name: {"usageCount": number, "lastUsedAt": "{DAYS_AGO:2}"} for name, number in counts.items()}
    home.write({".claude.json": {"json": {"skillUsage": usage}}})


@pytest.mark.parametrize(
    ("files", "cause", "explained", "fix"),
    [
        ({".claude/skills-disabled/mine/SKILL.md": skill_text("D")}, "off", "disabled folder", "Switch it on"),
        ({".claude/skills/group/mine/SKILL.md": skill_text("D")}, "not loaded", "nested too deep", "folder of its own"),
        ({".claude/skills/mine/skill.md": skill_text("D")}, "not loaded", "named skill.md", "Rename it to SKILL.md"),
        ({".claude/skills/mine": {"link": "gone"}}, "not loaded", "broken", "Point the link"),
        ({SKILL: "x" * 1_000_100}, "not loaded", "over the limit", "Keep SKILL.md"),
        ({".claude/plugins/cache/m/p/1/skills/mine/SKILL.md": "x"}, "not loaded", "cached", "Install or update"),
        ({SKILL: skill_text("D", "disable-model-invocation: true\n")}, "manual only", "type its name", "Type /mine"),
        ({SKILL: skill_text("D", "paths: src/*.rs\n")}, "waiting for a path", "src/*.rs", "remove paths"),
        ({SKILL: "---\ndescription: Fixes bug #12 fast\n---\n"}, "description misread", "“Fixes bug”", "quotes"),
        ({SKILL: "---\ndescription: One --- two\n---\n"}, "description misread", "“One”", "single dash"),
        ({SKILL: skill_text("D")}, "visible", "whole description", "Try a request"),
    ],
)
def test_a_file_gets_its_one_cause_and_its_fix(home, files, cause, explained, fix):
    if "skill.md" in explained:
        need("names that differ only in case")
    found = why(home.settings().write(files))
    assert found["cause"] == cause
    assert explained in found["explanation"]
    assert fix in found["fix"]


@pytest.mark.parametrize(("override", "cause"), [("name-only", "name only"), ("user-invocable-only", "manual only")])
def test_an_override_is_traced_to_its_settings_file(home, override, cause):
    home.settings(skillOverrides={"mine": override}).skill("mine")
    found = why(home)
    assert (found["cause"], found["fix"]) == (cause, "Remove “mine” from skillOverrides in ~/.claude/settings.json.")


def test_a_skill_of_a_plugin_that_is_off_is_found_without_its_prefix_and_names_the_plugin(home):
    home.settings().plugin("kit", {"mine": "D"}, enabled=False)
    for name in ("kit:mine", "mine"):
        found = why(home, name)
        assert (found["name"], found["cause"]) == ("kit:mine", "not loaded")
        assert found["fix"].endswith("skillshelf enable --plugin kit@shop")


def test_a_plugin_skill_that_is_unlisted_for_its_yaml_is_misread_and_not_manual(home):
    folder = home.settings().plugin("kit", {"mine": "D"})
    (folder / "skills/mine/SKILL.md").write_text("---\ndescription: Tidy up\nother: [a\n  b: c: d\n---\n")
    assert why(home, "kit:mine")["cause"] == "description misread"


def test_the_loser_of_a_name_names_the_winner(home):
    home.settings().skill("mine")
    loser = home.skill("mine", root="work/app/.claude/skills")
    found = why(home, loser.parent)
    assert found["cause"] == "shadowed"
    assert "~/.claude/skills/mine/SKILL.md has its name" in found["explanation"]


def test_an_unknown_name_is_refused_with_the_nearest_ones(home):
    home.skill("pdf-forms")
    refused = home.run("why", "pdf")
    assert (refused.exit_code, refused.stdout) == (1, "")
    assert "Did you mean pdf-forms?" in refused.stderr


def test_a_cut_at_the_cap_shows_the_lost_words_whole(home):
    home.settings(skillListingMaxDescChars=20).skill("mine", "Fills in any spreadsheet, chart or table")
    found = why(home)
    assert (found["cause"], found["lost_text"]) == ("cut at the cap", "spreadsheet, chart or table")
    assert "first 19 of its 40 characters" in found["explanation"]


def crowd(home, budget):
    home.settings(env={"SLASH_COMMAND_TOOL_CHAR_BUDGET": str(budget)})
    for name, length in (("aaaa", 100), ("mine", 150), ("yyyy", 10), ("zzzz", 120)):
        home.skill(name, name[0] * length)
    used(home, zzzz=5)


def test_dropped_for_budget_says_by_how_much_and_behind_whom(home):
    crowd(home, 300)
    found = why(home)
    assert found["cause"] == "dropped for budget"
    # zzzz is first for its uses and aaaa for its place. yyyy only got what was left over.
    behind = [{"name": "zzzz", "cost": 129}, {"name": "aaaa", "cost": 109}]
    assert found["shortfall"] == {"needs": 152, "left": 37, "over": 115, "behind": behind, "unit": "columns"}
    assert words_of(found["command"])[:6] == ["skillshelf", "fit", "--keep", "mine", "--home", str(home.path)]
    for budget, cause in ((300 + 114, "dropped for budget"), (300 + 115, "visible")):
        crowd(home, budget)
        assert {why(home, name)["cause"] for name in ("mine", "yyyy")} >= {cause}


def test_the_cause_follows_the_model_and_the_project(home):
    home.skill("mine")
    assert why(home, "mine", "--window", "200k")["cause"] == "dropped for budget"
    assert why(home, "mine", "--window", "200k")["shortfall"]["left"] < 0
    assert why(home, "mine", "--window", "1M")["cause"] == "visible"
    home.write({"work/app/.claude/settings.json": {"json": {"skillOverrides": {"mine": "off"}}}})
    assert why(home)["cause"] == "off"


def test_a_description_that_is_not_sent_at_all_is_blamed_on_the_budget_first(home):
    home.write({SKILL: "---\ndescription: Fixes bug #12 fast\n---\n"})
    assert why(home, "mine", "--window", "200k")["cause"] == "dropped for budget"


def test_a_skill_in_use_is_said_to_work(home):
    home.settings().skill("mine")
    used(home, mine=3)
    assert why(home)["cause"] == "in use"
    assert "Used 3 times" in home.run("why", "/mine").stdout


def test_the_command_given_for_a_parked_skill_removes_the_cause(home):
    home.settings().skill("mine", root=".claude/skills-disabled")
    assert home.run(*words_of(why(home)["command"])[1:]).exit_code == 0
    assert why(home)["cause"] == "visible"


def test_a_pipe_is_diagnosed_without_being_opened(home):
    home.write({".claude/skills/mine": {"dir": True}})
    os.mkfifo(home / SKILL)
    assert "pipe" in why(home)["explanation"]


def test_the_overview_diagnoses_the_very_name_before_a_longer_one(home, client):
    crowd(home, 300)
    home.skill("a-mine")
    client.app.state.shelf.reconcile()
    text = client.get("/", params={"why": "Mine"}).text
    assert "dropped for budget" in text
    assert f'id="fit-{resolve(home.view().inventory, "mine").id}"' in text
    assert "a-mine" in text.partition("Other matches")[2].partition("</section>")[0]
    assert "No skill here matches" in client.get("/", params={"why": "absent"}).text
