"""A trial spends no more than its consent says."""

import os
import signal
import subprocess
import sys

import pytest

from scripted_agent import is_alive, stream_of, trial, wait_for

CODEX_LOG = "2027-01-01T00:00:00Z  INFO codex_otel.trace_safe: event.name="
CODEX_TURN = (
    f'{CODEX_LOG}"codex.sse_event" event.kind=response.completed input_token_count=1000\n'
    f'{CODEX_LOG}"codex.tool_result" tool_name=exec_command success=true\n'
)
REFUSED = {
    "claude-code": {"type": "result", "subtype": "success", "is_error": True, "api_error_status": 401, "result": "401"},
    "codex": {"type": "turn.failed", "error": {"message": "unexpected status 401 Unauthorized: no"}},
}


def spawn(home, tmp_path, setup=""):
    """A trial whose runs hang, in a process and with a temporary folder of its own."""
    (tmp_path / "scratch").mkdir()
    program = f"{setup}\nimport runpy; runpy.run_module('skillshelf', run_name='__main__')"
    arguments = home.arguments("trial", "socks", "--request", "hang", "--runs", 2, "--yes", "--json")
    environment = os.environ | {"TMPDIR": str(tmp_path / "scratch")}
    return subprocess.Popen([sys.executable, "-c", program, *arguments], stdout=subprocess.PIPE, env=environment)


def test_the_runs_end_when_skillshelf_is_killed(home, agents, tmp_path):
    with spawn(home, tmp_path) as command:
        hanging = agents.hanging(2)
        command.kill()
    wait_for(lambda: not any(map(is_alive, hanging)))
    wait_for(lambda: not any((tmp_path / "scratch").iterdir()))


def test_the_time_limit_holds_while_skillshelf_is_suspended(home, agents, tmp_path):
    with spawn(home, tmp_path, "from skillshelf.trials import processes; processes.RUN_SECONDS = 5") as command:
        hanging = agents.hanging(2)
        command.send_signal(signal.SIGSTOP)
        try:
            wait_for(lambda: not any(map(is_alive, hanging)))
        finally:
            command.send_signal(signal.SIGCONT)
        assert command.stdout.read().count(b"It timed out after 5 seconds.") == 2


@pytest.mark.parametrize(
    ("agent", "script"),
    [
        ("claude-code", {"text": stream_of({"type": "result", "subtype": "error_max_turns", "is_error": True})}),
        (
            "claude-code",
            {"text": stream_of(*({"type": "assistant", "message": {"id": n, "content": []}} for n in range(11)))},
        ),
        ("codex", {"stream": "no-skill", "log": CODEX_TURN * 10}),
        (
            "codex",
            {
                "text": stream_of(
                    *({"item": {"id": n, "type": "command_execution", "command": "ls"}} for n in range(11))
                )
            },
        ),
    ],
)
def test_a_run_at_the_turn_limit_is_no_miss(home, agents, agent, script):
    agents.script(**script)
    result = trial(home, "x", agent=agent)
    assert (result["counted"], result["runs"][0]["error"]) == (0, "It was ended at the limit of 10 turns.")


def test_claude_code_is_told_the_turn_limit(home, agents):
    trial(home, "no-skill")
    assert "--max-turns=10" in agents.runs[0]["arguments"]


@pytest.mark.parametrize("agent", REFUSED)
def test_a_refused_sign_in_stops_the_other_runs(home, agents, agent):
    agents.script(text=stream_of(REFUSED[agent]))
    done = home.run("trial", "socks", "--agent", agent, "--request", "x", "--runs", 20, "--yes")
    assert done.exit_code == 1
    assert len(agents.runs) <= 2
    assert "refused the sign-in" in home.run("trial", "socks", "--agent", agent, "--show").stdout


def test_the_log_does_not_crowd_out_the_cause_of_a_failure(home, agents):
    agents.script(stream="rate-limit", text="{}", log="No such model.\n" + CODEX_TURN * 5)
    assert trial(home, "x", agent="codex")["runs"][0]["error"] == "It ended with status 1. No such model."
