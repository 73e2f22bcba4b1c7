import pytest
from click.testing import CliRunner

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
    assert "a\\x1b[2Jb" in home.run("list").stdout


def test_looking_changes_no_file(home, client):
    home.settings().skill("socks")
    before = home.tree()
    for command in ("list", "catalog", "budget", "duplicates"):
        assert home.run(command).exit_code == 0
    for tab in client.app.state.tabs:
        assert client.get(tab.path).status_code == 200
    assert home.tree() == before
