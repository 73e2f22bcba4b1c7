"""No fault blocks a prompt: `Chat` checks that every hook exits 0, and prints valid JSON or nothing."""

import shlex
import shutil
import sqlite3
import sys
import venv
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from homes import PROJECT, Home
from hooks import (
    BIKES,
    BREAD,
    DATA,
    INDEX,
    Chat,
    change_settings,
    commands,
    crowd,
    names_in,
    sql,
    turn_on,
    wait_for_refreshes,
)
from skillshelf.model.notes import PROMPT_EVENT, START_EVENT

FULL_WAIT = 1.6  # seconds


def test_an_install_that_is_gone_or_has_no_router_says_nothing(routed, tmp_path):
    (command,) = commands(routed, PROMPT_EVENT)
    venv.create(tmp_path / "uninstalled")
    venv.create(tmp_path / "downgraded")
    (packages,) = tmp_path.glob("downgraded/lib/*/site-packages")
    (packages / "skillshelf").mkdir()
    (packages / "skillshelf/__init__.py").touch()
    (packages / "skillshelf/__main__.py").write_text("raise SystemExit(2)")
    for install in ("moved", "uninstalled", "downgraded"):
        changed = command.replace(shlex.quote(sys.executable), str(tmp_path / install / "bin/python"))
        assert changed != command
        assert Chat(routed).run(changed, b"{}") == {}


def test_odd_input_says_nothing(routed):
    (command,) = commands(routed, PROMPT_EVENT)
    for given in (b"", b"\xff", b"[]", b"{}", b'{"hook_event_name": "UserPromptSubmit", "prompt": 3, "cwd": []}'):
        assert Chat(routed).run(command, given) == {}
    assert Chat(routed).offered(f"\ud800\0 {BREAD}", session_id="../../escape") == ["bread"]
    assert [file.parent.name for file in routed.path.rglob("*escape*")] == ["conversations"]


def test_code_in_the_project_is_not_run(routed):
    trap = "open('ran', 'w')"
    routed.write({f"{PROJECT}/skillshelf/__init__.py": trap, f"{PROJECT}/json.py": trap})
    assert Chat(routed, PYTHONPATH=str(routed.project)).offered(BREAD) == ["bread"]
    assert not (routed.project / "ran").exists()


def test_a_prompt_of_megabytes_is_matched_by_its_ends(routed):
    assert Chat(routed).offered(f"{'log line 17 ' * 500_000} {BREAD}") == ["bread"]


def _zero_table(home, table):
    sql(home, "PRAGMA wal_checkpoint(TRUNCATE)")
    [(page,)] = sql(home, f"SELECT rootpage FROM sqlite_master WHERE name = '{table}'")
    [(size,)] = sql(home, "PRAGMA page_size")
    with (home / INDEX).open("r+b") as file:
        file.seek((page - 1) * size)
        file.write(bytes(size))


def _overwrite(home):
    sql(home, "PRAGMA wal_checkpoint(TRUNCATE)")
    (home / INDEX).write_bytes(b"no database" * 1000)


def _zero_words_and_add_a_skill(home):
    _zero_table(home, "word")
    home.skill("new")  # so the refresh meets the damage, and not the hook


DAMAGE = {
    "no data folder": lambda home: shutil.rmtree(home / DATA),
    "overwritten": _overwrite,
    "zeroed words": lambda home: _zero_table(home, "word"),
    "zeroed words and a new skill": _zero_words_and_add_a_skill,
    "a dropped table": lambda home: sql(home, "DROP TABLE word"),
    "a bad row": lambda home: sql(home, "UPDATE catalog SET settings_stamps = '[1, 2, 3, 4]'"),
}


@pytest.mark.parametrize("damage", DAMAGE.values(), ids=DAMAGE)
def test_a_missing_or_damaged_index_heals(routed, damage):
    damage(routed)
    Chat(routed).send(PROMPT_EVENT, prompt=BREAD)
    wait_for_refreshes(routed)
    assert Chat(routed).offered(BREAD) == ["bread"]


def _assert_later_prompts_do_not_wait(home):
    """Also checks that `bread`, which has just been switched off, is not offered from the outdated index."""
    chat = Chat(home)
    assert chat.send(PROMPT_EVENT, prompt=BREAD) == {}
    waits = []
    for _ in range(2):
        assert chat.send(PROMPT_EVENT, prompt=BREAD) == {}
        waits.append(chat.seconds)
    assert min(waits) < FULL_WAIT


def test_a_locked_index_is_read_and_holds_up_one_prompt_at_most(routed):
    with closing(sqlite3.connect(routed / INDEX, isolation_level=None)) as connection:
        connection.execute("BEGIN EXCLUSIVE")
        assert Chat(routed).offered(BREAD) == ["bread"]
        change_settings(routed, skillOverrides={"bread": "off"})
        _assert_later_prompts_do_not_wait(routed)
    wait_for_refreshes(routed)
    assert Chat(routed).offered(f"{BREAD} {BIKES}") == ["bikes"]
    change_settings(routed, skillOverrides={})
    assert Chat(routed).offered(BREAD) == ["bread"]  # the hooks wait again


def test_a_newer_index_is_left_alone(routed):
    sql(routed, "UPDATE alembic_version SET version_num = '9999'")
    before = sql(routed, "SELECT * FROM catalog")
    change_settings(routed, skillOverrides={"bread": "off"})
    _assert_later_prompts_do_not_wait(routed)
    wait_for_refreshes(routed)
    assert sql(routed, "SELECT * FROM catalog") == before
    assert not list((routed / DATA).glob("*damaged*"))


def test_a_read_only_data_folder_holds_up_no_prompt(routed):
    change_settings(routed, skillOverrides={"bread": "off"})
    (routed / DATA).chmod(0o500)
    _assert_later_prompts_do_not_wait(routed)
    wait_for_refreshes(routed)
    (routed / DATA).chmod(0o700)
    assert Chat(routed).offered(BIKES) == ["bikes"]


def test_a_full_disk_breaks_nothing(routed):
    full = Chat(routed)
    full.launcher = ["prlimit", "--fsize=0"]
    full.send(PROMPT_EVENT, prompt=BREAD)
    routed.skill("new")
    assert full.send(START_EVENT, source="startup") == {}
    wait_for_refreshes(routed)

    full.launcher = []
    full.start()
    assert full.offered(BIKES) == ["bikes"]


def test_ten_conversations_start_at_once_on_an_empty_index(routed):
    routed.run("pin", "stars")
    for file in (routed / DATA).glob("index.sqlite3*"):
        file.unlink()
    chats = [Chat(routed) for _ in range(10)]
    with ThreadPoolExecutor(len(chats)) as pool:
        starts = list(pool.map(lambda chat: chat.send(START_EVENT, source="startup"), chats))
    wait_for_refreshes(routed)
    for chat, start in zip(chats, starts, strict=True):
        at_start = names_in(start["hookSpecificOutput"]["additionalContext"]) if start else []
        assert at_start + chat.offered(BREAD) == ["stars", "bread"]
    assert sql(routed, "SELECT count(*) FROM skill") == [(3,)]
    assert not list((routed / DATA).glob("*damaged*"))


def test_paths_may_hold_spaces_and_the_shells_own_signs(home):
    odd = Home(home / 'it\'s $my "home" 100%20 #1? é').write({PROJECT: {"dir": True}})
    assert Chat(turn_on(crowd(odd))).offered(BREAD) == ["bread"]
