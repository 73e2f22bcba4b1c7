import pytest

from switch_homes import git, hook, named, repository

OTHER = "work/other"


def only_here(home, *selection):
    return home.run("enable", *selection, "--only-here")


@pytest.mark.parametrize(
    "earlier", [(), ("disable", "a"), ("disable", "a", "--here"), ("disable", "a", "--to", "name-only")]
)
def test_a_skill_is_on_here_alone_and_one_undo_takes_that_back(home, earlier):
    home.know(OTHER).skill("a")
    home.skill("b")
    if earlier:
        home.run(*earlier)
    tree = home.tree()

    result = only_here(home, "a")
    assert result.exit_code == 0, result.output
    assert (home.names(), home.names(OTHER)) == (["a", "b"], ["b"])
    assert home.lines()[0] == "- a: Does a thing"
    assert home.json("history")["came_back"] == []

    result = home.run("undo")
    assert (result.exit_code, home.tree()) == (0, tree), result.output
    assert home.json("history")["came_back"] == []


@pytest.mark.parametrize("enabled", [True, False])
@pytest.mark.parametrize("selection", [("--plugin", "kit"), ("--pack", "kit@shop"), ("kit:a", "kit:b")])
def test_a_plugin_is_on_here_alone(home, selection, enabled):
    home.know(OTHER).plugin("kit", {"a": "A", "b": "B"}, enabled=enabled)
    tree = home.tree()
    assert only_here(home, *selection).exit_code == 0
    assert (home.names(), home.names(OTHER)) == (["kit:a", "kit:b"], [])
    assert (home.run("undo").exit_code, home.tree()) == (0, tree)


def test_a_second_time_changes_nothing(home):
    home.skill("a")
    only_here(home, "a")
    assert only_here(home, "a").exit_code == 0
    assert len(home.json("history")["changes"]) == 1


@pytest.mark.parametrize("has_hook", [False, True])
def test_one_skill_of_a_plugin_is_refused_with_the_whole_plugin_as_the_way(home, has_hook):
    folder = home.plugin("kit", {"a": "A"} if has_hook else {"a": "A", "b": "B"})
    if has_hook:
        home.write({folder / "hooks/hooks.json": {"json": hook("true")}})
    tree = home.tree()
    result = only_here(home, "kit:a")
    assert (result.exit_code, home.tree()) == (1, tree)
    assert "the whole plugin kit@shop" in result.output


@pytest.mark.parametrize(("agent", "folder"), [("codex", ".codex"), ("gemini", ".gemini")])
def test_an_agent_that_cannot_be_that_narrow_keeps_the_skill_everywhere(home, agent, folder):
    named(home.know(OTHER), "a", ".agents/skills")
    home.write({f"{folder}/skills": {"dir": True}, ".claude/skills/a": {"link": "../../.agents/skills/a"}})
    result = only_here(home, "a")
    assert result.exit_code == 1
    assert (home.names(), home.names(OTHER)) == (["a"], [])
    assert home.names(agent=agent) == home.names(OTHER, agent) == ["a"]


def test_nothing_goes_off_if_the_exception_cannot_be_written(home):
    home.skill("a")
    repository(home)
    home.write({home.project / ".claude/settings.local.json": "{}"})
    git(home, "add", "-f", ".claude/settings.local.json")
    tree = home.tree()
    result = only_here(home, "a")
    assert (result.exit_code, home.tree()) == (1, tree)
    assert "Git tracks it" in result.output


def test_another_projects_own_choice_stays_and_is_named(home):
    home.know(OTHER).skill("a")
    only_here(home.at(OTHER), "a")
    home.run("enable", "a", "--agent", "claude-code")
    result = only_here(home, "a")
    assert "Still on in" in result.output
    assert (home.names(), home.names(OTHER), home.know("work/third").names("work/third")) == (["a"], ["a"], [])


def test_a_projects_own_skill_needs_no_setting_for_the_others(home):
    home.skill("a", root=home.project / ".claude/skills")
    tree = home.tree()
    assert (only_here(home, "a").exit_code, home.tree()) == (0, tree)


def test_the_plan_does_not_say_that_on_holds_in_every_project(home):
    home.skill("a")
    said = only_here(home, "a").stdout
    assert ("It holds in every project" in said, "goes off in the others" in said) == (False, True)


def test_a_pin_for_this_project_is_not_said_to_be_lost(home):
    home.skill("a")
    home.skill("b")
    home.run("pin", "a", "--here")
    home.run("pin", "b")
    assert home.json("enable", "a", "b", "--only-here")["pinned"] == ["b"]
