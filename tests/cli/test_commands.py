import os
import subprocess
import sys

import pytest
from click.testing import CliRunner

from pages import every_page
from skillshelf.cli import skillshelf


def test_list_gives_the_real_path_of_a_linked_skill(home):
    path = home.skill("socks", root="store")
    home.write({".claude/skills/socks": {"link": "../../store/socks"}})
    (skill,) = home.json("list")["skills"]
    assert (skill["name"], skill["path"], skill["enabled"]) == ("socks", str(path), True)


def test_catalog_prints_the_text(home):
    home.settings().skill("socks", "Sorts socks")
    assert home.run("catalog").stdout == "- socks: Sorts socks\n"


def test_budget_shows_a_typed_window_beside_the_usual_two(home):
    windows = home.json("budget", "--window", "500k")["windows"]
    assert [(window["label"], window["budget"]) for window in windows] == [
        ("200k", 6000),
        ("500k", 15000),
        ("1M", 30000),
    ]


def test_options_may_stand_before_the_command(home):
    home.settings().skill("socks", "Sorts socks")
    assert CliRunner().invoke(skillshelf, [*home.arguments(), "catalog"]).stdout == "- socks: Sorts socks\n"


@pytest.mark.parametrize("window", ["0", "-5", "lots", "9" * 400])
def test_a_wrong_window_is_wrong_usage(home, window):
    assert home.run("budget", "--window", window).exit_code == 2


def test_an_ambiguous_name_lists_the_candidates_and_a_path_settles_it(home):
    home.skill("socks")
    home.skill("socks", root="work/app/.claude/skills")
    result = home.run("disable", "socks")
    assert result.exit_code == 1
    assert "~/work/app/.claude/skills/socks/SKILL.md" in result.stderr
    assert home.run("disable", "~/.claude/skills/socks").exit_code == 0
    assert home.run("enable", "~/.claude/skills/socks").exit_code == 0


def test_a_name_cannot_drive_the_terminal(home):
    home.skill("a\x1b[2Jb")
    assert "a\\x1b[2Jb" in home.run("list", "--show", "all").stdout


def test_looking_changes_no_file(home, client):
    home.settings().skill("socks")
    before = home.tree()
    for command in ("list", "catalog", "budget", "duplicates"):
        assert home.run(command).exit_code == 0
    for path in every_page(client):
        assert client.get(path).status_code == 200
    assert home.tree() == before


def test_options_may_stand_before_or_inside_a_command_of_two_words(home):
    for words in ([*home.arguments(), "profile", "list"], ["profile", *home.arguments(), "list"]):
        assert "No profiles yet" in CliRunner().invoke(skillshelf, words).stdout


def test_a_mistyped_command_after_options_starts_no_dashboard(home):
    result = CliRunner().invoke(skillshelf, [*home.arguments(), "lsit"])
    assert (result.exit_code, "Did you mean 'list'?" in result.stderr) == (2, True)


@pytest.mark.parametrize("words", [["enable", "socks"], ["reapply"], ["profile", "apply", "now"]])
def test_asking_for_what_is_already_so_succeeds_and_says_so(home, words):
    home.skill("socks")
    home.run("profile", "save", "now")
    result = home.run(*words)
    assert (result.exit_code, result.stdout.splitlines()[-1]) == (0, "Nothing was changed.")
    assert (home.json(*words)["applied"], home.json("history")["changes"]) == (False, [])


@pytest.mark.parametrize(("typed", "hint"), [("sokcs", "socks"), ("was", "zinc:wash"), ("zinc", "--plugin zinc")])
def test_a_near_miss_is_suggested_and_not_switched(home, typed, hint):
    home.skill("socks")
    home.plugin("zinc", {"wash": "Washes"})
    tree, result = home.tree(), home.run("disable", typed)
    assert (result.exit_code, f"Did you mean {hint}" in result.stderr, home.tree()) == (1, True, tree)


def test_an_empty_name_switches_nothing(home):
    home.settings().skill("socks")
    assert home.run("disable", "").exit_code == 2


def test_a_name_with_a_line_break_keeps_to_its_row(home):
    home.skill("a\nb")
    assert home.run("list", "--show", "all").stdout.splitlines()[1].startswith("a\\nb  ")


def test_output_that_cannot_be_written_ends_without_a_traceback(home):
    home.skill("socks")
    reading, closed = os.pipe()
    os.close(reading)
    with open(closed, "wb") as pipe, open(os.devnull, "rb") as read_only:
        for stdout, lines in ((pipe, 0), (read_only, 1)):
            command = [sys.executable, "-m", "skillshelf", *home.arguments("list")]
            result = subprocess.run(command, stdout=stdout, stderr=subprocess.PIPE, text=True, check=False)
            assert (result.returncode, len(result.stderr.splitlines())) == (1, lines), result.stderr
