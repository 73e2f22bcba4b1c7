"""Causes beyond the catalog. What a rule or a substitution does was seen in the real Claude Code."""

import shutil

import pytest

from homes import skill_text, words_of
from logs import Transcript
from skillshelf.analysis.diagnosis import diagnose
from switch_homes import repository

VISIBLE = "visible"


def why(home, name="mine", *options):
    return home.json("why", name, *options)


def follow(home, found):
    assert home.run(*words_of(found["command"])[1:]).exit_code == 0


def search(client, typed):
    client.app.state.shelf.reconcile()
    return client.get("/", params={"why": typed}).text.partition('id="why"')[2].partition("</section>")[0]


@pytest.mark.parametrize(
    ("root", "cause", "fix"),
    [
        (".agents/skills", "not loaded", "Link its folder into ~/.claude/skills."),
        ("work/app/.agents/skills", "not loaded", "Link its folder into ~/.claude/skills."),
        ("work/app/pkg/web/.claude/skills", "waiting for a path", "Start Claude Code in ~/work/app/pkg/web,"),
        (".claude-work/skills", "not loaded", "Set CLAUDE_CONFIG_DIR to ~/.claude-work,"),
        ("work/other/.claude/skills", "not loaded", "Start Claude Code in ~/work/other,"),
    ],
)
def test_a_skill_where_the_agent_does_not_look_is_found_by_name_and_by_path(home, client, root, cause, fix):
    home.settings().know("work/other").skill("mine-too")
    file = home.skill("mine", root=root)
    for typed in ("mine", str(file), str(file.parent)):
        found = why(home, typed)
        assert (found["path"], found["cause"]) == (str(file), cause)
        assert found["fix"].startswith(fix)
    assert fix in search(client, "mine")
    assert fix in search(client, str(file.parent))
    assert home.run("disable", "mine").exit_code == 1


def test_any_skill_file_is_diagnosed_by_its_path_but_packages_of_others_are_not_searched(home):
    file = home.skill("mine", root="work/app/node_modules/x/.claude/skills")
    assert home.run("why", "mine").exit_code == 1
    assert why(home, file)["path"] == str(file)


def test_the_search_says_when_it_diagnoses_another_skill(home, client):
    home.settings().skill("spreadsheet", "Makes charts")
    for typed in ("spredsheet", "charts", "spread"):
        assert f"No skill is called “{typed}”" in search(client, typed)
        assert ">spreadsheet<" in search(client, typed)
    assert "No skill is called" not in search(client, "Spreadsheet")


def test_the_search_diagnoses_both_namesakes(home, client):
    home.settings().skill("mine")
    home.skill("mine", root="work/app/.claude/skills")
    text = search(client, "mine")
    assert text.index("It is visible") < text.index("Another skill shadows it") < text.index("Rename its folder")


def test_the_command_diagnoses_both_namesakes_the_listed_one_first(home):
    winner, loser = home.settings().skill("mine"), home.skill("mine", root="work/app/.claude/skills")
    result = home.run("why", "mine")
    marks = ("names 2 skills", "File:  ~/.claude/", "It is visible", "File:  ~/work/app/", "shadows it")
    assert result.exit_code == 0
    assert sorted(marks, key=result.stdout.index) == list(marks)
    found = why(home)
    causes = [(each["path"], each["cause"]) for each in (found, *found["namesakes"])]
    assert causes == [(str(winner), VISIBLE), (str(loser), "shadowed")]
    assert why(home, loser)["namesakes"] == []


def test_the_command_given_for_a_namesake_reaches_that_one(home):
    parked = home.settings().skill("mine", root=".claude/skills-disabled")
    other = home.skill("mine", root="work/app/.claude/skills-disabled")
    found = why(home)
    follow(home, next(each for each in (found, *found["namesakes"]) if each["path"] == str(parked)))
    assert (parked.exists(), other.exists()) == (False, True)


def test_one_namesake_is_not_switched_off_with_the_other_unasked(home):
    shutil.rmtree(home.project / ".git")
    winner, loser = repository(home).settings().skill("mine"), home.skill("mine", root="work/app/.claude/skills")
    refused = home.run("disable", winner, "--here")
    assert (refused.exit_code, home.names()) == (1, ["mine"])
    assert home.run("disable", loser, "--here").exit_code == 0
    assert list(home.view().catalog.by_file) == [str(winner)]


@pytest.mark.parametrize(
    ("rule", "denied"),
    [
        ("Skill(mine)", {"mine"}),
        ("Skill(/mine)", {"mine"}),
        ("Skill(mine *)", {"mine", "miner"}),
        ("Skill(mine:*)", {"mine", "miner"}),
        ("Skill(nick)", {"miner"}),
        ("Skill(glaze)", {"kit:glaze"}),
        ("Skill(kit:*)", {"kit:glaze"}),
        ("Skill(*)", {"mine", "miner", "kit:glaze"}),
        ("Skill(min*)", set()),
        ("Skill(MINE)", set()),
        ("Bash(mine)", set()),
    ],
)
def test_a_deny_rule_is_named_for_the_skills_that_it_reaches(home, rule, denied):
    home.settings(permissions={"deny": [rule]}).plugin("kit", {"glaze": "D"})
    home.write({"work/app/.claude/settings.json": {"json": {"permissions": {"deny": ["WebFetch"]}}}})
    home.skill("mine")
    home.skill("miner", extra="name: nick\n")
    view = home.view()
    found = {skill.name: diagnose(view, skill) for skill in view.inventory.skills if skill.enabled}
    assert {name for name, diagnosis in found.items() if diagnosis.cause == "denied"} == denied
    assert all(found[name].fix == f"Remove {rule} from permissions.deny in ~/.claude/settings.json." for name in denied)


@pytest.mark.parametrize("key", ["kit:mine", "mine"])
def test_an_override_of_a_plugins_skill_is_named_as_ignored(home, key):
    home.settings(skillOverrides={key: "off"}).plugin("kit", {"mine": "D", "other": "D"})
    assert (why(home)["cause"], why(home, "other")["cause"]) == ("switch ignored", VISIBLE)
    follow(home, why(home))
    assert home.names() == ["kit:other"]


def test_an_override_by_alias_or_in_a_void_file_is_named_as_ignored(home):
    home.settings(skillOverrides={"nick": "off"}).skill("mine", extra="name: nick\n")
    assert "goes by the folder's name" in why(home)["explanation"]
    home.settings(skillOverrides={"mine": "off"}, model=5)
    assert "the file is not used" in why(home)["explanation"]
    file = home / ".claude/settings.json"
    file.write_bytes(file.read_text().encode("utf-16"))
    assert "the file is not used" in why(home)["explanation"]


@pytest.mark.parametrize(
    ("rule", "explained"),
    [
        ('path = "{HOME}/.codex/plugins/cache/shop/kit/1.0.0/skills/mine/SKILL.md"', "another version"),
        ('path = "{HOME}/.codex/plugins/cache/shop/kit/1.1.0/skills/mine"', "names the folder"),
        ('name = "mine"', "whole name is kit:mine"),
        ('path = "{HOME}/gone/mine/SKILL.md"', None),
    ],
)
def test_a_codex_rule_that_misses_its_skill_is_named(home, rule, explained):
    folder = ".codex/plugins/cache/shop/kit/1.1.0"
    config = f'[plugins."kit@shop"]\nenabled = true\n[[skills.config]]\n{rule}\nenabled = false\n'
    home.write({f"{folder}/.codex-plugin/plugin.json": {"json": {"name": "kit"}}, ".codex/config.toml": config})
    home.skill("mine", root=f"{folder}/skills")
    found = why(home, "kit:mine", "--agent", "codex")
    assert (found["cause"] == "switch ignored") == bool(explained)
    assert (explained or "") in found["explanation"]


@pytest.mark.parametrize("switches", [{}, {"kit@shop": False}])
def test_the_command_given_for_a_plugin_that_is_off_turns_it_on(home, switches):
    home.plugin("kit", {"mine": "D"})
    follow(home, why(home.settings(enabledPlugins=switches)))
    assert home.names() == ["kit:mine"]


@pytest.mark.parametrize(
    ("body", "extra", "settings", "stops"),
    [
        ("```\nStatus: !`tool --list`\n```", "", {}, True),
        ("!`git status && npm test`", "", {}, True),
        ("!`echo $(date)`", "", {}, True),
        ("!`git log -1 | head -3`", "", {}, False),
        ("!`tool --list`", "allowed-tools: Bash(tool *)\n", {}, False),
        ("!`tool`", "", {"permissions": {"allow": ["Bash(tool:*)"]}}, False),
        ("!`tool`", "", {"disableSkillShellExecution": True}, False),
        ("! `tool`", "", {}, False),
        ("!`jq . file`, !`git describe`", "", {}, False),
        ("!`echo a > file`", "", {}, True),
        ("!`cat file 2>/dev/null`", "", {}, False),
        ("!`ls ~/notes`", "", {}, True),
        ("!`tool`", "", {"permissions": {"defaultMode": "auto"}}, False),
        ("!`touch file`", "", {"permissions": {"defaultMode": "acceptEdits"}}, False),
        ("!`git log -1`", "", {"permissions": {"ask": ["Bash(git log:*)"]}}, True),
        ("!`tool`", "", {"permissions": {"ask": ["Bash(tool)"], "allow": ["Bash(tool)"]}}, True),
        ("!`tool`", "", {"permissions": {"ask": ["Bash(tool)"], "defaultMode": "auto"}}, False),
        ("!`ls`", "", {"permissions": {"deny": ["Bash"], "defaultMode": "auto"}}, True),
    ],
)
def test_a_substitution_that_needs_approval_is_named(home, body, extra, settings, stops):
    home.settings(**settings).skill("mine", extra=extra, body=body)
    assert why(home)["cause"] == ("fails to start" if stops else VISIBLE)


def test_a_substitution_is_said_to_stop_the_skill_only_in_the_modes_where_it_does(home):
    home.settings().skill("mine", body="!`tool`")
    assert "In auto mode, the default of an interactive conversation, it starts" in why(home)["explanation"]
    home.settings(permissions={"defaultMode": "default"})
    home.write({"work/app/.claude/settings.json": {"json": {"permissions": {"defaultMode": "auto"}}}})
    assert "does not start, as permissions.defaultMode is default" in why(home)["explanation"]


def test_the_last_logged_call_decides_whether_a_substitution_is_blamed(home):
    home.settings().skill("mine", body="!`ls absent`")
    transcript = Transcript(home).refused("mine", 'Shell command failed for pattern "!`ls absent`"', days_ago=1)
    assert "ls absent" in why(home)["explanation"]
    transcript.chosen("mine")
    assert why(home)["cause"] == "in use"


def test_invalid_yaml_is_named_before_the_budget(home):
    home.write({".claude/skills/mine/SKILL.md": "---\ndescription: Tidy up\nother: [a\n  b: c: d\n---\nSteps.\n"})
    assert why(home, "mine", "--window", "200k")["cause"] == "description misread"


@pytest.mark.parametrize(("event", "loads"), [("SessionStart", True), ("Stop", False)])
def test_a_skill_that_a_start_hook_loads_is_not_called_unused(home, event, loads):
    folder = home.settings().plugin("kit", {"mine": "D"})
    hook = {"type": "command", "command": '"${CLAUDE_PLUGIN_ROOT}/hooks/launch" begin'}
    home.write({folder / "hooks/hooks.json": {"json": {"hooks": {event: [{"hooks": [hook]}]}}}})
    home.write({folder / "hooks/launch": 'exec sh "$1"', folder / "hooks/begin": 'cat "$ROOT/skills/mine/SKILL.md"'})
    found = why(home)
    assert ("loads it at each start" in found["explanation"], found["cause"] == "in use") == (loads, loads)
    assert bool(home.json("list", "--show", "no-use")["skills"]) != loads
    view = home.view()
    assert view.usage.of(view.inventory.by_file[found["path"]]).least_uses == loads


def test_not_chosen_is_said_only_of_conversations_that_described_it(home):
    home.settings().write({"work/other/.git/HEAD": "", "work/app/.claude/skills/mine/SKILL.md": skill_text("D")})
    Transcript(home, project="work/other").lists(["- mine: A namesake"])
    assert "not cho" not in home.run("why", "mine").stdout
    assert why(home)["cause"] == VISIBLE
    Transcript(home).lists(["- mine"])
    assert why(home)["cause"] == VISIBLE
    Transcript(home).lists(["- mine: D"])
    assert "was not chosen" in why(home)["headline"]
    assert why(home)["cause"] == "visible and never chosen"
