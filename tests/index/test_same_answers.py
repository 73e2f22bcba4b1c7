"""The index changes no answer, whether it is cold, warm or damaged."""

import gc
import importlib
import pkgutil
import re
import sqlite3
import time
from contextlib import closing

import click
import pytest

import skillshelf
from homes import PROJECT, skill_text
from logs import Transcript, age
from skillshelf import cli
from skillshelf.disk.snapshot import Snapshot
from skillshelf.index import exact_json
from skillshelf.index.readings import SavedReadings
from skillshelf.model.disk import Reader
from skillshelf.model.errors import UnreadableError
from skillshelf.model.placement import State
from skillshelf.model.plan import Move
from switch_homes import every_kind

INDEX = ".local/share/skillshelf/index.sqlite3"
BUSY_SKILL = skill_text(
    "Use when a pot is ready. Due 2020-01-31",
    "allowed-tools: Bash(git *)\nhooks:\n  Stop:\n    - hooks:\n        - {type: command, command: ./run.sh}\n",
    "Run !`date`, then read [the notes](notes.md) and ~/.claude/skills/folder/scripts/run.sh.\nReview by 2020-02-01.\n",
)
SAMPLES = {
    "empty": "",
    "plain.md": skill_text("Does a thing", "name: plain\n"),
    "busy.md": BUSY_SKILL,
    "broken.md": "---\ndescription: a: b: [\n---\n\u200b",
    "manual.md": skill_text("By hand", "name: manual\ndisable-model-invocation: true\n"),
    "state": '{"skillUsage": {"$": {"usageCount": 1, "lastUsedAt": 2}}, "projects": {"/a": {}}}',
    "models": '{"models": [{"slug": "m", "context_window": 1000, "effective_context_window_percent": 95}]}',
    "binary": b"\x7fELF\0\xff",
}


def kept_readers():
    for module in pkgutil.walk_packages(skillshelf.__path__, "skillshelf."):
        if "__main__" not in module.name and "migrations" not in module.name:
            importlib.import_module(module.name)
    readers = [found for found in gc.get_objects() if type(found) is Reader]
    return [reader for reader in readers if not reader.private and not reader.bulky]


def test_every_readers_result_comes_back_from_the_index_with_its_very_types(home):
    home.write(SAMPLES)
    time.sleep(0.05)  # a file written within the last clock tick is not kept
    database = home.shelf().database
    cold = SavedReadings(database)
    fresh = {}
    for reader in kept_readers():
        for name in SAMPLES:
            try:
                fresh[reader, name] = Snapshot(cold).read(str(home / name), reader)
            except UnreadableError:
                continue
    cold.save()
    warm = SavedReadings(database)
    for (reader, name), expected in fresh.items():
        assert repr(Snapshot(warm).read(str(home / name), reader)) == repr(expected), (reader.name, name)
    assert (len(fresh) > 100, warm.files_read) == (True, set())


def test_nested_values_keep_their_types():
    value = [(), [(1, 2.0, True)], {"$": "tuple", "of": []}, {State.OFF: Move("a", "\udce9"), 1: None}]
    assert repr(exact_json.loads(exact_json.dumps(value).encode())) == repr(value)


@pytest.mark.parametrize("name", ["builtins:print", "builtins:list", "no.such:Thing"])
def test_nothing_is_built_but_an_enum_or_a_named_tuple(name):
    with pytest.raises(ValueError, match="cannot be built"):
        exact_json.loads(f'{{"$": "{name}", "of": []}}'.encode())


COMMANDS = [
    "catalog",
    "catalog --agent codex",
    "catalog --agent copilot",
    "budget",
    "projects",
    "check",
    "list",
    "list --json",
    "export",
    "why busy",
    "try glazing-a-pot",
    "duplicates",
    "fit",
    "usage",
    "selfcheck",
    "review",
    "history",
    "profile list",
    "disable busy --dry-run",
    "enable draft --dry-run",
    "describe busy Shorter --dry-run",
    "repair glaze --dry-run",
    "link busy --agent codex --dry-run",
    "reapply --dry-run",
    "undo --dry-run",
    "router on --dry-run",
    "alerts on --dry-run",
    "status",
    "pin busy --dry-run",
    "unpin --all --dry-run",
]
STARTS_A_PROCESS = {"serve", "trial"}
DAMAGE = {
    "rows that are no JSON": "UPDATE reading SET value = '[\"cut' WHERE rowid % 2",
    "rows of another shape": "UPDATE reading SET value = '[1]' WHERE rowid % 2; UPDATE reading SET stamp = x'ff' "
    "WHERE rowid % 3 = 0",
    "rows that say something else": "UPDATE reading SET value = replace(value, 'pot', 'pan')",
    "words": "UPDATE word SET weight = 'heavy'",
    "positions": "UPDATE logposition SET stamp = 'x' WHERE rowid % 2; UPDATE logposition SET context = '{'",
    "sightings": "UPDATE sighting SET moment = 'noon' WHERE rowid % 2; UPDATE sighting SET name = x'00' "
    "WHERE rowid % 3 = 0",
}


def test_every_command_is_compared():
    names = set(cli.skillshelf.list_commands(click.Context(cli.skillshelf)))
    assert names - STARTS_A_PROCESS == {command.split()[0] for command in COMMANDS}


@pytest.fixture
def used(home):
    every_kind(home, others=True, plain=True)
    home.write({".claude/skills/busy/SKILL.md": BUSY_SKILL, ".claude/skills/twin/SKILL.md": BUSY_SKILL})
    home.skill("glaze", "Use when a pot is dry", "name: glaze\nargument-hint: [pot]\n", f"{PROJECT}/.claude/skills")
    age(home)
    Transcript(home).typed("busy", 3).chosen("glaze", 2).chosen("busy", 1)
    Transcript(home).typed("twin", 5)
    home.run("disable", "draft")
    for first_look in (["review"], ["usage"], ["profile", "save", "mine"]):
        home.run(*first_look)
    time.sleep(0.05)
    return home


def printed(home, command):
    result = home.run(*command.split())
    without_notice = re.sub(r"The index was damaged.*\n", "", result.stderr)
    return result.exit_code, result.stdout, without_notice


@pytest.mark.parametrize("command", COMMANDS)
def test_a_command_prints_the_same_with_a_cold_a_warm_and_a_damaged_index(used, command):
    index = used / INDEX
    index.unlink()
    cold = printed(used, command)
    assert cold[0] != 2, "The command line is wrong"
    assert printed(used, command) == cold, "warm"
    for kind, statements in DAMAGE.items():
        with closing(sqlite3.connect(index)) as database:
            database.executescript(statements)
        assert printed(used, command) == cold, kind
    index.write_bytes(b"not a database" * 100)
    assert printed(used, command) == cold, "overwritten"
