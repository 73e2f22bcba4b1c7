"""What goes wrong only on Windows. The same must hold everywhere, so all of it runs everywhere."""

import os
import sys
import threading
from contextlib import contextmanager

import pytest

from lacking import WINDOWS
from skillshelf.changes import files
from skillshelf.changes.rename import rename_without_replacing
from skillshelf.disk.windows import absolute_path
from skillshelf.store.stored import write_private
from switch_homes import every_kind, listed


@contextmanager
def open_for_a_moment(path):
    """As a virus scanner, an agent or another thread of the dashboard has it."""
    with path.open("rb") as file:
        (closing := threading.Timer(0.3, file.close)).start()
        yield
        closing.join()


@pytest.mark.parametrize(
    "write",
    [lambda path: write_private(path, b"new"), lambda path: files.replace(str(path), b"old", b"new")],
    ids=["ours", "the user's"],
)
def test_a_file_that_is_being_read_is_replaced(tmp_path, write):
    (path := tmp_path / "file").write_bytes(b"old")
    with open_for_a_moment(path):
        write(path)
    assert (path.read_bytes(), os.listdir(tmp_path)) == (b"new", ["file"])


def test_a_file_that_is_being_read_is_moved(tmp_path):
    (path := tmp_path / "file").write_bytes(b"old")
    with open_for_a_moment(path):
        rename_without_replacing(str(path), str(tmp_path / "moved"))
    assert os.listdir(tmp_path) == ["moved"]


def test_either_slash_and_either_case_of_the_drive_name_one_file(home):
    file = home.skill("pdf")
    disk = home.shelf().snapshot
    assert disk.resolve(file.as_posix()) == str(file)
    assert disk.resolve(file.drive.lower() + str(file).removeprefix(file.drive)) == str(file)


def test_what_is_written_while_we_wait_for_a_file_is_kept(tmp_path, monkeypatch):
    def busy(_draft, _file):
        path.write_bytes(b"theirs")
        raise PermissionError

    (path := tmp_path / "file").write_bytes(b"old")
    monkeypatch.setattr(sys, "platform", "win32")
    monkeypatch.setattr(os, "replace", busy)
    assert (files.replace(str(path), b"old", b"new"), path.read_bytes()) == (False, b"theirs")


@pytest.mark.parametrize(
    ("word", "meant"),
    [
        ("/d/work/run.sh", r"d:\work\run.sh"),
        ("D:/work/run.sh", r"D:\work\run.sh"),
        ("//office/homes/me/run.sh", r"\\office\homes\me\run.sh"),
        ("//elsewhere/share/run.sh", None),
        ("//?/UNC/elsewhere/share/run.sh", None),
        ("work/run.sh", None),
    ],
)
def test_a_word_in_a_script_leads_to_no_other_host(monkeypatch, word, meant):
    monkeypatch.setattr(sys, "platform", "win32")
    assert absolute_path(word, r"\\office\homes\me") == meant


@pytest.mark.parametrize("way_back", ["undo", "enable"])
def test_switching_off_and_back_restores_every_byte(home, way_back):
    names = ["folder", "shared", "git:sync", "draft", "zinc:wash", "tin:cut", "loop", "café 靴下"]
    every_kind(home, plain=True).skill("café 靴下")
    tree, before = home.tree(), listed(home)
    assert home.run("disable", *names).exit_code == 0
    assert {name for _, name in before - listed(home)} == set(names)
    assert home.run(way_back, *(names if way_back == "enable" else ())).exit_code == 0
    assert home.tree() == tree


def spellings(path):
    if not WINDOWS:
        return [str(path)]
    rest = path.as_posix().removeprefix(path.drive)
    return [str(path), path.as_posix(), path.drive.lower() + rest, f"/{path.drive[0].lower()}{rest}"]


def test_a_skill_whose_script_a_hook_runs_stays_in_place_however_the_path_is_spelled(home):
    script = home.skill("pdf").with_name("run.sh")
    script.touch()
    for path in (*spellings(script), r"$env:USERPROFILE\.claude\skills\pdf\run.sh"):
        home.settings(hooks={"Stop": [{"hooks": [{"type": "command", "command": f"sh {path}"}]}]})
        assert (home.run("disable", "pdf").exit_code, home.names(), script.exists()) == (0, [], True), path


def test_an_export_has_the_same_line_ends_on_every_system(home):
    home.settings().skill("café")
    assert home.spawn("export", "--format", "csv").stdout == home.run("export", "--format", "csv").stdout != ""
