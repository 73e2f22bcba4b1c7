"""Repairing `skill.md` where the disk takes it and `SKILL.md` for one name."""

import os

import pytest

from homes import skill_text
from skillshelf.changes.rename import halfway_name, rename_without_replacing
from skillshelf.changes.rollback import recover
from skillshelf.disk.letter_case import ignores_case
from skillshelf.model.plan import Change, Move
from skillshelf.store.records import Records


@pytest.fixture
def folder(home):
    home.write({".codex/config.toml": "", ".agents/skills/dry/skill.md": skill_text("Dries", "name: dry\n")})
    return home / ".agents/skills/dry"


@pytest.fixture(params=["renames", "does nothing"])
def any_case(request, monkeypatch, folder):
    """The folder answers to either spelling. Given both in one rename, some drivers report success and do nothing."""
    real_rename = os.rename

    def stored(path):
        if os.path.dirname(path) != str(folder):
            return path
        return next((folder / name for name in os.listdir(folder) if str(folder / name).lower() == path.lower()), path)

    def rename(source, destination):
        if request.param == "renames" or str(source).lower() != str(destination).lower():
            real_rename(source, destination)

    def answering(function):
        return lambda path, **options: function(stored(path) if isinstance(path, str) else path, **options)

    monkeypatch.setattr(os, "rename", rename)
    monkeypatch.setattr(os, "lstat", answering(os.lstat))


def test_the_name_is_repaired_and_the_repair_is_undone(home, folder, any_case):
    assert ignores_case(str(folder))
    assert (home.run("repair", "dry").exit_code, os.listdir(folder)) == (0, ["SKILL.md"])
    assert (home.run("undo").exit_code, os.listdir(folder)) == (0, ["skill.md"])


@pytest.mark.parametrize("left_as", ["skill.md", halfway_name("SKILL.md"), "SKILL.md"])
def test_a_killed_repair_is_rolled_back_from_any_point(home, folder, left_as, any_case):
    (folder / "skill.md").replace(folder / left_as)
    records = Records(home.shelf().folder)
    records.note(Change(1, 0, "Repair dry", moves=(Move(str(folder / "skill.md"), str(folder / "SKILL.md")),)))
    assert recover(records).endswith("Nothing was changed.")
    assert os.listdir(folder) == ["skill.md"]


def test_another_file_whose_name_differs_only_in_case_is_never_replaced(folder):
    (folder / "SKILL.md").write_text("Another")
    before = {path.name: path.read_bytes() for path in folder.iterdir()}
    if len(before) == 1:  # this disk cannot hold both
        assert ignores_case(str(folder))
        return
    assert not ignores_case(str(folder))
    with pytest.raises(FileExistsError):
        rename_without_replacing(str(folder / "skill.md"), str(folder / "SKILL.md"))
    assert {path.name: path.read_bytes() for path in folder.iterdir()} == before
