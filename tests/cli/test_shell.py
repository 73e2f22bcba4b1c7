"""The help, completion and progress, as a shell and a terminal get them."""

import os
import shlex
import subprocess
import sys

import click
import pytest
from click.testing import CliRunner

from lacking import need
from skillshelf.cli import skillshelf


def completions(shell, words):
    """What the shell is offered for the last of the words."""
    position = words[-1] if shell == "fish" else str(len(words))
    line = shlex.join(["skillshelf", *filter(None, words)])
    asked = {"_SKILLSHELF_COMPLETE": f"{shell}_complete", "COMP_WORDS": line, "COMP_CWORD": position}
    command = [sys.executable, "-m", "skillshelf"]
    lines = subprocess.check_output(command, env=os.environ | asked, text=True).strip().splitlines()
    if shell == "zsh":
        return lines[1::3]
    return [line.partition(",")[2].partition("\t")[0] for line in lines]


@pytest.mark.parametrize("shell", ["bash", "zsh", "fish"])
def test_a_shell_completes_commands_and_skills(home, shell):
    home.skill("socks")
    home.skill("hats")
    assert completions(shell, ["dis"]) == ["disable"]
    assert completions(shell, [*home.arguments("why"), "so"]) == ["socks"]


@pytest.mark.parametrize("words", [["trial"], ["fit", "--keep"], ["enable", "hats"]])
def test_every_way_to_take_a_skill_completes_it(home, words):
    home.skill("socks")
    assert completions("bash", [*home.arguments(), *words, "so"]) == ["socks"]


def test_bash_completes_past_a_colon_and_without_the_plugin(home):
    home.plugin("zinc", {"wash": "Washes", "dry": "Dries"})
    start = home.arguments("why")
    assert completions("bash", [*start, "zinc", ":"]) == ["dry", "wash"]
    assert completions("bash", [*start, "zinc", ":", "w"]) == ["wash"]
    assert completions("bash", [*start, "wa"]) == ["wash"]


def test_a_name_that_a_shell_would_run_is_not_offered(home):
    home.skill("socks")
    home.skill("so$(date)")
    assert completions("bash", [*home.arguments("why"), "so"]) == ["socks"]


def test_the_help_imports_no_command():
    command = [sys.executable, "-X", "importtime", "-m", "skillshelf", "--help"]
    imported = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert "skillshelf.cli.summaries" in imported
    assert "skillshelf.actions" not in imported


def test_the_help_has_the_first_sentence_of_each_command_and_sets_a_trial_apart():
    printed = CliRunner().invoke(skillshelf, ["--help"], terminal_width=200).stdout
    context = click.Context(skillshelf)
    for name in skillshelf.list_commands(context):
        assert skillshelf.get_command(context, name).get_short_help_str(200) + "\n" in printed
    assert "spend tokens:\n  trial " in printed


# `list` is made slow, and goes on once the test has seen what it waits for.
SLOW_LIST = """
import sys
from skillshelf import cli
from skillshelf.cli import progress, skills
progress._QUIET_SECONDS = 0
skills._warn_of_unread_logs = lambda session: sys.stdin.read()
cli.main()
"""


def test_a_slow_command_shows_progress_on_a_terminal_and_erases_it(home):
    need("POSIX signals")
    screen, terminal = os.openpty()
    command = [sys.executable, "-c", SLOW_LIST, *home.arguments("list")]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=terminal, stderr=terminal) as process:
        os.close(terminal)
        shown = os.read(screen, 1000)
        process.stdin.close()
        while b"found." not in shown:
            shown += os.read(screen, 1000)
    os.close(screen)
    assert shown.startswith(b"\rWorking")
    assert b"   \rNo skills found." in shown


def test_a_pipe_gets_no_progress(home):
    command = [sys.executable, "-c", SLOW_LIST, *home.arguments("list")]
    assert subprocess.run(command, input="", capture_output=True, text=True, check=True).stderr == ""
