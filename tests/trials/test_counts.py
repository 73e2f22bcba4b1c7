"""A run counts for what happened in it, and a result says what it rests on."""

import json
from pathlib import Path

import pytest

from scripted_agent import after, stream_of, trial, trust

CLAUDE_END = {"type": "result", "subtype": "success", "result": "Done."}
CODEX_END = {"type": "turn.completed", "usage": {"input_tokens": 1, "output_tokens": 1}}
CODEX_LOG = "2027-01-01T00:00:00Z  INFO codex_otel.trace_safe: event.name="
CODEX_TURN = f'{CODEX_LOG}"codex.sse_event" event.kind=response.completed input_token_count=1000\n'
CODEX_COMMAND = f'{CODEX_LOG}"codex.tool_result" tool_name=exec_command success=true\n'
ADVICE = "Turn every sock inside out before it goes into the drum."
REACHED = "The model reached the skill in the run without it."


def call(name):
    block = {"type": "tool_use", "name": "Skill", "input": {"skill": name}}
    return stream_of({"type": "assistant", "message": {"content": [block]}}, CLAUDE_END)


def tool_result(text, **more):
    block = {"type": "tool_result", "content": text, **more}
    return stream_of({"type": "user", "message": {"content": [block]}}, CLAUDE_END)


def command(line, output=""):
    item = {"id": "item_0", "type": "command_execution", "command": line, "aggregated_output": output}
    return stream_of({"item": item}, CODEX_END)


def settings_of(run):
    return json.loads(after(run["arguments"], "--settings")[0])


def test_a_plugins_skill_fires_by_its_bare_name(home, agents):
    home.plugin("kit", {"hats": "Blocks hats"})
    agents.script(text=call("hats"))
    assert trial(home, "x", skill="kit:hats")["runs"][0]["chosen"] == ["kit:hats"]


@pytest.mark.parametrize("rival", ["plugin", "personal", "manual only"])
def test_a_bare_name_that_another_skill_has_too_is_not_credited(home, agents, rival):
    home.plugin("kit", {"hats": "Blocks hats"})
    if rival == "plugin":
        home.plugin("bag", {"hats": "Sells hats"})
    else:
        home.skill("hats", "Sells hats", "disable-model-invocation: true\n" if rival == "manual only" else "")
    agents.script(text=call("hats"))
    result = trial(home, "x", skill="kit:hats")
    assert (result["fired"], result["counted"]) == (0, 1)


def test_claude_code_may_not_read_the_skill_in_the_run_without_it(home, agents):
    trial(home, "rival-first", "--baseline")
    denied = [settings_of(run)["permissions"].get("deny") for run in agents.runs]
    assert denied[0] is None
    assert f"Read(/{home / '.claude/skills/socks'})" in denied[1]


@pytest.mark.parametrize(
    ("agent", "text", "error"),
    [
        ("claude-code", tool_result(f"5\t{ADVICE}"), REACHED),
        ("claude-code", tool_result([{"type": "text", "text": ".claude/skills/socks/notes.md:3:wool"}]), REACHED),
        ("claude-code", tool_result(".claude/skills/socks/SKILL.md"), None),
        ("claude-code", tool_result(".claude/skills/socks/SKILL.md: denied", is_error=True), None),
        ("codex", command("python3 show.py ~/.agents/skills/socks/notes.md"), REACHED),
        ("codex", command("grep -rh sock ~", ADVICE), REACHED),
        ("codex", command("cat ~/.agents/skills/socks-old/notes.md", "wool"), None),
        ("codex", command("cat ~/.agents/skills/rival/SKILL.md", ADVICE), None),
    ],
    ids=range(8),
)
def test_a_run_without_the_skill_counts_only_if_it_read_none_of_it(home, agents, agent, text, error):
    for root in (".claude/skills", ".agents/skills"):
        home.skill("socks", "Sorts woollen laundry", root=root, body=f"{ADVICE}\n")
    agents.script(text_without=text)
    runs = trial(home, "rival-first", "--baseline", agent=agent)["runs"]
    assert {run["arm"]: run["error"] for run in runs} == {"with": None, "without": error}


@pytest.mark.parametrize(
    ("body", "log", "counted"),
    [
        ("Steps.", CODEX_TURN + CODEX_COMMAND * 2, 0),
        ("Mind the sandbox.", CODEX_TURN + CODEX_COMMAND, 1),
        ("Mind the sandbox.", "", 0),
        ("Steps.", "", 1),
    ],
    ids=range(4),
)
def test_a_command_that_codex_may_have_hidden_makes_the_run_unknown(home, agents, body, log, counted):
    home.skill("socks", "Sorts woollen laundry", root=".agents/skills", body=body)
    agents.script(text=command("ls"), log=log)
    result = trial(home, "x", agent="codex")
    assert (result["fired"], result["counted"]) == (0, counted)


def with_room_for_one_description(home, monkeypatch):
    home.skill("aprons", "Irons aprons " * 15)
    monkeypatch.setenv("SLASH_COMMAND_TOOL_CHAR_BUDGET", "260")


def test_a_cut_skill_stays_cut_through_its_baseline(home, agents, monkeypatch):
    with_room_for_one_description(home, monkeypatch)
    home.skill("socks", "Sorts woollen laundry " * 9)
    agents.script(use="socks")
    result = trial(home, "rival-first", "--baseline", "--runs", 3)
    assert result["state"] == "name only"
    assert {settings_of(run)["skillOverrides"]["socks"] for run in agents.runs} == {"name-only", "off"}
    assert result["stale"]  # the uses have brought the description back


def test_the_runs_of_a_plugins_skill_that_gets_its_description_back_are_told_apart(home, agents, monkeypatch):
    with_room_for_one_description(home, monkeypatch)
    home.plugin("kit", {"hats": "Blocks felt hats " * 11})
    agents.script(text=call("kit:hats"), use="kit:hats")
    result = trial(home, "x", "--baseline", "--runs", 3, skill="kit:hats")
    assert [run["state"] for run in result["runs"] if run["arm"] == "with"] == ["name only", "described", "described"]
    assert result["state"] == "mixed"
    assert "not the description in 1 run (fired in 1 of 1)" in home.run("trial", "kit:hats", "--show").stdout


@pytest.mark.parametrize("is_trusted", [True, False])
@pytest.mark.parametrize(
    ("file", "settings", "stale"),
    [
        (".claude/settings.json", {"skillOverrides": {"socks": "user-invocable-only"}}, True),
        (".claude/settings.json", {"skillListingMaxDescChars": 10}, True),
        (".claude/settings.json", {"env": {"SLASH_COMMAND_TOOL_CHAR_BUDGET": "10"}}, True),
        ("work/app/.claude/settings.local.json", {"skillOverrides": {"socks": "off"}}, True),
        (".claude/settings.json", {"skillOverrides": {"rival": "off"}}, False),
    ],
)
def test_a_result_is_stale_once_the_skills_line_changes(home, agents, is_trusted, file, settings, stale):
    if not is_trusted:
        trust(home)
    assert not trial(home, "rival-first")["stale"]
    home.write({file: {"json": settings}})
    assert home.json("trial", home / ".claude/skills/socks", "--show")["stale"] is stale


def test_the_default_baseline_gives_a_verdict_and_outlasts_a_later_trial(home, agents):
    first = home.json("trial", "socks", "--request", "rival-first", "--baseline", "--expect", "colour", "--yes")
    assert "It helps" in first["verdict"]
    trial(home, "crash")
    assert first["id"] in home.run("trial", "socks", "--show").stdout
    assert home.json("trial", "socks", "--show", "--id", first["id"])["runs"] == first["runs"]
    assert "Pair them by colour." in home.run("trial", "socks", "--show", "--baseline").stdout
    assert home.run("trial", "socks", "--show", "--id", "nothing").exit_code == 1


def test_the_consent_says_when_a_baseline_is_too_short_for_a_verdict(home, agents):
    arguments = ("trial", "socks", "--request", "x", "--baseline")
    assert "too few" in home.run(*arguments, "--runs", 3).stderr
    assert "too few" not in home.run(*arguments).stderr


def test_trials_stored_in_version_1_open_whole_and_outlast_a_new_one(home, agents):
    text = Path(__file__).with_name("stored-version-1.json").read_text("utf-8")
    skill = home.view().inventory.by_file[str(home / ".claude/skills/socks/SKILL.md")]
    home.write({f".local/share/skillshelf/trials/{skill.id}.json": text})
    trial(home, "no-skill")
    for stored in json.loads(text)["trials"]:
        shown = home.json("trial", "socks", "--show", "--id", stored["id"])
        added = {"state": None, "model": "", "router_text": False, "router_described": False}
        assert shown["runs"] == [run | added for run in stored["runs"]]
        assert (shown["state"], shown["stale"]) == ("described", False)
    home.run("disable", "socks", "--agent", "claude-code", "--to", "manual-only")
    assert home.json("trial", "socks", "--agent", "claude-code", "--show", "--id", stored["id"])["stale"]
