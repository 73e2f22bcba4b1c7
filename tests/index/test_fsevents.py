"""The watcher on watchdog's own macOS observer. Only the native stream below it is made up."""

import importlib.util
import os
import sys
import threading
import time
from types import SimpleNamespace

import pytest

from skillshelf.index import watcher as watching
from skillshelf.model.choices import Choice
from skillshelf.model.disk import is_within

resource = pytest.importorskip("resource")


class NativeEvent:
    def __init__(self, path, inode, flags, _number):
        self.path = path
        self.inode = inode
        self._flags = flags

    def __getattr__(self, flag):
        return flag in self._flags


class Mac:
    """Stands for `_watchdog_fsevents`. As there, each stream gets the events of all that is below its folder."""

    NativeEvent = NativeEvent

    def __init__(self):
        self.running = []
        self.failing = {}  # the error with which a folder's stream does not start

    def Stream(self, paths, latency):  # noqa: N802
        return Stream(self, *paths)

    def report(self, path, *flags):
        for stream in list(self.running):
            if is_within(str(path), stream.folder):
                stream.callback([str(path)], [1], [flags], [1])

    def folders(self):
        return [stream.folder for stream in self.running]


class Stream:
    def __init__(self, mac, folder):
        self.folder = folder
        self._mac = mac
        self._stopped = threading.Event()

    def run(self, callback, on_started):
        if self.folder in self._mac.failing:
            raise self._mac.failing[self.folder]
        self.callback = callback
        self._mac.running.append(self)
        on_started()
        self._stopped.wait()
        self._mac.running.remove(self)

    def stop(self):
        self._stopped.set()


@pytest.fixture
def mac(home, monkeypatch):
    mac = Mac()
    monkeypatch.setitem(sys.modules, "_watchdog_fsevents", mac)
    spec = importlib.util.find_spec("watchdog.observers.fsevents")
    fsevents = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(fsevents)
    monkeypatch.setattr(watching, "Observer", fsevents.FSEventsObserver)
    monkeypatch.setattr(watching, "sys", SimpleNamespace(platform="darwin"))
    monkeypatch.setattr(watching, "_TIMER_SHARE", 1e-12)  # with every folder watched, the timer waits its longest
    monkeypatch.setattr(resource, "getrlimit", lambda _: (256, resource.RLIM_INFINITY))
    monkeypatch.setenv("HOME", str(home.path))
    return mac


@pytest.fixture
def start(home, mac):
    """Starts a watcher, and returns a function that gives the catalog's names."""
    home.settings()
    shelf = home.shelf()
    rounds = []

    def names():
        return [entry.placement.name for entry in shelf.view(Choice()).catalog.sent]

    def reconcile():
        shelf.reconcile()
        rounds.append(names())

    watcher = watching.Watcher(lambda: shelf.snapshot, reconcile, shelf.projects_aside)

    def start():
        names()
        watcher.start()
        wait_until(lambda: rounds)
        time.sleep(1.5)  # the round that follows new watches must not be what finds a change
        return names

    yield start
    watcher.stop()


def wait_until(condition):
    deadline = time.monotonic() + 20
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.mark.parametrize("new_folder", [".claude/skills", "work/app/.claude"])
def test_a_first_skills_folder_is_noticed(home, mac, start, new_folder):
    names = start()
    home.skill("first", root=new_folder.removesuffix("/skills") + "/skills")
    mac.report(home / new_folder, "is_created", "is_directory")
    wait_until(lambda: names() == ["first"])


@pytest.mark.parametrize("error", [RuntimeError, SystemError, OSError])
def test_a_stream_that_does_not_start_is_left_to_the_timer(home, mac, start, caplog, error):
    mac.failing[str(home / ".claude")] = error("Cannot start")
    names = start()
    assert str(home.project) in mac.folders()
    assert not caplog.records
    home.skill("first")
    wait_until(lambda: names() == ["first"])


def test_a_stream_that_ends_is_left_to_the_timer(home, mac, start):
    names = start()
    for stream in list(mac.running):
        stream.stop()
    wait_until(lambda: not mac.running)
    home.skill("first")
    wait_until(lambda: names() == ["first"])


def test_a_failed_stream_is_tried_again(home, mac, start, monkeypatch):
    monkeypatch.setattr(watching, "_LONGEST_PAUSE_SECONDS", 0.5)
    mac.failing[str(home / ".claude")] = RuntimeError()
    start()
    mac.failing.clear()
    wait_until(lambda: str(home / ".claude") in mac.folders())


def test_plugins_share_the_stream_of_their_config_folder(home, mac, start):
    for number in range(5):
        home.plugin(f"p{number}", {"one": "One"})
    start()
    assert [folder for folder in mac.folders() if is_within(folder, str(home / ".claude"))] == [str(home / ".claude")]


def test_streams_leave_half_of_the_descriptors_free(home, mac, start):
    for number in range(60):
        home.skill("linked", root=f"store/{number}")
        home.write({f".claude/skills/s{number}": {"link": f"../../store/{number}/linked"}})
    names = start()
    assert 0 < sum(folder.count(os.sep) + 1 for folder in mac.folders()) <= 128
    assert str(home / "store/9/linked") not in mac.folders()
    (home / "store/9/linked/SKILL.md").unlink()
    wait_until(lambda: "s9" not in names())
