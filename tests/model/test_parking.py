"""A parked skill is still the same skill, whatever the folders around it are called."""

import pytest

from homes import PROJECT, Home
from switch_homes import named


@pytest.fixture(params=["home", "old-disabled/home"])
def linked(request, tmp_path):
    home = Home(tmp_path.resolve() / request.param).write({PROJECT: {"dir": True}, ".codex": {"dir": True}})
    for name, root in {"x": ".claude/skills", "x-disabled": ".claude/skills", "shared": ".agents/skills"}.items():
        named(home, name, root)
    yield home.write(
        {".claude/skills/shared": {"link": "../../.agents/skills/shared"}, ".claude/skills/y": {"link": "x"}}
    )
    home.close()


def ids(home):
    return {skill.name: skill.id for skill in home.view().inventory.skills}


@pytest.mark.parametrize("name", ["x", "x-disabled", "shared"])
def test_switching_off_changes_no_skills_id(linked, name):
    before = ids(linked)
    assert linked.run("disable", name).exit_code == 0
    assert ids(linked) == before


@pytest.mark.parametrize("root", [".claude/skills", ".claude/skills-disabled", ".agents/skills"])
def test_a_parked_link_is_found_by_its_old_path_and_its_new_one(linked, root):
    tree = linked.tree()
    linked.run("disable", "shared")
    assert linked.run("enable", f"~/{root}/shared").exit_code == 0
    assert linked.tree() == tree


def test_a_missing_path_does_not_mean_a_skill_whose_name_ends_in_disabled(home):
    named(home, "x-disabled", ".claude/skills")
    assert home.run("disable", "~/.claude/skills/x").exit_code == 1


def test_an_empty_name_means_no_skill(home):
    home.settings().skill("socks")
    assert home.run("why", "").exit_code == 1
