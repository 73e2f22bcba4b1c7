"""Helper processes make reading quicker, and change no answer."""

import operator
import os
import shutil
import sys
import time

import pytest

from lacking import need
from skillshelf.analysis.findings.facts import FACTS
from skillshelf.disk import cores
from skillshelf.disk.cores import SharedWork
from skillshelf.disk.readings import Readings
from skillshelf.disk.snapshot import Snapshot

CHUNK = 5
MANY = 4 * CHUNK


def leave_the_work_to_helpers(monkeypatch):
    """However little there is, and on a machine with one core too."""
    real_results = SharedWork.results

    def results(work):
        deadline = time.monotonic() + 60
        while work._waiting:
            assert time.monotonic() < deadline, "No helper took the work"
            time.sleep(0.01)
        return real_results(work)

    monkeypatch.setattr(SharedWork, "results", results)
    start_helpers_at_once(monkeypatch)


def start_helpers_at_once(monkeypatch):
    monkeypatch.setattr(cores, "_CHUNK", CHUNK)
    monkeypatch.setattr(cores, "_WORTH_HELPERS_SECONDS", 0)
    monkeypatch.setattr(os, "cpu_count", lambda: 3)


def processes_that_work():
    return [process for _, process in SharedWork(operator.call, [os.getpid] * MANY).results()]


def test_helpers_do_all_but_the_first_chunk(monkeypatch):
    leave_the_work_to_helpers(monkeypatch)
    processes = processes_that_work()
    assert (len(processes), processes.count(os.getpid())) == (MANY, CHUNK)


def test_little_work_starts_no_helper(monkeypatch):
    monkeypatch.setattr(SharedWork, "_start_helpers", lambda _: pytest.fail("A helper was started"))
    assert dict(SharedWork(abs, [-1, -2]).results()) == {-1: 1, -2: 2}
    assert list(SharedWork(abs, []).results()) == []


def test_the_work_is_done_though_no_helper_can_start(monkeypatch, tmp_path):
    start_helpers_at_once(monkeypatch)
    monkeypatch.setattr(sys, "executable", str(tmp_path / "gone"))
    assert processes_that_work() == [os.getpid()] * MANY


def test_an_error_that_ends_a_helper_is_met_by_the_caller(monkeypatch):
    leave_the_work_to_helpers(monkeypatch)
    with pytest.raises(ValueError, match="seven"):
        list(SharedWork(int, [*"123456", "seven"]).results())


def test_a_helper_runs_nothing_from_the_working_directory(monkeypatch, tmp_path):
    leave_the_work_to_helpers(monkeypatch)
    for module in ("pickle", "queue", "skillshelf"):
        (tmp_path / f"{module}.py").write_text("open('ran', 'w').close()\n")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    assert processes_that_work().count(os.getpid()) == CHUNK
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("command", ["check --all", "duplicates", "review", "try glaze-a-pot"])
def test_a_command_prints_the_same_with_helpers(home, monkeypatch, command):
    need("named pipes")
    for number in range(MANY):
        body = f"Glaze the pot. Run /manual, and read [more](more-{number % 3}.md). " * 8
        home.skill(f"skill-{number}", f"Glazes pot {number % 7}", body=body)
    home.skill("manual", extra="disable-model-invocation: true\n")
    home.skill("too-large", body="x" * 1_100_000)
    (home / ".claude/skills/unending").mkdir()
    os.mkfifo(home / ".claude/skills/unending/SKILL.md")
    time.sleep(0.05)  # a file written within the last clock tick is not read ahead
    alone = home.run(*command.split())

    home.close()
    shutil.rmtree(home / ".local/share/skillshelf")
    leave_the_work_to_helpers(monkeypatch)
    helped = home.run(*command.split())
    assert (helped.exit_code, helped.stdout, helped.stderr) == (alone.exit_code, alone.stdout, alone.stderr)
    assert alone.stdout


def test_a_file_that_changes_after_it_was_read_ahead_is_read_again(home):
    file = home / ".claude/skills/glaze/SKILL.md"
    home.skill("glaze", extra="name: before\n")
    time.sleep(0.05)
    readings = Readings()
    snapshot = Snapshot(readings)
    snapshot.read_ahead([str(file)], FACTS)
    assert readings.files_read == {str(file)}

    home.skill("glaze", extra="name: afterwards\n")
    assert snapshot.read(str(file), FACTS).name == "afterwards"
