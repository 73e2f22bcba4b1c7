"""Readers' results, kept between runs so that only changed files are read again."""

import contextlib
import json
import os
import zlib
from typing import Any

from sqlalchemy import Engine, bindparam
from sqlalchemy.exc import OperationalError
from sqlmodel import col, delete, insert, select

from skillshelf.disk.snapshot import Readings
from skillshelf.index.database import Reading
from skillshelf.model.disk import Reader, T
from skillshelf.resources import PACKAGE


def _code_stamp() -> str:
    """Changes with the installed code, so an upgrade never serves what an older reader made."""
    files = sorted((str(path), path.stat().st_mtime_ns) for path in PACKAGE.rglob("*.py"))
    return f"{zlib.crc32(repr(files).encode()):x}"


class SavedReadings(Readings):
    def __init__(self, engine: Engine) -> None:
        super().__init__()
        self._engine = engine
        self._code = _code_stamp()

    def _load(self, reader: Reader[T]) -> dict[str, tuple[str, Any]]:
        query = select(Reading.path, Reading.stamp, Reading.value).where(Reading.reader == reader.name)
        with self._engine.connect() as connection:
            rows = connection.execute(query.where(col(Reading.stamp).startswith(f"{self._code} "))).all()
        result: Any = reader.result
        return {os.fsdecode(path): (stamp.partition(" ")[2], result(*json.loads(value))) for path, stamp, value in rows}

    def save(self) -> None:
        with self._lock:
            unsaved, self._unsaved = self._unsaved, {}
        rows = [
            {"reader": reader, "path": os.fsencode(path), "stamp": f"{self._code} {stamp}", "value": json.dumps(value)}
            for (reader, path), (stamp, value) in unsaved.items()
        ]
        if rows:
            # On a full or busy disk, the files are simply read again next time.
            with contextlib.suppress(OperationalError), self._engine.begin() as connection:
                connection.execute(insert(Reading).prefix_with("OR REPLACE"), rows)

    def forget_deleted(self) -> None:
        """Drop the rows of files that are gone, so the index does not grow for ever."""
        with self._engine.connect() as connection:
            paths = connection.execute(select(Reading.reader, Reading.path)).all()
        if gone := [{"by": reader, "gone": path} for reader, path in paths if not os.path.exists(path)]:
            row = (col(Reading.reader) == bindparam("by")) & (col(Reading.path) == bindparam("gone"))
            with contextlib.suppress(OperationalError), self._engine.begin() as connection:
                connection.execute(delete(Reading).where(row), gone)
