"""Switching among dotfiles repositories and links, and after the data folder is gone."""

import errno
import os
import shutil

import pytest

from skillshelf.changes import rollback
from switch_homes import every_kind, git, listed, named


def dotfiles(home):
    """~/.claude is a link into a repository, which tracks the skill `shared` and ignores `private`."""
    named(home, "shared", "dot/claude/skills")
    named(home, "private", "dot/claude/skills")
    home.write({".claude": {"link": "dot/claude"}, "dot/.gitignore": "/claude/skills/private\n"})
    for command in (["init", "--quiet"], ["add", "."], ["commit", "--quiet", "--message", "Start"]):
        git(home, "-C", home / "dot", *command)
    return home


def test_a_skill_that_dotfiles_ignore_stays_out_of_git_status(home):
    tree = dotfiles(home).tree()
    assert home.json("disable", "private")["moves"] == []
    assert git(home, "--no-optional-locks", "-C", home / "dot", "status", "--porcelain") == "?? claude/settings.json\n"
    home.run("enable", "private")
    assert home.tree() == tree


def test_a_skill_that_dotfiles_track_stays_in_place_and_says_why(home):
    assert "goes off by a setting. Git tracks it." in dotfiles(home).run("disable", "shared").stdout
    assert git(home, "-C", home / "dot", "status", "--porcelain") == "?? claude/settings.json\n"


@pytest.mark.parametrize("stand_in", [{"link": "../park"}, {"link": "../.agents/skills"}, {"link": "skills"}, "text"])
def test_nothing_moves_into_a_disabled_folder_that_is_no_plain_folder(home, stand_in):
    every_kind(home).write({".claude/skills-disabled": stand_in, "park": {"dir": True}})
    named(home, "near", "store")
    home.write({".claude/skills/near": {"link": "../../store/near"}})
    tree, before = home.tree(), listed(home)
    assert home.json("disable", "folder", "near")["moves"] == []
    assert before - listed(home) == {("claude-code", "folder"), ("claude-code", "near")}
    assert listed(home) < before
    assert home.run("enable", "folder", "near").exit_code == 0
    assert home.tree() == tree


def test_a_move_to_another_file_system_is_refused_in_plain_words(home, monkeypatch):
    def across(*_):
        raise OSError(errno.EXDEV, os.strerror(errno.EXDEV))

    tree = every_kind(home).tree()
    monkeypatch.setattr(rollback, "rename_without_replacing", across)
    assert "different file systems" in home.run("disable", "folder").stderr
    assert home.tree() == tree


def test_off_and_on_leaves_nothing_of_ours_even_with_the_data_folder_deleted(home):
    names = ["folder", "shared", "git:sync", "tracked", "team", "draft", "zinc:wash", "tin:cut"]
    tree = every_kind(home).write({"work/app/.git/info/exclude": "*.log\n"}).tree()
    assert home.run("disable", *names).exit_code == 0
    shutil.rmtree(home / ".local")
    off = listed(home)
    assert home.run("enable", *names).exit_code == 0
    assert home.tree() == tree
    home.run("undo")
    assert (listed(home), git(home, "status", "--porcelain", "--untracked-files=no")) == (off, "")


def test_a_comment_keeps_a_local_file_that_we_made(home):
    every_kind(home, others=True).run("disable", "shared", "--agent", "opencode", "--here")
    file = home.project / "opencode.jsonc"
    file.write_text("// mine\n" + file.read_text())
    assert home.run("enable", "shared", "--agent", "opencode", "--here").exit_code == 0
    assert file.read_text().startswith("// mine\n")


def test_the_users_own_empty_disabled_folder_stays(home):
    tree = every_kind(home).write({".claude/skills-disabled": {"dir": True}}).tree()
    home.run("disable", "folder", "git:sync")
    home.run("enable", "folder", "git:sync")
    assert home.tree() == tree


@pytest.mark.parametrize("subject", [["folder"], ["--plugin", "zinc"]])
def test_what_was_off_here_and_then_enabled_has_not_come_back(home, subject):
    every_kind(home).run("disable", *subject, "--here")
    assert home.run("enable", *subject).exit_code == 0
    assert home.json("history")["came_back"] == []
