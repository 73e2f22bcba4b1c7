import errno
import itertools
import os
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from lacking import need
from skillshelf.analysis.search.lookup import resolve
from skillshelf.changes.apply import apply_plan
from skillshelf.changes.rollback import recover
from skillshelf.model.errors import RefusalError
from skillshelf.model.plan import Target
from skillshelf.plans.switching.planner import plan_switches
from skillshelf.plans.switching.requests import SwitchRequest
from skillshelf.store.records import Records
from switch_homes import every_kind, listed

BULK = ["folder", "shared", "git:sync", "tracked", "draft", "zinc:wash", "tin:cut", "loop"]
# Runs the command line, and dies without any clean-up after its nth change to the disk. Each n gets a child.
KILLER = """
import itertools, os, sys
from skillshelf.actions import changing
from skillshelf.changes import files, rollback
from skillshelf.cli import skillshelf

def arm(step):
    calls = itertools.count()
    def dying(function):
        def call(*arguments, **options):
            function(*arguments, **options)
            if next(calls) == step:
                os._exit(9)
        return call
    for name in ("mkdir", "rmdir", "replace", "rename", "unlink", "fsync", "symlink"):
        setattr(os, name, dying(getattr(os, name)))
    for module in (files, rollback):
        module.rename_without_replacing = dying(module.rename_without_replacing)

for line in sys.stdin:
    if not (child := os.fork()):
        os.dup2(2, 1)
        apply_plan = changing.apply_plan
        changing.apply_plan = lambda *a: arm(int(line)) or apply_plan(*a)
        os._exit(skillshelf.main(sys.argv[1:], standalone_mode=False) or 0)
    print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)
"""


@pytest.mark.parametrize("command", ["disable", "enable"])
def test_a_kill_at_any_step_is_rolled_back_by_the_next_command(home, command):
    need("fork")
    first = every_kind(home).tree()
    if command == "enable":
        home.run("disable", *BULK)
    tree, caught_half_way = home.tree(), 0
    arguments = [sys.executable, "-c", KILLER, *home.arguments(command, *BULK)]
    with subprocess.Popen(arguments, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as killer:
        for step in itertools.count():
            print(step, file=killer.stdin, flush=True)
            if (status := killer.stdout.readline()) != "9\n":
                break
            half_way, next_command = home.tree() != tree, home.run("history")
            if home.tree() != tree:  # killed after the change became final
                assert "Switch" in home.run("undo").stdout
            else:
                assert "was interrupted" in next_command.stderr or not half_way
                caught_half_way += half_way
            assert home.tree() == tree, step
    assert (status, caught_half_way > 15) == ("0\n", True)
    assert (home.tree() == first) == (command == "enable")


def bulk_plan(home):
    inventory = every_kind(home).view().inventory
    wishes = [SwitchRequest(resolve(inventory, name), Target.OFF) for name in BULK]
    return plan_switches(inventory, wishes), Records(home.shelf().folder)


@pytest.mark.parametrize("stays_full", [False, True])
def test_a_full_disk_at_any_write_rolls_back_and_says_why(home, monkeypatch, stays_full):
    (plan, records), tree, fsync = bulk_plan(home), home.tree(), os.fsync
    for step in itertools.count():
        calls = itertools.count()

        def failing(descriptor, calls=calls, step=step):
            if (call := next(calls)) == step or (stays_full and call > step):
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

        monkeypatch.setattr(os, "fsync", failing)
        try:
            apply_plan(plan, records)
            break
        except RefusalError as refusal:
            said = str(refusal)
        assert "No space left" in said
        assert ("Nothing was changed" in said) == (home.tree() == tree)
        monkeypatch.setattr(os, "fsync", fsync)
        recover(records)
        assert home.tree() == tree
    assert step > 5


def test_a_folder_that_vanished_rolls_the_rest_back(home):
    plan, records = bulk_plan(home)
    shutil.rmtree(home / ".claude/commands")
    tree = home.tree()
    with pytest.raises(RefusalError, match=r"sync\.md.*(No such file|cannot find|not found).*Nothing was changed"):
        apply_plan(plan, records)
    assert home.tree() == tree
    assert re.search("No such file|cannot find|not found", home.run("history").stdout)


def test_a_damaged_journal_is_named_and_left_alone(home):
    journal = every_kind(home).shelf().folder / "journal.json"
    journal.write_text("{")
    looking, changing = home.run("list"), home.run("disable", "folder")
    assert (looking.exit_code, changing.exit_code, journal.read_text()) == (0, 1, "{")
    assert "journal.json" in looking.stderr


def test_two_processes_switching_at_once_stay_consistent(home):
    tree, before = every_kind(home).tree(), listed(home)
    groups = [["loop", "folder", "tin:cut"], ["dataviz", "shared", "imagegen"], ["simplify", "tracked"], ["folder"]]
    with ThreadPoolExecutor(len(groups)) as pool:
        list(pool.map(lambda names: home.spawn("disable", *names), groups))
    assert listed(home) == {pair for pair in before if not any(pair[1] in names for names in groups)}
    while home.run("undo").exit_code == 0:
        pass
    assert home.tree() == tree


@pytest.mark.parametrize("command", [("repair", "socks", "hats"), ("link", "ties", "--agent", "codex")])
def test_a_kill_at_any_step_of_an_edit_is_rolled_back(home, command):
    need("fork")
    broken = "\n---\ndescription: Sorts #1\n---\n"
    home.write({".claude/skills/socks/skill.md": broken, ".claude/skills/hats/SKILL.md": broken}).skill("ties")
    os.link(home / ".claude/skills/hats/SKILL.md", home / "hard-link")
    tree, caught_half_way = home.write({".codex": {"dir": True}}).tree(), 0
    arguments = [sys.executable, "-c", KILLER, *home.arguments(*command)]
    with subprocess.Popen(arguments, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as killer:
        for step in itertools.count():
            print(step, file=killer.stdin, flush=True)
            if (status := killer.stdout.readline()) != "9\n":
                break
            half_way = home.tree() != tree
            home.run("history")
            if home.tree() != tree:  # killed after the change became final
                home.run("undo")
            else:
                caught_half_way += half_way
            assert home.tree() == tree, step
    assert (status, caught_half_way > 1) == ("0\n", True)
