"""A copy of the usage archive in SQLite, for quick sums, and how far each log has been read.

The archive has a row among the logs' positions. It holds the archive's stamp from when the index was last an exact
copy of it, and is missing while the index has facts that the archive lacks.
"""

import json
import os
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, bindparam, func, or_, select
from sqlalchemy.exc import OperationalError
from sqlmodel import col, delete, insert

from skillshelf.disk.log_files import Position
from skillshelf.index.database import Database
from skillshelf.index.offer_counts import offer_counts
from skillshelf.index.tables import LogPosition, Sighting
from skillshelf.index.usage_history import FACT_COLUMNS, facts_where, usage_history
from skillshelf.model.errors import RefusalError
from skillshelf.model.logs import UsageHistory
from skillshelf.store.stored import locked
from skillshelf.store.usage_archive import MOMENT_LIMIT, Fact, FactKind, UsageArchive

_ROWS_AT_ONCE = 2000
# The version of how logs are read. Raise it when more is drawn from them, so that those still there are read again.
_READING = "3"
_OUT_OF_DATE = ""  # equal to no stamp of the archive


class UsageStore:
    def __init__(self, database: Database, folder: Path) -> None:
        self._engine = database.engine
        self._archive = UsageArchive(folder)
        self._archive_key = os.fsencode(self._archive.path)
        self._lock_file = database.folder / "usage.lock"
        self._rows_are_checked = False
        self.problem = ""

    def positions(self) -> dict[str, Position]:
        """Returns how far each log has been read, by path. A log that is left out is read from its start."""
        query = select(col(LogPosition.path), col(LogPosition.stamp), col(LogPosition.offset), col(LogPosition.context))
        with self._engine.connect() as connection:
            rows = connection.execute(query).all()
        found = {}
        for path, stamp, offset, context in rows:
            is_log = isinstance(path, bytes) and path != self._archive_key
            if is_log and (position := _position(stamp, offset, context)):
                found[os.fsdecode(path)] = position
        return found

    def add(self, facts: Collection[Fact], positions: Mapping[str, Position]) -> None:
        """Stores the facts and the logs' new positions together. Raises `OSError`, for a full or busy index too."""
        try:
            with locked(self._lock_file), self._engine.begin() as connection:
                self._add(connection, facts, positions)
        except OperationalError as error:
            raise OSError(None, str(error.orig)) from error
        self._rows_are_checked = True

    def _add(self, connection: Connection, facts: Collection[Fact], positions: Mapping[str, Position]) -> None:
        """Writes the archive before the commit, so a crash can repeat a line in it but never lose one."""
        # Writing first takes SQLite's write lock; a transaction that has only read cannot wait for it.
        archive_row = delete(LogPosition).where(col(LogPosition.path) == self._archive_key)
        copied_stamp = connection.execute(archive_row.returning(col(LogPosition.stamp))).scalar()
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
        row = {"path": self._archive_key, "stamp": _stamp(self._archive.path), "offset": 0, "context": ""}
        connection.execute(insert(LogPosition), row)

    def _copy_archive(self, connection: Connection) -> None:
        archived = self._archive.read()
        connection.execute(delete(Sighting))
        _insert(connection, archived)

    def forget(self, paths: Collection[str]) -> None:
        """Drops the positions of deleted logs. Their sightings stay."""
        statement = delete(LogPosition).where(col(LogPosition.path) == bindparam("gone"))
        with suppress(OperationalError), self._engine.begin() as connection:
            connection.execute(statement, [{"gone": os.fsencode(path)} for path in paths])

    def size(self) -> int:
        """Returns the number of sightings."""
        with self._engine.connect() as connection:
            return connection.execute(select(func.count()).select_from(Sighting)).scalar_one()

    def history(self) -> UsageHistory:
        with self._engine.connect() as connection:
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
        rows.append({"path": os.fsencode(path), "stamp": stamp, "offset": position.offset, "context": position.context})
    if rows:
        connection.execute(insert(LogPosition).prefix_with("OR REPLACE"), rows)


def _drop_malformed(connection: Connection) -> bool:
    """Deletes the sightings that no fact could have been stored as, and returns whether there were any."""
    texts = (Sighting.agent, Sighting.key, Sighting.name, Sighting.file, Sighting.project)
    is_malformed = or_(
        col(Sighting.kind).not_in(list(FactKind)),
        ~col(Sighting.moment).between(0, MOMENT_LIMIT),
        *(func.typeof(column) != "text" for column in texts),
    )
    return connection.execute(delete(Sighting).where(is_malformed)).rowcount > 0


def _insert(connection: Connection, facts: Iterable[Fact]) -> list[Fact]:
    """Stores the facts in the index, and returns those that were new."""
    statement = insert(Sighting).prefix_with("OR IGNORE").returning(*FACT_COLUMNS)
    rows = map(_row, facts)
    new: list[Fact] = []
    while batch := list(islice(rows, _ROWS_AT_ONCE)):
        new += [Fact(*row) for row in connection.execute(statement, batch)]
    return new


def _row(fact: Fact) -> dict[str, object]:
    """Returns the fact's columns, without the halves of surrogate pairs that JSON can hold and SQLite refuses."""
    row = fact._asdict()
    for name, value in row.items():
        if isinstance(value, str):
            row[name] = value.encode(errors="replace").decode()
    return row
