"""A trial runs no hook, so it hands each run the text that the router would."""

import json
import tomllib

import pytest

from scripted_agent import HELP, after, trial, trust
from skillshelf.agents.codex.hooks import trust_hash
from skillshelf.analysis.routing import installed_hooks
from skillshelf.model.notes import MATCHES_LEAD, PINS_LEAD

REQUEST = "sort my woollen laundry"
AWKWARD = 'Folds "shirts" \\ $(date) 茶'


@pytest.fixture
def cut(home, agents):
    """Claude Code has only the names of socks and of rival, which is pinned."""
    home.skill("rival", AWKWARD, "name: rival\n")
    home.settings(skillOverrides={"socks": "name-only", "rival": "name-only"})
    home.run("pin", "rival", "--agent", "claude-code")
    agents.script(stream="no-skill", help=f"{HELP} --input-format")


def router(home, state, agent="claude-code"):
    assert home.run("router", state, "--agent", agent).exit_code == 0


def blocks_of(run):
    return [block["text"] for block in json.loads(run["request"])["message"]["content"]]


def consent(home, request=REQUEST):
    return home.run("trial", "socks", "--agent", "claude-code", "--request", request, "--runs", 2).stderr


def test_with_the_router_off_a_run_gets_only_the_request(home, agents, cut):
    assert "router" not in consent(home)
    result = trial(home, REQUEST)
    assert agents.runs[0]["request"] == REQUEST
    assert (result["router"], result["runs"][0]["router_text"]) == (False, False)


def test_claude_code_gets_both_notes_before_the_request_with_hooks_off(home, agents, cut):
    router(home, "on")
    result = trial(home, REQUEST, "--baseline")
    pins, matches, request = blocks_of(agents.runs[0])
    assert f"SessionStart hook additional context: {PINS_LEAD}\n- rival: {AWKWARD}\n" in pins
    assert f"UserPromptSubmit hook additional context: {MATCHES_LEAD}\n- socks: Sorts woollen laundry\n" in matches
    assert request == REQUEST
    assert blocks_of(agents.runs[1]) == [pins, request]
    assert json.loads(after(agents.runs[0]["arguments"], "--settings")[0])["disableAllHooks"]
    given = {run["arm"]: (run["router_text"], run["router_described"]) for run in result["runs"]}
    assert given == {"with": (True, True), "without": (True, False)}


def test_the_run_without_a_pin_is_not_told_of_it(home, agents, cut):
    home.run("pin", "socks", "--agent", "claude-code")
    router(home, "on")
    trial(home, REQUEST, "--baseline")
    assert ["- socks:" in run["request"] for run in agents.runs] == [True, False]


def test_the_consent_counts_the_text_of_every_turn(home, cut):
    router(home, "on")
    text = f"{PINS_LEAD}\n- rival: {AWKWARD}\n\n{MATCHES_LEAD}\n- socks: Sorts woollen laundry"
    tokens = int(consent(home).partition("which makes ")[2].split()[0])
    assert tokens == pytest.approx(2 * 2 * len(text.encode()) / 4, abs=4)


def test_a_router_with_nothing_to_add_is_not_said_to_add_anything(home, agents, cut):
    home.run("unpin", "--all")
    router(home, "on")
    assert "would add nothing" in consent(home, "hello")
    result = trial(home, "hello")
    assert agents.runs[0]["request"] == "hello"
    assert (result["router"], result["runs"][0]["router_text"]) == (True, False)


def test_a_router_that_is_stopped_gives_no_text(home, agents, cut):
    router(home, "on")
    home.write({"work/app/.claude/settings.json": {"json": {"disableAllHooks": True}}})
    assert not trial(home, REQUEST)["router"]
    assert agents.runs[0]["request"] == REQUEST


def test_an_untrusted_projects_skills_are_not_offered(home, agents, cut):
    home.skill("local", "Sorts woollen laundry too", root="work/app/.claude/skills")
    home.settings(skillOverrides={"socks": "name-only", "local": "name-only"})
    router(home, "on")
    trial(home, REQUEST)
    trust(home)
    trial(home, REQUEST)
    assert ["- local:" in run["request"] for run in agents.runs] == [True, False]


def test_a_client_that_cannot_take_the_text_is_refused(home, agents, cut):
    router(home, "on")
    agents.script(stream="no-skill")
    assert (
        "lacks --input-format" in home.run("trial", "socks", "--agent", "claude-code", "--request", "x", "--yes").stderr
    )
    assert not agents.runs


def test_a_result_goes_stale_both_ways_and_is_compared(home, client, cut):
    def is_stale(result):
        return home.json("trial", "socks", "--agent", "claude-code", "--show", "--id", result["id"])["stale"]

    before = trial(home, REQUEST)
    router(home, "on")
    with_router = trial(home, REQUEST)
    assert (is_stale(before), is_stale(with_router)) == (True, False)

    shown = home.run("trial", "socks", "--agent", "claude-code", "--show").stdout
    assert "0 of 1 with the router's text; before, fired in 0 of 1 without the router" in shown
    skill = home.view().inventory.by_file[str(home / ".claude/skills/socks/SKILL.md")]
    assert "fired in 0 of 1 without the router" in client.get(f"/skills/{skill.id}?agent=claude-code").text

    router(home, "off")
    assert (is_stale(before), is_stale(with_router)) == (False, True)


def test_codex_gets_the_text_after_the_users_own_instructions_once_it_trusts_the_hooks(home, agents):
    agents.script(stream="no-skill")
    config = 'developer_instructions = "Be \\"brief\\"."\nfeatures.omit_skill_descriptions = true\n'
    home.write({".codex/config.toml": config})
    router(home, "on", "codex")
    assert not trial(home, REQUEST, agent="codex")["router"]

    for hook, event in zip(
        installed_hooks(home.view("codex"), "router"), ("session_start", "user_prompt_submit"), strict=True
    ):
        config += f'hooks.state."{{HOME}}/.codex/hooks.json:{event}:0:0".trusted_hash = "{trust_hash(hook)}"\n'
    home.write({".codex/config.toml": config})
    trial(home, REQUEST, "--baseline", agent="codex")
    untrusted, given, without = (tomllib.loads("\n".join(after(run["arguments"], "--config"))) for run in agents.runs)
    line = f"- socks: Sorts woollen laundry (file: {home / '.agents/skills/socks/SKILL.md'})"
    assert given["developer_instructions"] == f'Be "brief".\n\n{MATCHES_LEAD}\n{line}'
    assert given["features"]["hooks"] is False
    assert "developer_instructions" not in untrusted | without
    assert [run["request"] for run in agents.runs] == [REQUEST] * 3
