"""Reads the agents' logs into the usage store, a batch at a time, each from where it was left."""

import contextlib
import json
import logging
import os
import threading
import time
from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from skillshelf.disk.log_files import LogFile, Position, find_logs, read_lines
from skillshelf.index.database import Database
from skillshelf.model.agent_setup import Workspace
from skillshelf.model.logs import (
    RECENT_CONVERSATIONS,
    Context,
    Described,
    Event,
    Logs,
    Refusal,
    SentCatalog,
    UsageHistory,
    Use,
)
from skillshelf.model.wording import DAY
from skillshelf.store.usage_archive import REFUSAL_OF, Fact, FactKind

if TYPE_CHECKING:
    from skillshelf.index.usage_store import UsageStore

BATCH_BYTES = 32_000_000
_PEEK_BYTES = 16_000_000
_PEEK_LOGS = 50
_SHORTEST_PAUSE = 1.0
_LONGEST_PAUSE = 120.0
_IDLE_SHARE = 0.001  # of one core, spent on looking for new lines


class Progress(NamedTuple):
    done: int  # bytes
    total: int

    @property
    def percent(self) -> int:
        return min(99, 100 * self.done // self.total)


@dataclass
class _Batch:
    facts: dict[tuple[str, str], Fact] = field(default_factory=dict)
    positions: dict[str, Position] = field(default_factory=dict)
    size: int = 0


class Logbook:
    def __init__(self, database: Database, folder: Path, formats: Mapping[str, Logs], workspace: Workspace) -> None:
        self._database = database
        self._folder = folder
        self._formats = formats
        self._workspace = workspace
        self._lock = threading.RLock()
        self._positions: dict[str, Position] | None = None
        self._waiting: list[tuple[LogFile, str]] = []  # the newest last
        self._unreadable: dict[str, str] = {}
        self._resolved: dict[str, str] = {}
        self._unsaved = ""
        self._sightings = -1
        self._history: UsageHistory | None = None
        self._catalogs: dict[str, list[SentCatalog]] = defaultdict(list)
        self.progress: Progress | None = None  # None while no log is waiting

    @cached_property
    def _store(self) -> "UsageStore":
        from skillshelf.index.usage_store import UsageStore  # slow to import, and a catalog needs no uses

        return UsageStore(self._database, self._folder)

    @property
    def problems(self) -> Sequence[str]:
        return [*filter(None, [self._store.problem, self._unsaved]), *self._unreadable.copy().values()]

    def history(self) -> UsageHistory:
        """The first call reads one batch, so that it is quick however much is unread."""
        if self._history is None:
            with self._lock:
                if self._history is None:
                    self.read_batch()
                    self.publish()
        return self._history or UsageHistory()

    def publish(self) -> bool:
        """Brings `history` up to what has been read. True if that changed it."""
        with self._lock:
            earlier, sightings = self._history, self._store.size()
            history = earlier if earlier and sightings == self._sightings else self._store.history()
            complete = self.progress is None and not self._unsaved
            if history is earlier and history.complete == complete:
                return False
            self._history, self._sightings = replace(history, complete=complete), sightings
            return self._history != earlier

    def take_catalogs(self) -> Mapping[str, Sequence[SentCatalog]]:
        """By agent, the most recent ones that were read since the last call."""
        with self._lock:
            catalogs, self._catalogs = self._catalogs, defaultdict(list)
        return catalogs

    def newest_catalogs(self) -> Mapping[str, Sequence[SentCatalog]]:
        """Quick however much is unread, as a catalog is near the start of its log."""
        with self._lock:
            return {
                agent: list(islice(self._first_catalogs(logs), RECENT_CONVERSATIONS))
                for agent, logs in self._formats.items()
            }

    def _first_catalogs(self, logs: Logs) -> Iterator[SentCatalog]:
        room = _PEEK_BYTES
        for log in sorted(find_logs(logs.folders(self._workspace)), reverse=True)[:_PEEK_LOGS]:
            context: Context = {}
            offset = 0
            with contextlib.suppress(OSError):
                for offset, line in read_lines(log.path, 0, logs.marks):
                    events = self._events(logs, line, context)
                    first = next((event for event in events if isinstance(event, SentCatalog | Described)), None)
                    if isinstance(first, SentCatalog):
                        yield first._replace(log=log.path)
                    if first or offset > room:
                        break
            if (room := room - offset) < 0:
                return

    def read_batch(self) -> bool:
        """True if there was anything to read."""
        with self._lock:
            first = self._positions is None
            if self._positions is None:
                self._positions = self._store.positions()
            done, total = self.progress if self.progress and self._waiting else self._look(self._positions)
            batch, self._resolved = _Batch(), {}
            while self._waiting and batch.size < BATCH_BYTES:
                if self._read(*self._waiting[-1], self._positions, batch):
                    self._waiting.pop()
            if first or batch.positions or self._store.problem:
                try:
                    self._store.add(batch.facts.values(), batch.positions)
                except OSError as error:
                    self._unsaved = f"New uses could not be saved, so they are not counted yet: {error.strerror}."
                    self._waiting, self.progress = [], None  # the next look finds these logs again
                    return True
                self._positions, self._unsaved = self._positions | batch.positions, ""
            self.progress = Progress(done + batch.size, total) if self._waiting else None
            return first or bool(batch.positions)

    def _look(self, positions: dict[str, Position]) -> Progress:
        found = [(log, a) for a, logs in self._formats.items() for log in find_logs(logs.folders(self._workspace))]
        paths = {log.path for log, _ in found}
        if gone := positions.keys() - paths:
            self._store.forget(gone)
            for path in gone:
                del positions[path]
        self._unreadable = {path: cause for path, cause in self._unreadable.items() if path in paths}
        self._waiting = sorted(
            (log, agent) for log, agent in found if positions.get(log.path, ())[:2] != (log.inode, log.size)
        )
        return Progress(0, max(1, sum(log.size - _start(log, positions).offset for log, _ in self._waiting)))

    def _read(self, log: LogFile, agent: str, positions: Mapping[str, Position], batch: _Batch) -> bool:
        """True once the log is read to its end."""
        logs, start = self._formats[agent], _start(log, positions)
        offset, context, finished = start.offset, json.loads(start.context), True
        try:
            for offset, line in read_lines(log.path, start.offset, logs.marks):
                for event in self._events(logs, line, context):
                    self._note(agent, event, log, batch)
                if batch.size + offset - start.offset >= BATCH_BYTES:
                    finished = False
                    break
        except FileNotFoundError:
            return True
        except OSError as error:
            self._unreadable[log.path] = f"Could not read {self._workspace.shorten(log.path)}: {error.strerror}."
            return True
        self._unreadable.pop(log.path, None)
        batch.size += offset - start.offset
        size = log.size if finished else min(offset, log.size)
        batch.positions[log.path] = Position(log.inode, size, offset, json.dumps(context))
        return finished

    def _events(self, logs: Logs, line: object, context: Context) -> Iterator[Event]:
        for event in logs.events(line, context) if isinstance(line, dict) else ():
            if isinstance(event, Use):
                yield event._replace(file=self._real(event.file))
            elif isinstance(event, Refusal):
                yield event
            else:
                yield event._replace(entries=[e._replace(file=self._real(e.file)) for e in event.entries])

    def _real(self, path: str) -> str:
        """Remembered for one batch, as every catalog repeats the same paths."""
        if path and path not in self._resolved:
            try:
                self._resolved[path] = os.path.realpath(self._workspace.absolute(path))
            except ValueError:
                self._resolved[path] = path
        return path and self._resolved[path]

    def _note(self, agent: str, event: Event, log: LogFile, batch: _Batch) -> None:
        for fact in _facts(agent, event):
            batch.facts.setdefault((agent, fact.key), fact)
        if isinstance(event, SentCatalog):
            catalogs = sorted([*self._catalogs[agent], event._replace(log=log.path)], key=lambda sent: sent.moment)
            self._catalogs[agent] = catalogs[-RECENT_CONVERSATIONS:]


def _start(log: LogFile, positions: Mapping[str, Position]) -> Position:
    """A log that was replaced or cut short is read again; the keys keep its uses from counting twice."""
    known = positions.get(log.path)
    return known if known and known.inode == log.inode and known.size <= log.size else Position(log.inode, 0, 0)


def _facts(agent: str, event: Event) -> Iterator[Fact]:
    if isinstance(event, Refusal):
        yield Fact(agent, REFUSAL_OF + event.key, FactKind.FAILED if event.failed else FactKind.REFUSED, event.moment)
        return
    if isinstance(event, Use):
        kind = FactKind.TYPED if event.typed else FactKind.CHOSEN
        yield Fact(agent, event.key, kind, event.moment, event.name, event.file, event.project)
    else:
        for entry in event.entries:
            if entry.text or entry.file:
                kind = FactKind.DESCRIBED if entry.text else FactKind.LISTED
                project = "" if entry.file else event.project  # a name alone can mean another skill in each
                key = f"{kind} {entry.name} {entry.file or project}"
                yield Fact(agent, key, kind, event.moment, entry.name, entry.file, project)
    if not isinstance(event, Described):
        key = f"{FactKind.CONVERSATION} {int(event.moment // DAY)} {event.project}"
        yield Fact(agent, key, FactKind.CONVERSATION, event.moment, project=event.project)


class LogFollower:
    """By a timer and not by events, which a running agent raises all the time."""

    def __init__(self, read_some: Callable[[], bool]) -> None:
        self._read_some = read_some
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, name="logs", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()
        self._thread.join()

    def _run(self) -> None:
        pause, costs = 0.0, deque([0.0], maxlen=3)
        while not self._stopping.wait(pause):
            started = time.thread_time()
            try:
                if self._read_some():
                    pause = 0
                    continue
                # The cheapest of a few rounds, so that one which found much does not delay the next.
                costs.append(time.thread_time() - started)
                pause = min(max(_SHORTEST_PAUSE, min(costs) / _IDLE_SHARE), _LONGEST_PAUSE)
            except Exception:
                logging.getLogger(__name__).exception("Could not read the agents' logs")
                pause = _LONGEST_PAUSE
