"""Runs the reconcile function soon after something changes on disk.

Events are only hints. A timer runs the same function, for the changes that raise none.
"""

import contextlib
import logging
import math
import os
import sys
import threading
import time
import warnings
from collections.abc import Callable, Iterable, Set
from typing import NamedTuple

from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import ObservedWatch

from skillshelf.disk.snapshot import Snapshot
from skillshelf.model.disk import ancestors, is_within

_SETTLE_SECONDS = 0.3  # merges a burst of events, and lets the page that follows a switch go first
_TICK_SECONDS = 1.0
_TIMER_SHARE = 0.002  # of one core, spent on the timer while every path is watched
_LONGEST_PAUSE_SECONDS = 60
_WATCH_LIMIT = 200  # each watch is a thread
_DESCRIPTOR_SHARE = 0.5  # of the limit on open files; pages, the database and changes need the rest
_DESCRIPTORS_OF_STREAM = 2  # an allowance for an FSEvents stream itself, beside those for its path
# Reading a file raises events too, so they are listed.
_CHANGES: list[type[events.FileSystemEvent]] = [
    events.FileCreatedEvent,
    events.FileDeletedEvent,
    events.FileModifiedEvent,
    events.FileAttribEvent,
    events.FileMovedEvent,
    events.DirCreatedEvent,
    events.DirDeletedEvent,
    events.DirMovedEvent,
    events.EventsLostEvent,
]


class _Watch(NamedTuple):
    folder: str
    recursive: bool
    inode: int  # a folder that was deleted and made again needs a new watch


class Watcher(events.FileSystemEventHandler):
    """Keeps watches on the folders that the current snapshot has looked at, in a thread of its own."""

    def __init__(
        self, snapshot: Callable[[], Snapshot], reconcile: Callable[[], object], aside: Callable[[], Set[str]]
    ) -> None:
        """`aside` gives the projects that no page shows."""
        self._snapshot = snapshot
        self._aside = aside
        self._reconcile = reconcile
        self._observer = Observer()
        self._watches: dict[_Watch, ObservedWatch] = {}
        self._followed: tuple[Snapshot, int, Set[str]] | None = None  # what the watches were chosen for
        self._watches_everything = False
        self._retry_due = 0.0  # when the watches that are lacking are next tried
        self._hint = threading.Event()  # set when something may have changed
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, name="watcher", daemon=True)

    def start(self) -> None:
        # watchdog says this of a folder that moves back into a watched tree; the callback it replaces is the same.
        warnings.filterwarnings("ignore", "Callback with id .* already exists", RuntimeWarning)
        self._observer.start()
        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()
        self._hint.set()
        self._thread.join()
        self._observer.stop()
        self._observer.join()

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        if isinstance(event, events.EventsLostEvent):
            self._hint.set()
            return
        for path in (event.src_path, event.dest_path):
            if path and self._snapshot().depends_on(os.fsdecode(path)):
                self._hint.set()

    def _run(self) -> None:
        timer_due = 0.0
        while not self._stopping.is_set():
            try:
                self._drop_ended_watches()
                # A change between a look at the disk and its watch raised no event.
                has_new_watches = self._follow_snapshot()
                if has_new_watches or self._hint.is_set() or time.monotonic() >= timer_due:
                    pause = self._catch_up()
                    timer_due = time.monotonic() + pause
            except Exception:
                logging.getLogger(__name__).exception("Could not check the disk for changes")
            if not self._stopping.is_set():
                self._hint.wait(_TICK_SECONDS)

    def _catch_up(self) -> float:
        """Runs the reconcile function, and returns how many seconds the timer may wait before it does so again."""
        self._stopping.wait(_SETTLE_SECONDS)
        self._hint.clear()
        started = time.thread_time()
        self._reconcile()
        spent = time.thread_time() - started
        if not self._watches_everything:
            return 0
        return min(_LONGEST_PAUSE_SECONDS, spent / _TIMER_SHARE)

    def _drop_ended_watches(self) -> None:
        """Leaves to the timer each folder whose watch has ended, of which watchdog tells no handler."""
        ended = {emitter.watch for emitter in self._observer.emitters if not emitter.is_alive()}
        if not ended:
            return
        for watch, observed in list(self._watches.items()):
            if observed in ended:
                self._unwatch(watch)
        self._watches_everything = False
        self._hint.set()

    def _follow_snapshot(self) -> bool:
        """Watches what the current snapshot has looked at, and returns whether that has changed."""
        aside = self._aside()
        snapshot = self._snapshot()
        path_count = len(snapshot.folders) + len(snapshot.single_paths)  # a snapshot only ever gains paths
        state = (snapshot, path_count, aside)
        should_retry = not self._watches_everything and time.monotonic() >= self._retry_due
        if state == self._followed and not should_retry:
            return False
        self._followed = state
        self._retry_due = time.monotonic() + _LONGEST_PAUSE_SECONDS
        self._set_watches(_watches_for(snapshot, aside))
        return True

    def _set_watches(self, wanted: set[_Watch]) -> None:
        for watch in self._watches.keys() - wanted:
            self._unwatch(watch)
        for watch in _affordable(sorted(wanted - self._watches.keys()), held=self._watches.keys()):
            self._try_to_watch(watch)
        self._watches_everything = len(self._watches) == len(wanted)

    def _try_to_watch(self, watch: _Watch) -> None:
        """Starts the watch. If the system refuses, the timer takes over."""
        try:
            self._watches[watch] = self._observer.schedule(
                self, watch.folder, recursive=watch.recursive, event_filter=_CHANGES
            )
        except Exception:
            # Linux gives `OSError` and Windows `queue.Empty`. On macOS, watchdog passes on whatever its stream raised.
            logging.getLogger(__name__).debug("Could not watch %s", watch.folder, exc_info=True)

    def _unwatch(self, watch: _Watch) -> None:
        with contextlib.suppress(KeyError):
            self._observer.unschedule(self._watches.pop(watch))


def _affordable(missing: Iterable[_Watch], held: Set[_Watch]) -> list[_Watch]:
    """Returns as many of the missing watches as the limits on threads and open files allow beside those held."""
    descriptors_left = _descriptors_for_watches() - sum(map(_descriptors_held_by, held))
    affordable = []
    for watch in missing:
        needed = _descriptors_held_by(watch)
        if needed <= descriptors_left:
            descriptors_left -= needed
            affordable.append(watch)
    return affordable[: _WATCH_LIMIT - len(held)]


def _descriptors_for_watches() -> float:
    """Returns how many descriptors all watches may hold. Only macOS needs a bound: it allows 256 by default."""
    if sys.platform == "darwin":
        import resource

        limit, _ = resource.getrlimit(resource.RLIMIT_NOFILE)
        if limit != resource.RLIM_INFINITY:
            return limit * _DESCRIPTOR_SHARE
    return math.inf


def _descriptors_held_by(watch: _Watch) -> int:
    """Returns an estimate for macOS, where a stream keeps each folder of its path open to learn of its renaming."""
    return len(list(ancestors(watch.folder))) + _DESCRIPTORS_OF_STREAM


def _watches_for(snapshot: Snapshot, aside: Set[str]) -> set[_Watch]:
    """Returns a recursive watch for each tree of listed folders, and a flat one for each other folder that matters."""
    trees = _listed_trees(snapshot)
    flat = {folder for folder in _holders(snapshot.single_paths, trees) if not _is_too_wide(folder)}
    folders = _without_projects_aside(trees | flat, aside, snapshot)
    if sys.platform == "darwin":
        # FSEvents reports all that is below a folder in any case. For a flat watch, watchdog then drops too much:
        # also that a child folder was made or deleted.
        trees = {folder for folder in folders if os.path.isdir(folder)}
    tree_prefixes = tuple(os.path.join(tree, "") for tree in trees)
    watches = set()
    for folder in folders:
        if folder.startswith(tree_prefixes):
            continue
        with contextlib.suppress(OSError, ValueError):
            watches.add(_Watch(folder, recursive=folder in trees, inode=os.stat(folder).st_ino))
    return watches


def _listed_trees(snapshot: Snapshot) -> set[str]:
    """Returns the topmost of the folders that the snapshot has listed."""
    listed = snapshot.folders
    trees = set()
    for folder in listed:
        parent = os.path.dirname(folder)
        if parent in listed:
            continue
        # The targets of many links usually share one `skills` folder.
        trees.add(parent if os.path.basename(parent) == "skills" else folder)
    return {tree for tree in trees if not _is_too_wide(tree)}


def _without_projects_aside(folders: set[str], aside: Set[str], snapshot: Snapshot) -> set[str]:
    """Returns the folders to watch. Those of projects that no page shows are left to the timer.

    A change looks into the dot folders of any number of projects. But a project that holds a plugin, a linked
    skill or linked settings bears on every catalog, so its folders stay.
    """
    project_by_folder = {}
    for folder in folders:
        if project := _project_of(folder, aside):
            project_by_folder[folder] = project
    if not project_by_folder:
        return folders
    needed = _linked_into(aside, snapshot)
    for folder, project in project_by_folder.items():
        is_agents_folder = os.path.relpath(folder, project).startswith(".")  # a dot folder, or the top itself
        if not is_agents_folder:  # so it holds a plugin
            needed.add(project)
    return folders - {folder for folder, project in project_by_folder.items() if project not in needed}


def _linked_into(projects: Set[str], snapshot: Snapshot) -> set[str]:
    """Returns those of the projects that a link from outside leads into."""
    found = set()
    for link, target in snapshot.links.items():
        real = os.path.realpath(os.path.join(os.path.dirname(link), target))
        project = _project_of(real, projects)
        if project and not is_within(link, project):
            found.add(project)
    return found


def _project_of(path: str, projects: Set[str]) -> str | None:
    return next((folder for folder in ancestors(path) if folder in projects), None)


def _holders(paths: Iterable[str], trees: set[str]) -> set[str]:
    """Returns the folders of these paths. Those that are only on the way to others are left to the timer."""
    folder_by_path = {path: os.path.dirname(path) for path in paths}
    folders = set(folder_by_path.values())
    only_on_the_way: set[str] = set()
    for folder in trees | folders:
        only_on_the_way.update(ancestors(os.path.dirname(folder)))
    for path, folder in folder_by_path.items():
        if folder in only_on_the_way and _marks_home_or_project(path):
            only_on_the_way.remove(folder)
    return folders - only_on_the_way


def _marks_home_or_project(path: str) -> bool:
    """Returns whether a path that an agent looked up is a file or a dot folder, as a home or a project has."""
    if os.path.basename(path).startswith("."):
        return os.path.lexists(path)
    return os.path.isfile(path)


def _is_too_wide(folder: str) -> bool:
    """Returns whether a watch on the folder would get too many events, as on a disk's root."""
    if folder == os.path.dirname(folder):
        return True
    # On macOS every watch gets the events of all that is below it, and a home holds the busy `Library`.
    return sys.platform == "darwin" and folder == os.path.realpath(os.path.expanduser("~"))
