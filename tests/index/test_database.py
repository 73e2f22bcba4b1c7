"""A bad index or a read-only data folder gets a clear outcome, and loses nothing."""

import json
import sqlite3
import subprocess
from contextlib import closing

import pytest

from lacking import need

INDEX = ".local/share/skillshelf/index.sqlite3"


@pytest.fixture
def used_home(home):
    home.settings().skill("kept", "Kept")
    for number in range(40):
        home.skill(f"parked-{number}", "x" * 500, root=".claude/skills-disabled")
    home.skill("off")
    home.run("disable", "off")
    return home


@pytest.mark.parametrize(
    "damage",
    [lambda _: b"not a database" * 100, lambda old: old[:10_000], lambda old: old[:8192] + bytes(len(old) - 8192)],
    ids=["overwritten", "cut short", "zeroed"],
)
def test_a_damaged_index_is_set_aside_and_rebuilt(used_home, damage):
    index = used_home / INDEX
    index.write_bytes(damaged := damage(index.read_bytes()))
    result = used_home.run("catalog")
    assert (result.stdout, "was damaged" in result.stderr) == ("- kept: Kept\n", True)
    assert [path.read_bytes() for path in index.parent.glob("damaged-*.sqlite3")] == [damaged]
    undone = used_home.run("undo")
    assert (undone.exit_code, undone.stderr) == (0, "")


def test_an_index_from_a_newer_version_is_left_alone(used_home):
    with closing(sqlite3.connect(used_home / INDEX)) as connection, connection:
        connection.execute("UPDATE alembic_version SET version_num = '9999'")
    before = (used_home / INDEX).read_bytes()
    result = used_home.run("catalog")
    assert (result.stdout, "a newer skillshelf wrote it" in result.stderr) == ("- kept: Kept\n", True)
    assert (used_home / INDEX).read_bytes() == before


def test_with_a_read_only_data_folder_looking_works_and_a_change_is_refused(used_home):
    folder = (used_home / INDEX).parent
    paths = [folder, *folder.rglob("*")]
    for path in paths:
        path.chmod(0o500)
    before = used_home.tree()
    listed, refused = used_home.spawn("list", "--json"), used_home.spawn("disable", "kept")
    for path in paths:
        path.chmod(0o700)
    assert (len(json.loads(listed.stdout)["skills"]), "read-only" in listed.stderr) == (42, True)
    assert (refused.returncode, "Nothing was changed" in refused.stderr) == (1, True)
    assert used_home.tree() == before


def test_a_read_only_home_can_be_looked_at(home):
    home.settings().skill("kept", "Kept")
    home.path.chmod(0o500)
    done = home.spawn("catalog")
    home.path.chmod(0o700)
    assert (done.stdout, "Permission denied" in done.stderr) == ("- kept: Kept\n", True)


def test_the_data_folder_stays_out_of_a_home_that_is_a_git_repository(home):
    subprocess.run(["git", "init", "-q", home.path], check=True)
    home.run("list")
    assert ".local" not in subprocess.check_output(["git", "-C", home.path, "status", "--short"], text=True)


def test_damage_to_the_readings_alone_changes_no_answer_and_is_mended_by_the_next_run(used_home):
    index = used_home / INDEX
    with closing(sqlite3.connect(index)) as connection:
        (page,) = connection.execute("SELECT rootpage FROM sqlite_master WHERE name = 'reading'").fetchone()
        (page_size,) = connection.execute("PRAGMA page_size").fetchone()
    with index.open("r+b") as file:
        file.seek((page - 1) * page_size)
        file.write(b"\xff" * page_size)

    results = [used_home.run("catalog") for _ in range(3)]
    assert {result.stdout for result in results} == {"- kept: Kept\n"}
    assert ["was damaged" in result.stderr for result in results] == [False, True, False]


def test_a_row_that_damage_has_left_null_is_read_again(used_home):
    with closing(sqlite3.connect(used_home / INDEX)) as connection:
        connection.executescript(
            "PRAGMA writable_schema = ON;"
            "UPDATE sqlite_master SET sql = replace(sql, 'value VARCHAR NOT NULL', 'value') WHERE name = 'reading';"
        )
    with closing(sqlite3.connect(used_home / INDEX)) as connection, connection:
        assert connection.execute("UPDATE reading SET value = NULL").rowcount

    results = [used_home.run("catalog") for _ in range(2)]
    assert {result.stdout for result in results} == {"- kept: Kept\n"}
    assert "was damaged" in results[1].stderr


def test_a_process_that_holds_a_replaced_index_does_not_condemn_the_new_one(used_home):
    need("to delete an open file")
    database = used_home.shelf().database
    database.mark_damaged()
    assert "was damaged" in used_home.run("catalog").stderr
    database.mark_damaged()
    assert used_home.run("catalog").stderr == ""
