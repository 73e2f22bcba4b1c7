"""Runs the reconcile function soon after something changes on disk.

Events are only hints. A timer runs the same function, for the changes that raise none.
"""

import contextlib
import logging
import os
import queue
import sys
import threading
import time
import warnings
from collections.abc import Callable, Iterable, Set

from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import ObservedWatch

from skillshelf.disk.snapshot import Snapshot
from skillshelf.model.disk import ancestors, is_within

_SETTLE_SECONDS = 0.3  # merges a burst of events, and lets the page that follows a switch go first
_TICK_SECONDS = 1.0
_TIMER_SHARE = 0.002  # of one core, spent on the timer while every path is watched
_WATCH_LIMIT = 200  # each watch is a thread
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

_Watch = tuple[str, bool, int]  # folder, recursive, inode: a recreated folder needs a new watch


class Watcher(events.FileSystemEventHandler):
    def __init__(
        self, snapshot: Callable[[], Snapshot], reconcile: Callable[[], object], aside: Callable[[], Set[str]]
    ) -> None:
        """`aside` gives the projects that no page shows."""
        self._snapshot = snapshot
        self._aside = aside
        self._reconcile = reconcile
        self._observer = Observer()
        self._watches: dict[_Watch, ObservedWatch] = {}
        self._watched: tuple[Snapshot, int, Set[str]] | None = None
        self._complete = False
        self._hint = threading.Event()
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
        paths = (os.fsdecode(path) for path in (event.src_path, event.dest_path) if path)
        if isinstance(event, events.EventsLostEvent) or any(map(self._snapshot().depends_on, paths)):
            self._hint.set()

    def _run(self) -> None:
        due = 0.0
        while not self._stopping.is_set():
            try:
                # A change between a look at the disk and its watch raised no event.
                if self._follow_snapshot() or self._hint.is_set() or time.monotonic() >= due:
                    self._stopping.wait(_SETTLE_SECONDS)
                    self._hint.clear()
                    started = time.thread_time()
                    self._reconcile()
                    spent = time.thread_time() - started
                    due = time.monotonic() + (min(60, spent / _TIMER_SHARE) if self._complete else 0)
            except Exception:
                logging.getLogger(__name__).exception("Could not check the disk for changes")
            if not self._stopping.is_set():
                self._hint.wait(_TICK_SECONDS)

    def _follow_snapshot(self) -> bool:
        """Watch what the current snapshot has looked at. True if that has changed."""
        aside, snapshot = self._aside(), self._snapshot()
        state = (snapshot, len(snapshot.folders) + len(snapshot.single_paths), aside)
        if state == self._watched:
            return False
        self._watched = state
        wanted = _watches_for(snapshot, aside)
        for watch in self._watches.keys() - wanted:
            with contextlib.suppress(KeyError):
                self._observer.unschedule(self._watches.pop(watch))
        for watch in sorted(wanted - self._watches.keys())[: _WATCH_LIMIT - len(self._watches)]:
            # Past the system's limit on watches, the timer takes over. On Windows, a folder just gone gives `Empty`.
            with contextlib.suppress(OSError, queue.Empty):
                self._watches[watch] = self._observer.schedule(
                    self, watch[0], recursive=watch[1], event_filter=_CHANGES
                )
        self._complete = len(self._watches) == len(wanted)
        return True


def _watches_for(snapshot: Snapshot, aside: Set[str]) -> set[_Watch]:
    listed = snapshot.folders
    trees = set()
    for folder in listed:
        if (parent := os.path.dirname(folder)) not in listed:
            # The targets of many links usually share one `skills` folder.
            trees.add(parent if os.path.basename(parent) == "skills" else folder)
    trees = {tree for tree in trees if not _is_too_wide(tree)}
    inside = tuple(os.path.join(tree, "") for tree in trees)
    single = {folder for folder in _holders(snapshot.single_paths, trees) - trees if not _is_too_wide(folder)}
    watches = set()
    for folder in _without(aside, trees | single, snapshot):
        if not folder.startswith(inside):
            with contextlib.suppress(OSError, ValueError):
                watches.add((folder, folder in trees, os.stat(folder).st_ino))
    return watches


def _without(aside: Set[str], folders: set[str], snapshot: Snapshot) -> set[str]:
    """A plan looks into the dot folders of any number of projects. The timer looks after those."""

    def project_of(path: str) -> str | None:
        return next((above for above in ancestors(path) if above in aside), None)

    projects = {folder: project for folder in folders if (project := project_of(folder))}
    # One that holds a linked skill, linked settings or a plugin bears on every catalog.
    needed = {p for folder, p in projects.items() if not os.path.relpath(folder, p).startswith(".")}
    for link, target in snapshot.links.items() if projects else ():
        project = project_of(os.path.realpath(os.path.join(os.path.dirname(link), target)))
        if project and not is_within(link, project):
            needed.add(project)
    return {folder for folder in folders if folder not in projects or projects[folder] in needed}


def _holders(paths: Iterable[str], trees: set[str]) -> set[str]:
    """The folders of these paths, but for those that are only on the way to others. The timer looks after them."""
    places = {path: os.path.dirname(path) for path in paths}
    on_the_way = {above for folder in trees.union(places.values()) for above in ancestors(os.path.dirname(folder))}
    # A home or a project shows itself by a file or a dot folder that an agent reads.
    telling = (path for path in places if places[path] in on_the_way and os.path.lexists(path))
    kept = {places[path] for path in telling if os.path.basename(path).startswith(".") or os.path.isfile(path)}
    return set(places.values()) - (on_the_way - kept)


def _is_too_wide(folder: str) -> bool:
    """On macOS every watch gets the events of all that is below it, and a home holds the busy `Library`."""
    home = os.path.realpath(os.path.expanduser("~")) if sys.platform == "darwin" else ""
    return folder in (os.path.dirname(folder), home)
