import pytest

WARNING = "then cannot load"


@pytest.fixture(autouse=True)
def skills(home):
    home.skill("plan", body="Then run /fire.")
    home.skill("notes", body="See also /fire.")
    home.skill("fire")


@pytest.mark.parametrize("options", [(), ("--here",), ("--to", "manual-only"), ("--dry-run",)])
def test_a_switch_names_the_callers_that_stay_on(home, options):
    result = home.run("disable", "fire", *options)
    assert result.exit_code == 0
    assert "plan stays on and calls fire," in result.output
    assert "notes" not in result.output


@pytest.mark.parametrize("arguments", [("fire", "plan"), ("fire", "--to", "name-only"), ("plan",)])
def test_no_caller_is_named_if_no_call_breaks(home, arguments):
    assert WARNING not in home.run("disable", *arguments).output


def test_a_call_holds_if_a_namesake_takes_over(home):
    home.skill("fire", root=home.project / ".claude/skills")
    result = home.run("disable", home / ".claude/skills/fire")
    assert (result.exit_code, WARNING in result.output) == (0, False)


def test_a_whole_plugin_names_the_callers_outside_it(home):
    home.plugin("kiln", {"glaze": "Glazes"})
    home.skill("finish", body="Use kiln:glaze next.")
    assert "finish stays on and calls kiln:glaze," in home.run("disable", "--plugin", "kiln").output


def test_only_here_says_that_the_call_breaks_in_the_other_projects(home):
    (warning,) = (line for line in home.run("enable", "fire", "--only-here").output.splitlines() if WARNING in line)
    assert "in your other projects" in warning


def test_many_callers_are_all_named(home):
    for name in ("a", "b", "c", "d"):
        home.skill(name, body="Run /fire.")
    assert f"{WARNING}: d, plan." in home.run("disable", "fire").output
