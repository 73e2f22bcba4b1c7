import sys

import pytest

from skillshelf.index.watcher import _watches_for
from skillshelf.model.choices import Choice
from skillshelf.model.disk import is_within


@pytest.mark.parametrize("platform", ["linux", "darwin"])
def test_no_folder_on_the_way_to_a_root_is_watched(home, monkeypatch, platform):
    home.settings().skill("mine")
    shelf = home.shelf()
    assert shelf.view(Choice()).inventory.skills
    monkeypatch.setattr(sys, "platform", platform)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(home.path))
    watched = {folder for folder, *_ in _watches_for(shelf.snapshot)}
    assert {str(home / ".claude"), str(home / ".claude/skills"), str(home.project)} <= watched
    assert all(is_within(folder, str(home.path)) for folder in watched)
    assert str(home / "work") not in watched
    assert (str(home.path) in watched) == (platform != "darwin")
