"""Reads the agents' logs into the usage store, a batch at a time, each from where it was left."""

import contextlib
import json
import os
import threading
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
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
    SameConversation,
    SentCatalog,
    SentEntry,
    UsageHistory,
    Use,
)
from skillshelf.store.usage_archive import Fact
from skillshelf.usage.facts import facts_of

if TYPE_CHECKING:
    from skillshelf.index.usage_store import UsageStore

BATCH_BYTES = 32_000_000
# How far the quick look for the newest catalogs goes.
_PEEK_BYTES = 16_000_000
_PEEK_LOGS = 50


class Progress(NamedTuple):
    """Says how much of the waiting logs has been read."""

    done: int  # bytes
    total: int

    @property
    def percent(self) -> int:
        return min(99, 100 * self.done // self.total)


@dataclass
class _Batch:
    """Collects what is stored in one transaction."""

    facts: dict[tuple[str, str], Fact] = field(default_factory=dict)  # by agent and key
    positions: dict[str, Position] = field(default_factory=dict)  # by log
    size: int = 0  # bytes read


class Logbook:
    """Keeps the usage store up with the logs, and holds the history that was last worked out from it."""

    def __init__(self, database: Database, folder: Path, formats: Mapping[str, Logs], workspace: Workspace) -> None:
        self._database = database
        self._folder = folder
        self._formats = formats
        self._workspace = workspace
        self._lock = threading.RLock()
        self._positions: dict[str, Position] | None = None  # by log; None until the first batch
        self._waiting: list[tuple[LogFile, str]] = []  # each log with its agent, the newest last
        self._unreadable: dict[str, str] = {}  # a sentence, by log
        self._real_paths: dict[str, str] = {}
        self._save_problem = ""
        self._published_size = -1  # of the store, when the history was worked out
        self._history: UsageHistory | None = None
        self._catalogs: dict[str, list[SentCatalog]] = defaultdict(list)  # by agent
        self.progress: Progress | None = None  # None while no log is waiting

    @cached_property
    def _store(self) -> "UsageStore":
        from skillshelf.index.usage_store import UsageStore  # a catalog needs no uses

        return UsageStore(self._database, self._folder)

    @property
    def problems(self) -> Sequence[str]:
        """Returns a sentence for each thing that keeps uses from being counted."""
        problems = [self._store.problem, self._save_problem]
        problems += self._unreadable.copy().values()  # copied, as another thread may be reading logs
        return [problem for problem in problems if problem]

    def history(self) -> UsageHistory:
        """Returns the history as last published. The first call reads one batch, however much is unread."""
        if self._history is None:
            with self._lock:
                if self._history is None:
                    self.read_batch()
                    self.publish()
        return self._history or UsageHistory()

    def publish(self) -> bool:
        """Brings `history` up to what has been read. Returns True if that changed it."""
        with self._lock:
            earlier = self._history
            size = self._store.size()
            complete = self.progress is None and not self._save_problem
            if earlier and size == self._published_size:
                if earlier.complete == complete:
                    return False
                history = earlier
            else:
                history = self._store.history()
            self._history = replace(history, complete=complete)
            self._published_size = size
            return self._history != earlier

    def take_catalogs(self) -> Mapping[str, Sequence[SentCatalog]]:
        """Returns each agent's most recent catalogs among those that were read since the last call."""
        with self._lock:
            catalogs = self._catalogs
            self._catalogs = defaultdict(list)
        return catalogs

    def newest_catalogs(self) -> Mapping[str, Sequence[SentCatalog]]:
        """Returns each agent's newest catalogs. It is quick however much is unread, as a log starts with its own."""
        with self._lock:
            return {
                agent: list(islice(self._first_catalogs(logs), RECENT_CONVERSATIONS))
                for agent, logs in self._formats.items()
            }

    def _first_catalogs(self, logs: Logs) -> Iterator[SentCatalog]:
        """Yields the catalog that each log starts with, newest first, until `_PEEK_BYTES` have been read."""
        bytes_left = _PEEK_BYTES
        newest_first = sorted(find_logs(logs.folders(self._workspace)), reverse=True)
        for log in newest_first[:_PEEK_LOGS]:
            catalog, bytes_read = self._first_catalog(logs, log, bytes_left)
            if catalog:
                yield catalog
            bytes_left -= bytes_read
            if bytes_left < 0:
                return

    def _first_catalog(self, logs: Logs, log: LogFile, byte_limit: int) -> tuple[SentCatalog | None, int]:
        """Returns the catalog that a log starts with, if it has one, and how many bytes were read to find out."""
        context: Context = {}
        offset = 0
        with contextlib.suppress(OSError):
            for offset, line in read_lines(log.path, 0, logs.marks):
                for event in self._events(logs, line, context):
                    if isinstance(event, SentCatalog):
                        return event._replace(log=log.path), offset
                    if isinstance(event, Described):  # a subagent's log, for one, starts with no catalog
                        return None, offset
                if offset > byte_limit:
                    break
        return None, offset

    def read_batch(self) -> bool:
        """Reads up to `BATCH_BYTES` of the logs into the store. Returns True if there was anything to read."""
        with self._lock:
            is_first = self._positions is None
            if self._positions is None:
                self._positions = self._store.positions()
            progress = self.progress
            if not progress or not self._waiting:
                progress = self._find_waiting(self._positions)

            batch = self._read_waiting(self._positions)
            if is_first or batch.positions or self._store.problem:
                if not self._save(batch):
                    return True
                self._positions = self._positions | batch.positions
            self.progress = Progress(progress.done + batch.size, progress.total) if self._waiting else None
            return is_first or bool(batch.positions)

    def _find_waiting(self, positions: dict[str, Position]) -> Progress:
        """Lists the logs that have changed since they were read, and returns how much there is to read."""
        found: list[tuple[LogFile, str]] = []
        for agent, logs in self._formats.items():
            found.extend((log, agent) for log in find_logs(logs.folders(self._workspace)))
        self._forget_all_but({log.path for log, _ in found}, positions)

        self._waiting = sorted((log, agent) for log, agent in found if _has_changed(log, positions))
        unread = sum(log.size - _start(log, positions).offset for log, _ in self._waiting)
        return Progress(done=0, total=max(1, unread))

    def _forget_all_but(self, paths: set[str], positions: dict[str, Position]) -> None:
        """Drops the positions and the problems of the logs that are gone."""
        gone = positions.keys() - paths
        if gone:
            self._store.forget(gone)
        for path in gone:
            del positions[path]
        self._unreadable = {path: cause for path, cause in self._unreadable.items() if path in paths}

    def _read_waiting(self, positions: Mapping[str, Position]) -> _Batch:
        """Returns one batch of the waiting logs, which are read newest first."""
        batch = _Batch()
        self._real_paths = {}
        while self._waiting and batch.size < BATCH_BYTES:
            log, agent = self._waiting[-1]
            if self._read(log, agent, _start(log, positions), batch):
                self._waiting.pop()
        return batch

    def _save(self, batch: _Batch) -> bool:
        """Stores the batch, and returns whether that worked."""
        try:
            self._store.add(batch.facts.values(), batch.positions)
        except OSError as error:
            self._save_problem = f"New uses could not be saved, so they are not counted yet: {error.strerror}."
            self._waiting = []  # the next look finds these logs again
            self.progress = None
            return False
        self._save_problem = ""
        return True

    def _read(self, log: LogFile, agent: str, start: Position, batch: _Batch) -> bool:
        """Reads a log until it ends or the batch is full. Returns True if no more of the log is to be read."""
        logs = self._formats[agent]
        context = json.loads(start.context)
        offset = start.offset
        last_offset = start.offset + BATCH_BYTES - batch.size  # where the batch is full
        finished = True
        try:
            for offset, line in read_lines(log.path, start.offset, logs.marks):
                for event in self._events(logs, line, context):
                    self._note(agent, event, log, batch)
                if offset >= last_offset:
                    finished = False
                    break
        except FileNotFoundError:
            return True
        except OSError as error:
            self._unreadable[log.path] = f"Could not read {self._workspace.shorten(log.path)}: {error.strerror}."
            return True

        self._unreadable.pop(log.path, None)
        batch.size += offset - start.offset
        # A size below the real one makes an unfinished log look changed, so that it is queued again.
        looked_at = log.size if finished else min(offset, log.size)
        batch.positions[log.path] = Position(log.inode, size=looked_at, offset=offset, context=json.dumps(context))
        return finished

    def _events(self, logs: Logs, line: object, context: Context) -> Iterator[Event]:
        """Yields what a line records, with real paths in place of those that were logged."""
        if not isinstance(line, dict):
            return
        for event in logs.events(line, context):
            if isinstance(event, Use):
                yield event._replace(file=self._real_path(event.file))
            elif isinstance(event, Refusal | SameConversation):
                yield event
            else:
                entries = [self._with_real_path(entry) if entry.file else entry for entry in event.entries]
                yield event._replace(entries=entries)

    def _with_real_path(self, entry: SentEntry) -> SentEntry:
        return entry._replace(file=self._real_path(entry.file))

    def _real_path(self, path: str) -> str:
        """Returns the path with its links resolved. It is remembered for one batch, as every catalog repeats it."""
        if not path:
            return path
        if path not in self._real_paths:
            try:
                self._real_paths[path] = os.path.realpath(self._workspace.absolute(path))
            except ValueError:
                self._real_paths[path] = path
        return self._real_paths[path]

    def _note(self, agent: str, event: Event, log: LogFile, batch: _Batch) -> None:
        """Adds an event's facts to the batch, and keeps a catalog for `take_catalogs` if it is among the newest."""
        for fact in facts_of(agent, event):
            batch.facts.setdefault((agent, fact.key), fact)
        if isinstance(event, SentCatalog):
            catalogs = [*self._catalogs[agent], event._replace(log=log.path)]
            catalogs.sort(key=lambda sent: sent.moment)
            self._catalogs[agent] = catalogs[-RECENT_CONVERSATIONS:]


def _has_changed(log: LogFile, positions: Mapping[str, Position]) -> bool:
    known = positions.get(log.path)
    return known is None or known.inode != log.inode or known.size != log.size


def _start(log: LogFile, positions: Mapping[str, Position]) -> Position:
    """Returns where to go on in a log.

    One that was replaced or cut short is read again. The facts' keys keep its uses from counting twice.
    """
    known = positions.get(log.path)
    if known and known.inode == log.inode and known.size <= log.size:
        return known
    return Position(log.inode, size=0, offset=0)
