"""A copy of the usage archive in SQLite, for quick sums, and how far each log has been read."""

import os
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from datetime import date
from itertools import islice
from pathlib import Path

from sqlalchemy import Connection, bindparam, func, literal, select, tuple_
from sqlalchemy.exc import OperationalError
from sqlmodel import col, delete, insert

from skillshelf.disk.log_files import Position
from skillshelf.index.database import Database
from skillshelf.index.tables import LogPosition, Sighting
from skillshelf.model.errors import RefusalError
from skillshelf.model.logs import LoggedSkill, RefusedCall, Tally, UsageHistory
from skillshelf.store.stored import locked
from skillshelf.store.usage_archive import REFUSAL_OF, Fact, FactKind, UsageArchive

_ROWS_AT_ONCE = 2000
_USES = (FactKind.TYPED, FactKind.CHOSEN)
_REFUSALS = (FactKind.REFUSED, FactKind.FAILED)
_READING = "2"  # raise it when more is drawn from the logs, so that those still there are read again
_COLUMNS = [col(getattr(Sighting, name)) for name in Fact._fields]


class UsageStore:
    def __init__(self, database: Database, folder: Path) -> None:
        self._engine = database.engine
        self._archive = UsageArchive(folder)
        self._lock_file = database.folder / "usage.lock"
        self.problem = ""

    def positions(self) -> dict[str, Position]:
        query = select(col(LogPosition.path), col(LogPosition.stamp), col(LogPosition.offset), col(LogPosition.context))
        with self._engine.connect() as connection:
            rows = connection.execute(query).all()
        return {
            os.fsdecode(path): Position(int(stamp.split()[0]), int(stamp.split()[1]), offset, context)
            for path, stamp, offset, context in rows
            if path != os.fsencode(self._archive.path) and stamp.split()[2:] == [_READING]
        }

    def add(self, facts: Collection[Fact], positions: Mapping[str, Position]) -> None:
        """Raises `OSError`, for a full or busy index too."""
        try:
            self._add(facts, positions)
        except OperationalError as error:
            raise OSError(None, str(error.orig)) from error

    def _add(self, facts: Collection[Fact], positions: Mapping[str, Position]) -> None:
        """The archive is written before the commit, so a crash can repeat a line in it but never lose one."""
        with locked(self._lock_file), self._engine.begin() as connection:
            # Writing first takes SQLite's write lock; a transaction that has only read cannot wait for it.
            archived = connection.execute(
                delete(LogPosition)
                .where(col(LogPosition.path) == os.fsencode(self._archive.path))
                .returning(col(LogPosition.stamp))
            ).scalar()
            _save_positions(connection, positions)
            try:
                self._archive_new(connection, facts, archived)
                self.problem = ""
            except (RefusalError, OSError) as error:
                self.problem = f"New uses are kept only in the index for now. {error}"
                _insert(connection, facts)

    def _archive_new(self, connection: Connection, facts: Collection[Fact], archived: str | None) -> None:
        """`archived` is the archive's stamp when the index was last its copy; None if the index has more."""
        if not self._archive.path.exists():  # the copy makes up for a deleted file
            _insert(connection, facts)
            if not (everything := _facts(connection)):
                return
            self._archive.create(everything)
        else:
            if archived != _stamp(self._archive.path):
                kept = self._archive.read()
                facts = [*(_facts(connection) if archived is None else ()), *facts]
                connection.execute(delete(Sighting))
                _insert(connection, kept)
            if new := _insert(connection, facts):
                self._archive.append(new)
        row = {"path": os.fsencode(self._archive.path), "stamp": _stamp(self._archive.path), "offset": 0, "context": ""}
        connection.execute(insert(LogPosition), row)

    def forget(self, paths: Collection[str]) -> None:
        """The positions of deleted logs. Their sightings stay."""
        with suppress(OperationalError), self._engine.begin() as connection:
            gone = delete(LogPosition).where(col(LogPosition.path) == bindparam("gone"))
            connection.execute(gone, [{"gone": os.fsencode(path)} for path in paths])

    def size(self) -> int:
        with self._engine.connect() as connection:
            return connection.execute(select(func.count()).select_from(Sighting)).scalar_one()

    def history(self) -> UsageHistory:
        agent, key, kind, moment, name, file, project = _COLUMNS
        groups = (agent, name, file, func.date(moment, "unixepoch", "localtime"), project, kind)
        refusals = select(agent, key).where(kind.in_(_REFUSALS)).correlate(None)
        is_refused = tuple_(agent, literal(REFUSAL_OF).concat(key)).in_(refusals)
        with self._engine.connect() as connection:
            uses = connection.execute(
                select(*groups, func.count(), func.max(moment)).where(kind.in_(_USES), ~is_refused).group_by(*groups)
            ).all()
            refused = [Fact(*row) for row in connection.execute(select(*_COLUMNS).where(kind.in_(_USES), is_refused))]
            others = [Fact(*row) for row in connection.execute(select(*_COLUMNS).where(kind.not_in(_USES)))]
        # A use can be logged by path alone; a catalog gives that path its name.
        names = {(fact.agent, fact.file): fact.name for fact in others if fact.file}
        tallies = [
            Tally(
                LoggedSkill(by, called or names.get((by, path), ""), path),
                date.fromisoformat(day), folder, way == FactKind.TYPED, number, last,
            )
            for by, called, path, day, folder, way, number, last in uses
        ]  # fmt: skip
        conversations = sorted((fact for fact in others if fact.kind == FactKind.CONVERSATION), key=lambda f: -f.moment)
        failed = {fact.key.removeprefix(REFUSAL_OF) for fact in others if fact.kind == FactKind.FAILED}
        return UsageHistory(
            tallies=tallies,
            refused=[
                RefusedCall(LoggedSkill(f.agent, f.name, f.file), f.project, f.moment, f.key in failed) for f in refused
            ],
            described={
                (LoggedSkill(f.agent, f.name, f.file), f.project) for f in others if f.kind == FactKind.DESCRIBED
            },
            starts={fact.agent: fact.moment for fact in conversations},
            projects={fact.project for fact in conversations},
            conversations={
                by: [fact.moment for fact in conversations if fact.agent == by]
                for by in {fact.agent for fact in conversations}
            },
        )


def _stamp(path: Path) -> str:
    status = path.stat()
    return f"{status.st_ino} {status.st_size} {status.st_mtime_ns}"


def _facts(connection: Connection) -> list[Fact]:
    return [Fact(*row) for row in connection.execute(select(*_COLUMNS))]


def _insert(connection: Connection, facts: Iterable[Fact]) -> list[Fact]:
    """Returns those that were new."""
    statement, new = insert(Sighting).prefix_with("OR IGNORE").returning(*_COLUMNS), list[Fact]()
    rows = map(_row, facts)
    while some := list(islice(rows, _ROWS_AT_ONCE)):
        new += (Fact(*row) for row in connection.execute(statement, some))
    return new


def _row(fact: Fact) -> dict[str, object]:
    """JSON can hold half a surrogate pair, which SQLite refuses."""
    return {k: v.encode(errors="replace").decode() if isinstance(v, str) else v for k, v in fact._asdict().items()}


def _save_positions(connection: Connection, positions: Mapping[str, Position]) -> None:
    rows = [
        {"path": os.fsencode(path), "stamp": f"{inode} {size} {_READING}", "offset": offset, "context": context}
        for path, (inode, size, offset, context) in positions.items()
    ]
    if rows:
        connection.execute(insert(LogPosition).prefix_with("OR REPLACE"), rows)
