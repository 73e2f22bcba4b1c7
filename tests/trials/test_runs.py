"""The command, against streams recorded from the real clients."""

import json
import subprocess
import sys
import tomllib

import pytest

from scripted_agent import HELP, after, is_alive, trial, wait_for
from skillshelf.trials import processes

both = pytest.mark.parametrize("agent", ["claude-code", "codex"])


@both
def test_a_skill_fires_after_a_rival_and_a_failed_run_counts_for_nothing(home, agents, agent):
    before = home.tree()
    result = trial(home, "rival-first", "--request", "rival-only", "--request", "rate-limit", "--runs", 2, agent=agent)
    assert (result["fired"], result["counted"], len(result["runs"])) == (2, 4, 6)
    assert {run["request"]: (run["chosen"], run["error"]) for run in result["runs"]} == {
        "rival-first": (["rival", "socks"], None),
        "rival-only": (["rival"], None),
        "rate-limit": ([], "Too many requests (429)"),
    }
    assert home.tree() == before
    shown = home.run("trial", "socks", "--agent", agent, "--show").stdout
    assert "fired in 2 of 4" in shown
    assert "chosen instead: rival (2 runs)" in shown


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ({"stream": "crash"}, "status 1. Please sign in."),
        ({"text": 'not JSON\n[1]\n{"type": "assistant", "message": 3}'}, "without an answer"),
        ({"text": "x" * 20_000}, "printed more than 10,000 bytes"),
        (
            {"text": '{"subtype": "model_fallback", "content": "Other"}\n{"type": "result", "subtype": "success"}'},
            "Other",
        ),
    ],
)
def test_a_broken_run_is_printed_with_its_cause(home, agents, monkeypatch, script, cause):
    monkeypatch.setattr(processes, "OUTPUT_LIMIT", 10_000)
    agents.script(**script)
    done = home.run("trial", "socks", "--request", "x", "--runs", 1, "--yes")
    assert done.exit_code == 1
    assert cause in done.stdout
    assert "No run counted" in done.stdout
    assert "fired in" not in done.stdout


def test_a_run_that_takes_too_long_is_ended(home, agents, monkeypatch):
    monkeypatch.setattr(processes, "RUN_SECONDS", 0.3)
    result = trial(home, "hang")
    assert (result["counted"], result["runs"][0]["error"]) == (0, "It timed out after 0.3 seconds.")


def test_no_second_client_starts_while_the_first_is_setting_itself_up(home, agents, monkeypatch):
    monkeypatch.setattr(processes, "RUN_SECONDS", 1)
    agents.script(silent=True)
    result = trial(home, "hang", "--request", "no-skill")
    assert [run["request"] for run in result["runs"]] == ["hang", "no-skill"]


def test_a_signal_ends_the_children_and_prints_what_had_finished(home, agents):
    arguments = home.arguments("trial", "socks", "--request", "rival-first", "--request", "hang", "--yes", "--json")
    with subprocess.Popen([sys.executable, "-m", "skillshelf", *arguments], stdout=subprocess.PIPE) as command:
        hanging = agents.hanging(2)
        command.terminate()
        result = json.load(command.stdout)
    assert (result["fired"], result["counted"], result["planned"], command.returncode) == (2, 2, 6, 1)
    assert len(agents.runs) == 4  # two at a time
    wait_for(lambda: not any(map(is_alive, hanging)))


@both
def test_the_arms_differ(home, agents, agent):
    before = home.tree()
    result = trial(home, "rival-first", "--baseline", "--expect", "BY COLOUR", "--runs", 4, agent=agent)
    assert {(run["arm"], run["passed"], run["tokens"]) for run in result["runs"]} == {
        ("with", True, 4040),
        ("without", False, 1010),
    }
    assert (result["fired"], result["counted"]) == (4, 4)
    assert "It helps: 4 of 4 passed with it, and 0 of 4 without." in result["verdict"]
    assert home.tree() == before
    assert {run["passed"] for run in trial(home, "rival-first", "--baseline", agent=agent)["runs"]} == {None}


@both
def test_a_run_without_the_skill_that_reaches_it_anyway_does_not_count(home, agents, agent):
    agents.script(without="rival-first")
    result = trial(home, "rival-first", "--baseline", "--expect", "colour", agent=agent)
    assert [(bool(run["error"]), run["passed"]) for run in result["runs"] if run["arm"] == "without"] == [(True, None)]


def test_a_plugin_goes_without_its_skill_in_a_copy(home, agents):
    home.plugin("kit", {"hats": "Blocks hats", "boots": "Waxes boots"})
    before = home.tree()
    trial(home, "no-skill", "--baseline", skill="kit:hats")
    copies = [run["copy"] for run in agents.runs if "copy" in run]
    assert copies == [[".claude-plugin/plugin.json", "skills/boots/SKILL.md"]]
    assert home.tree() == before


def test_a_tiny_budget_shows_beside_the_trial_before_it_and_an_edit_makes_it_stale(home, agents, monkeypatch):
    agents.script(stream="rival-first")
    assert trial(home, "sort")["state"] == "described"
    monkeypatch.setenv("SLASH_COMMAND_TOOL_CHAR_BUDGET", "10")  # the run gets it, even with --home
    agents.script(stream="no-skill")
    result = home.json("trial", "socks", "--runs", 1, "--yes")
    assert (result["state"], result["fired"], result["stale"]) == ("name only", 0, False)
    assert result["requests"][0]["before"] == {"fired": 1, "counted": 1}
    home.skill("socks", "Pairs socks")
    assert home.json("trial", "socks", "--show")["stale"]


def test_results_follow_a_skill_that_is_parked(home, agents):
    trial(home, "rival-first", "--not")
    home.run("disable", home / ".claude/skills/socks")
    parked = home / ".claude/skills-disabled/socks"
    assert home.json("trial", parked, "--show")["verdict"] == "It fired in 1 of 1 run where it should not."
    assert "does not load this skill" in home.run("trial", parked, "--yes").stderr


def test_claude_code_gets_no_tool_that_acts(home, agents):
    trial(home, "no-skill")
    arguments = agents.runs[0]["arguments"]
    settings = json.loads(after(arguments, "--settings")[0])
    assert after(arguments, "--tools") + after(arguments, "--permission-mode") == ["Skill,Read,Glob,Grep", "dontAsk"]
    assert {"--strict-mcp-config", "--no-session-persistence"} <= set(arguments)
    assert settings["permissions"] == {"ask": ["Skill"]}
    assert settings["disableAllHooks"] is settings["disableSkillShellExecution"] is True


def test_codex_stays_in_its_sandbox_and_starts_nothing(home, agents):
    trial(home, "no-skill", agent="codex")
    arguments = agents.runs[0]["arguments"]
    config = tomllib.loads("\n".join(after(arguments, "--config")))
    assert after(arguments, "--sandbox") == ["read-only"]
    assert {"--ignore-rules", "--ephemeral"} <= set(arguments)
    assert (config["approval_policy"], config["notify"], config["features"]["hooks"]) == ("never", [], False)
    assert config["web_search"] == "disabled"
    assert config["mcp_servers"]["my.db"]["enabled"] is False


@pytest.mark.parametrize(
    ("command", "output", "chosen"),
    [
        ("bash -lc 'cd ~/.agents/skills/socks && sed -n 1,9p SKILL.md'", "", ["socks"]),
        ("""bash -lc 'ls; cat "$HOME/.agents/skills/socks/SKILL.md"|head'""", "", ["socks"]),
        ("bash -lc 'cat SKILL.md'", "---\nname: socks\n---", ["socks"]),
        ("bash -lc 'ls ~/.agents/skills/socks/SKILL.md'", "", []),
        ("bash -lc 'cat ~/.agents/skills/socks-old/SKILL.md'", "No such file", []),
        ('bash -lc "echo it\'s"', "name: socks", []),
    ],
)
def test_codex_chooses_a_skill_by_reading_it(home, agents, command, output, chosen):
    item = {"type": "command_execution", "command": command, "aggregated_output": output}
    end = {"type": "turn.completed", "usage": {"input_tokens": 1, "output_tokens": 1}}
    agents.script(text=f"{json.dumps({'item': item})}\n{json.dumps(end)}")
    result = trial(home, "x", agent="codex")
    assert (result["runs"][0]["chosen"], result["fired"], result["counted"]) == (chosen, len(chosen), 1)


def test_a_request_stays_text_and_the_run_stays_in_the_given_home(home, agents, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", "/elsewhere")
    agents.script(stream="no-skill")
    trial(home, "--help; $(touch x) ё", "--request", "/socks")
    assert {run["request"] for run in agents.runs} == {"--help; $(touch x) ё", " /socks"}
    run = agents.runs[0]
    assert (run["cwd"], run["env"]["HOME"]) == (str(home.project), str(home.path))
    assert "CLAUDE_CONFIG_DIR" not in run["env"]


def test_nothing_starts_without_consent(home, agents):
    done = home.run("trial", "socks", "--request", "x", "--baseline")
    assert (done.exit_code, done.stdout, agents.calls) == (1, "", [])
    for words in (
        "Claude Code with claude-",
        "10 runs",
        "10 turns or 5 minutes",
        "tokens",
        "provider",
        "as used",
        "--yes",
    ):
        assert words in done.stderr


@pytest.mark.parametrize(
    ("agent", "script", "more", "words"),
    [
        ("claude-code", {"help": HELP.replace("--tools", "--tools-x")}, [], "lacks --tools"),
        ("codex", {"help": HELP.replace("--ignore-rules", "")}, [], "lacks --ignore-rules"),
        ("codex", {"sandbox": "No namespaces."}, [], "No namespaces."),
        ("codex", {"stubborn": True}, [], "would still start the MCP server my.db"),
        ("codex", {}, ["--request", "use $socks"], "without asking the model"),
        ("gemini", {}, [], "cannot run Gemini CLI"),
        ("codex", {}, ["--request", " "], "empty"),
        ("codex", {}, ["--request", "x" * 10_001], "limit is 10,000"),
        ("codex", {}, ["--runs", 20, "--baseline", *(f"--request={n}" for n in range(5))], "240 runs"),
    ],
)
def test_refusals(home, agents, agent, script, more, words):
    agents.script(**script)
    done = home.run(
        "trial",
        home / ".agents/skills/socks" if agent == "gemini" else "socks",
        "--agent",
        agent,
        "--request",
        "x",
        "--yes",
        *more,
    )
    assert (done.exit_code, done.stdout, agents.runs) == (1, "", [])
    assert words in done.stderr


def test_with_no_agent_on_the_path_it_says_so(home, agents, monkeypatch):
    monkeypatch.chdir(agents.folder)
    monkeypatch.setenv("PATH", ".")
    assert "“claude” is not on skillshelf's PATH" in home.run("trial", "socks", "--request", "x", "--yes").stderr


def test_importing_keeps_requests_and_runs_nothing(home, agents):
    home.write({"q.json": {"json": [{"query": "no-skill please", "should_trigger": False}]}})
    assert home.run("trial", "socks", "--import", home / "q.json").exit_code == 0
    assert agents.calls == []
    assert home.json("trial", "socks", "--yes")["verdict"] == "It fired in 0 of 3 runs where it should not."
