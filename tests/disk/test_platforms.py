"""What can be checked of other platforms from this one."""

import os
import subprocess
import sys

import pytest

from skillshelf.agents.gemini.places import rule_path
from skillshelf.disk.git import Repositories


@pytest.mark.parametrize(
    ("folder", "spelled"),
    [("/home/me", "/home/me/"), ("/", "/"), ("C:\\Users\\me", "/C:/Users/me/"), ("/C:/Users/me/", "/C:/Users/me/")],
)
def test_a_gemini_rule_has_forward_slashes_at_both_ends(folder, spelled):
    assert rule_path(folder) == spelled


def track(home, name):
    home.write({f"work/app/{name}/SKILL.md": "Steps."})
    for arguments in (["init", "-q"], ["add", "."]):
        subprocess.run(["git", "-C", home.project, *arguments], check=True)
    return Repositories(home.shelf().snapshot, str(home.path))


@pytest.mark.parametrize(("platform", "tracked"), [("darwin", True), ("linux", False)])
def test_another_spelling_is_tracked_only_where_it_names_the_same_file(home, monkeypatch, platform, tracked):
    repositories = track(home, "Caf\u00e9")
    monkeypatch.setattr(sys, "platform", platform)
    assert repositories.tracks(str(home.project / "cafe\u0301")) is tracked


def test_a_git_in_the_working_directory_is_not_run(home, monkeypatch):
    repositories = track(home, "pdf")
    (home.write({"work/app/git": "#!/bin/sh\nexit 1\n"}).project / "git").chmod(0o755)
    monkeypatch.chdir(home.project)
    monkeypatch.setenv("PATH", os.curdir, prepend=os.pathsep)
    assert repositories.tracks(str(home.project / "pdf")) is True
