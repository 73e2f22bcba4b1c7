"""What the commands that write print of a plan, and when."""

import pytest

from skillshelf.actions import changing


@pytest.mark.parametrize("command", [["duplicates", "dry", "--apply"], ["profile", "apply", "without"]])
@pytest.mark.parametrize("options", [[], ["--json"]])
def test_a_warning_comes_before_the_write(home, monkeypatch, command, options):
    def interrupt(*_):
        raise KeyboardInterrupt

    home.settings().skill("dry")
    home.plugin("kit", {"dry": "Does a thing"})
    home.run("disable", "--plugin", "kit")
    home.run("profile", "save", "without")
    home.run("undo")
    (home / "copy").hardlink_to(home / ".claude/settings.json")
    monkeypatch.setattr(changing, "apply_plan", interrupt)
    result = home.run(*command, *options)
    assert "hard link" in (result.stderr if options else result.stdout)


def test_a_change_of_records_lists_them_and_has_no_effect_on_the_catalog(home):
    home.skill("socks")
    home.run("review")
    home.skill("socks", "Does another thing")
    home.run("review", "--accept")
    (accepted,) = home.json("history")["changes"]
    file = str(home / ".local/share/skillshelf/review.json")
    assert accepted["records"] == [{"file": file, "summary": "Mark socks as seen"}]

    plan = home.json("undo", "--dry-run")
    assert (plan["records"], plan["effect"]) == ([{"file": file, "summary": "Take back: Mark socks as seen"}], "")
    assert "description" not in home.run("undo").stdout
    assert "description" in home.run("disable", "socks").stdout
