"""Readers' results, kept between runs so that only changed files are read again.

Every command needs them, so the `Reading` table is reached by plain SQL, which takes no slow import. A row's `value`
holds the file's stamp and the result's fields. Its `stamp` holds the code's stamp and a checksum of the row.
"""

import os
import sqlite3
import threading
import zlib
from collections.abc import Sequence
from typing import Any

from skillshelf.disk.readings import Readings
from skillshelf.disk.system_calls import Stamp
from skillshelf.index import exact_json
from skillshelf.index.database import Database
from skillshelf.model.disk import Reader, T
from skillshelf.resources import PACKAGE

# Text is fetched as bytes, since a damaged row need not be UTF-8.
_SELECT = "SELECT CAST(path AS BLOB), CAST(stamp AS BLOB), CAST(value AS BLOB) FROM reading WHERE reader = ?"
_INSERT = "INSERT OR REPLACE INTO reading (reader, path, stamp, value) VALUES (?, ?, ?, ?)"


def _code_stamp() -> int:
    """Returns a number that changes with the installed code, so an upgrade never serves what an older reader made."""
    sources = []
    for folder, subfolders, names in os.walk(PACKAGE):
        subfolders[:] = [name for name in subfolders if name != "__pycache__"]
        for name in names:
            if name.endswith(".py"):
                path = os.path.join(folder, name)
                sources.append((path, os.stat(path).st_mtime_ns))
    return zlib.crc32(ascii(sorted(sources)).encode())


class SavedReadings(Readings):
    """Readings that outlast the process. Whatever is wrong with a row or the table, the file is simply read again."""

    def __init__(self, database: Database) -> None:
        super().__init__()
        self._database = database
        self._connection = database.connection
        self._connection_lock = threading.Lock()
        self._code = _code_stamp()

    def _row_stamp(self, path: bytes, value: bytes) -> bytes:
        """Returns the `stamp` of a sound row that this code wrote."""
        return b"%x %x" % (self._code, zlib.crc32(path + value))

    def _load(self, reader: Reader[T]) -> dict[str, tuple[Stamp, Any]]:
        paths = []
        values = []
        for path, row_stamp, value in self._fetch(_SELECT, reader.name):
            if row_stamp == self._row_stamp(path, value):
                paths.append(os.fsdecode(path))
                values.append(value)
        try:
            # One document is parsed several times faster than thousands are.
            parsed = exact_json.loads(b"[" + b",".join(values) + b"]")
        except ValueError:
            return {}
        result: Any = reader.result
        return {path: (tuple(stamp), result(*fields)) for path, (stamp, fields) in zip(paths, parsed, strict=True)}

    def save(self) -> None:
        with self._lock:
            unsaved = self._unsaved
            self._unsaved = {}
        rows = []
        for (reader, file), (stamp, result) in unsaved.items():
            try:
                value = exact_json.dumps([list(stamp), list(result)])
            except TypeError:
                continue  # it would not come back as it is, so the next run reads the file again
            path = os.fsencode(file)
            rows.append((reader, path, self._row_stamp(path, value.encode()).decode(), value))
        self._write(_INSERT, sorted(rows))  # rows go in faster in the order of the key

    def forget_deleted(self) -> None:
        """Drops the rows of files that are gone, so that the index does not grow for ever."""
        rows = self._fetch("SELECT rowid, CAST(path AS BLOB) FROM reading")
        paths = {path for _, path in rows}
        gone = {path for path in paths if not os.path.exists(path)}
        self._write("DELETE FROM reading WHERE rowid = ?", [[row_id] for row_id, path in rows if path in gone])

    def _fetch(self, query: str, *parameters: str) -> list[Any]:
        try:
            with self._connection_lock:
                rows = self._connection.execute(query, parameters).fetchall()
        except sqlite3.DatabaseError as error:
            self._database.mark_if_damaged(error)
            return []
        whole_rows = [row for row in rows if None not in row]
        if len(whole_rows) < len(rows):  # no column may be null, so only damage makes one
            self._database.mark_damaged()
        return whole_rows

    def _write(self, statement: str, rows: Sequence[Sequence[object]]) -> None:
        if not rows:
            return
        try:
            with self._connection_lock, self._connection:
                self._connection.execute("BEGIN")
                self._connection.executemany(statement, rows)
        except sqlite3.DatabaseError as error:  # the disk can also be full or busy
            self._database.mark_if_damaged(error)
