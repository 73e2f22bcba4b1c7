"""The client is found wherever it is installed, and started as the user would start it."""

import sys

import pytest

from scripted_agent import HELP, stream_of, trial
from skillshelf.agents.claude_code.trials import rule_path
from skillshelf.model.errors import RefusalError
from skillshelf.trials.programs import command_for, find_program


def program(path, text=""):
    path.write_text(text)
    path.chmod(0o755)
    return str(path)


def test_on_windows_a_program_is_found_by_its_ending(tmp_path, monkeypatch):
    program(tmp_path / "claude")  # npm's script for other shells
    executable = program(tmp_path / "claude.exe")
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "win32")
        found = find_program("claude", {"PATH": str(tmp_path)})
    assert found == executable


def test_the_batch_file_of_npm_is_passed_by(tmp_path):
    node = program(tmp_path / ("node.exe" if sys.platform == "win32" else "node"))
    script = program(tmp_path / "codex.cmd", r'endLocal & "%_prog%"  "%dp0%\node_modules\codex\codex.js" %*')
    assert command_for(script, {}) == [node, str(tmp_path / "node_modules/codex/codex.js")]
    native = program(tmp_path / "claude.cmd", r'"%dp0%\node_modules\claude\claude.exe"   %*')
    assert command_for(native, {}) == [str(tmp_path / "node_modules/claude/claude.exe")]


def test_any_other_batch_file_is_refused(tmp_path):
    with pytest.raises(RefusalError, match="batch file"):
        command_for(program(tmp_path / "claude.bat", "call other %*"), {})


@pytest.mark.parametrize(("path", "spelt"), [("/home/me/a", "//home/me/a"), (r"C:\Users\me\a", "//c/Users/me/a")])
def test_paths_in_permission_rules(path, spelt):
    assert rule_path(path) == spelt


def test_a_local_install_of_claude_code_is_found(home, agents):
    local = home / ".claude/local"
    local.mkdir()
    for name in ("claude", "script.json"):
        (agents.folder / name).rename(local / name)
    assert trial(home, "rival-first")["fired"] == 1


def test_codex_may_drop_config_from_its_help(home, agents):
    agents.script(help=HELP.replace("--config", ""))
    assert trial(home, "rival-first", agent="codex")["fired"] == 1


def test_another_providers_default_model_is_left_to_the_client(home, agents, monkeypatch):
    monkeypatch.setenv("CLAUDE_CODE_USE_FOUNDRY", "1")
    agents.script(text=stream_of({"subtype": "init", "model": "theirs"}, {"type": "result", "subtype": "success"}))
    assert trial(home, "x")["model"] == "theirs"
    assert trial(home, "x", "--model", "mine")["model"] == "mine"
    given = [[word for word in run["arguments"] if word.startswith("--model")] for run in agents.runs]
    assert given == [[], ["--model=mine"]]
