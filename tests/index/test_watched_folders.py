import sys

import pytest

from skillshelf.index.watcher import _watches_for
from skillshelf.model.choices import Choice
from skillshelf.model.disk import is_within


def watched_by(shelf):
    return {folder for folder, *_ in _watches_for(shelf.snapshot, shelf.projects_aside())}


@pytest.mark.parametrize("platform", ["linux", "darwin"])
def test_no_folder_on_the_way_to_a_root_is_watched(home, monkeypatch, platform):
    home.settings().skill("mine")
    shelf = home.shelf()
    assert shelf.view(Choice()).inventory.skills
    assert shelf.projects()  # while the system is still the real one
    monkeypatch.setattr(sys, "platform", platform)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(home.path))
    watched = watched_by(shelf)
    assert {str(home / ".claude"), str(home.project)} <= watched
    assert (str(home / ".claude/skills") in watched) == (platform != "darwin")  # there, every watch is recursive
    assert all(is_within(folder, str(home.path)) for folder in watched)
    assert str(home / "work") not in watched
    assert (str(home.path) in watched) == (platform != "darwin")


def look_into(shelf, *projects):
    """As a plan does, for the projects whose settings name its skill."""
    inventory = shelf.view(Choice()).inventory
    for project in (shelf.workspace.project, *projects):
        assert inventory.at(str(project)).skills


def test_the_watches_do_not_grow_with_the_projects_that_a_plan_looks_into(home):
    projects = [f"code/p{number}" for number in range(5)]
    home.settings().skill("mine")
    for project in projects:
        home.skill("theirs", root=f"{project}/.claude/skills")
    home.know(*projects)
    shelf = home.shelf()
    look_into(shelf)
    before = watched_by(shelf)
    look_into(shelf, *(home / project for project in projects))
    assert watched_by(shelf) == before
    shelf.view(Choice(), str(home / projects[0]))
    assert str(home / projects[0] / ".claude/skills") in watched_by(shelf)
    assert str(home / projects[1] / ".claude/skills") not in watched_by(shelf)


def test_a_project_that_holds_linked_personal_skills_is_watched(home):
    home.settings().skill("mine", root="dotfiles/.claude/skills")
    home.write({".claude/skills": {"link": "../dotfiles/.claude/skills"}})
    home.know("dotfiles")
    look_into(shelf := home.shelf())
    assert str(home / "dotfiles") in shelf.projects_aside()
    assert str(home / "dotfiles/.claude/skills") in watched_by(shelf)
