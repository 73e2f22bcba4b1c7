"""A copy of the usage archive in SQLite, for quick sums, and how far each log has been read.

The archive has a row among the logs' positions. It holds the archive's stamp from when the index was last an exact
copy of it, and is missing while the index has facts that the archive lacks.
"""

import json
import os
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from sqlite3 import Connection, OperationalError
from typing import Any

from skillshelf.disk.log_files import Position
from skillshelf.index.database import Database, transaction
from skillshelf.index.offer_counts import offer_counts
from skillshelf.index.usage_history import FACT_COLUMNS, facts_where, is_of_kind, usage_history
from skillshelf.model.errors import RefusalError
from skillshelf.model.logs import UsageHistory
from skillshelf.store.stored import locked
from skillshelf.store.usage_archive import MOMENT_LIMIT, Fact, FactKind, UsageArchive

# The version of how logs are read. Raise it when more is drawn from them, so that those still there are read again.
_READING = "3"
_OUT_OF_DATE = ""  # equal to no stamp of the archive
_SAVE_POSITION = "INSERT OR REPLACE INTO logposition (path, stamp, offset, context) VALUES (?, ?, ?, ?)"
_DELETE_POSITION = "DELETE FROM logposition WHERE path = ?"


class UsageStore:
    """Stores facts and sums them up. Only one thread may use it at a time."""

    def __init__(self, database: Database, folder: Path) -> None:
        self._connection = database.usage_connection
        self._archive = UsageArchive(folder)
        self._archive_key = os.fsencode(self._archive.path)
        self._lock_file = database.folder / "usage.lock"
        self._rows_are_checked = False
        self.problem = ""

    def positions(self) -> dict[str, Position]:
        """Returns how far each log has been read, by path. A log that is left out is read from its start."""
        rows = self._connection.execute("SELECT path, stamp, offset, context FROM logposition").fetchall()
        found = {}
        for path, stamp, offset, context in rows:
            is_log = isinstance(path, bytes) and path != self._archive_key
            if is_log and (position := _position(stamp, offset, context)):
                found[os.fsdecode(path)] = position
        return found

    def add(self, facts: Collection[Fact], positions: Mapping[str, Position]) -> None:
        """Stores the facts and the logs' new positions together. Raises `OSError`, for a full or busy index too."""
        try:
            with locked(self._lock_file), transaction(self._connection):
                self._add(self._connection, facts, positions)
        except OperationalError as error:
            raise OSError(None, str(error)) from error
        self._rows_are_checked = True

    def _add(self, connection: Connection, facts: Collection[Fact], positions: Mapping[str, Position]) -> None:
        """Writes the archive before the commit, so a crash can repeat a line in it but never lose one."""
        archive_rows = connection.execute(f"{_DELETE_POSITION} RETURNING stamp", [self._archive_key]).fetchall()
        copied_stamp = archive_rows[0][0] if archive_rows else None
        if not self._rows_are_checked and _drop_malformed(connection) and copied_stamp is not None:
            copied_stamp = _OUT_OF_DATE
        _save_positions(connection, positions)
        try:
            self._archive_new(connection, facts, copied_stamp)
            self.problem = ""
        except (RefusalError, OSError) as error:
            self.problem = f"New uses are kept only in the index for now. {error}"
            _insert(connection, facts)

    def _archive_new(self, connection: Connection, facts: Collection[Fact], copied_stamp: str | None) -> None:
        """Adds the facts to the index and the archive, and leaves the one an exact copy of the other."""
        if self._archive.path.exists():
            if copied_stamp != _stamp(self._archive.path):
                if copied_stamp is None:  # the index may have facts that the archive lacks
                    facts = [*facts_where(connection), *facts]
                self._copy_archive(connection)
            if new := _insert(connection, facts):
                self._archive.append(new)
        else:
            _insert(connection, facts)
            everything = facts_where(connection)  # the copy makes up for a deleted archive
            if not everything:
                return
            self._archive.create(everything)
        connection.execute(_SAVE_POSITION, (self._archive_key, _stamp(self._archive.path), 0, ""))

    def _copy_archive(self, connection: Connection) -> None:
        archived = self._archive.read()
        connection.execute("DELETE FROM sighting")
        _insert(connection, archived)

    def forget(self, paths: Collection[str]) -> None:
        """Drops the positions of deleted logs. Their sightings stay."""
        with suppress(OperationalError), transaction(self._connection):
            self._connection.executemany(_DELETE_POSITION, [[os.fsencode(path)] for path in paths])

    def size(self) -> int:
        """Returns the number of sightings."""
        size: int = self._connection.execute("SELECT count(*) FROM sighting").fetchone()[0]
        return size

    def history(self) -> UsageHistory:
        with self._connection as connection:
            connection.execute("BEGIN")  # so that all the sums are of one state
            return replace(usage_history(connection), offers=offer_counts(connection))


def _stamp(path: Path) -> str:
    status = path.stat()
    return f"{status.st_ino} {status.st_size} {status.st_mtime_ns}"


def _position(stamp: Any, offset: Any, context: Any) -> Position | None:
    """Returns what a row of `LogPosition` says, or None if it is malformed or from another way of reading logs."""
    try:
        inode, size, version = stamp.split()
        position = Position(int(inode), int(size), offset, context)
        is_sound = isinstance(offset, int) and offset >= 0 and isinstance(json.loads(context), dict)
    except (ValueError, TypeError, AttributeError):
        return None
    return position if is_sound and version == _READING else None


def _save_positions(connection: Connection, positions: Mapping[str, Position]) -> None:
    rows = []
    for path, position in positions.items():
        stamp = f"{position.inode} {position.size} {_READING}"
        rows.append((os.fsencode(path), stamp, position.offset, position.context))
    connection.executemany(_SAVE_POSITION, rows)


def _drop_malformed(connection: Connection) -> bool:
    """Deletes the sightings that no fact could have been stored as, and returns whether there were any."""
    faults = [f"NOT {is_of_kind(*FactKind)}", f"moment NOT BETWEEN 0 AND {MOMENT_LIMIT}"]
    faults += [f"typeof({column}) != 'text'" for column in ("agent", "key", "name", "file", "project")]
    return connection.execute(f"DELETE FROM sighting WHERE {' OR '.join(faults)}").rowcount > 0


def _insert(connection: Connection, facts: Iterable[Fact]) -> list[Fact]:
    """Stores the facts in the index, and returns those that were new."""
    statement = f"INSERT OR IGNORE INTO sighting ({FACT_COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?)"
    return [fact for fact in map(_storable, facts) if connection.execute(statement, fact).rowcount]


def _storable(fact: Fact) -> Fact:
    """Returns the fact without the halves of surrogate pairs that JSON can hold and SQLite refuses."""
    return Fact._make(value.encode(errors="replace").decode() if isinstance(value, str) else value for value in fact)
