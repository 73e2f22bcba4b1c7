"""Readers' results, kept between runs so that only changed files are read again.

Every command needs them, so the `Reading` table is reached by plain SQL, which takes no slow import.
"""

import contextlib
import json
import os
import sqlite3
import threading
import zlib
from collections.abc import Sequence
from typing import Any

from skillshelf.disk.snapshot import Readings
from skillshelf.disk.system_calls import Stamp
from skillshelf.model.disk import Reader, T
from skillshelf.resources import PACKAGE


def _code_stamp() -> str:
    """Changes with the installed code, so an upgrade never serves what an older reader made."""
    files = (os.path.join(folder, n) for folder, _, names in os.walk(PACKAGE) for n in names if n.endswith(".py"))
    return f"{zlib.crc32(ascii(sorted((path, os.stat(path).st_mtime_ns) for path in files)).encode()):x}"


class SavedReadings(Readings):
    def __init__(self, connection: sqlite3.Connection) -> None:
        super().__init__()
        self._connection = connection
        self._turn = threading.Lock()  # at the connection
        self._code = f"{_code_stamp()} "

    def _load(self, reader: Reader[T]) -> dict[str, tuple[Stamp, Any]]:
        query = "SELECT path, substr(stamp, ?), value FROM reading WHERE reader = ? AND stamp LIKE ?"
        with self._turn:
            rows = self._connection.execute(query, (len(self._code) + 1, reader.name, f"{self._code}%")).fetchall()
        result: Any = reader.result
        # One document is parsed several times faster than thousands are.
        parsed = json.loads(f"[{','.join(f'[{stamp},{value}]' for _, stamp, value in rows)}]")
        return {
            os.fsdecode(row[0]): (tuple(stamp), result(*value))
            for row, (stamp, value) in zip(rows, parsed, strict=True)
        }

    def save(self) -> None:
        with self._lock:
            unsaved, self._unsaved = self._unsaved, {}
        rows = [
            (reader, os.fsencode(path), f"{self._code}{list(stamp)}", json.dumps(value))
            for (reader, path), (stamp, value) in unsaved.items()
        ]
        self._write("INSERT OR REPLACE INTO reading (reader, path, stamp, value) VALUES (?, ?, ?, ?)", rows)

    def forget_deleted(self) -> None:
        """Drop the rows of files that are gone, so the index does not grow for ever."""
        with self._turn:
            rows = self._connection.execute("SELECT reader, path FROM reading").fetchall()
        gone = {path for path in {path for _, path in rows} if not os.path.exists(path)}
        self._write("DELETE FROM reading WHERE reader = ? AND path = ?", [row for row in rows if row[1] in gone])

    def _write(self, statement: str, rows: Sequence[Sequence[object]]) -> None:
        if rows:
            # On a full or busy disk, the files are simply read again next time.
            with contextlib.suppress(sqlite3.OperationalError), self._turn, self._connection:
                self._connection.execute("BEGIN")
                self._connection.executemany(statement, rows)
