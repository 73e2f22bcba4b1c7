"""The SQLite file: opened, checked and brought up to date. It holds nothing that cannot be rebuilt."""

import os
import shutil
import tempfile
import time
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, Engine, event, inspect, text
from sqlalchemy.exc import DatabaseError, OperationalError
from sqlmodel import Field, SQLModel, create_engine

from skillshelf.model.errors import RefusalError
from skillshelf.resources import MIGRATIONS
from skillshelf.store.stored import locked

FILE_NAME = "index.sqlite3"


class Reading(SQLModel, table=True):
    """What one reader made of one file. Every row can be rebuilt from the disk."""

    reader: str = Field(primary_key=True)
    path: bytes = Field(primary_key=True)  # bytes, as a file name need not be valid UTF-8
    stamp: str
    value: str  # JSON


class LogPosition(SQLModel, table=True):
    """How far one log has been read."""

    path: bytes = Field(primary_key=True)
    stamp: str  # the file's inode, and how much of it was looked at
    offset: int
    context: str  # JSON


class Sighting(SQLModel, table=True):
    """One fact from an agent's logs. Every row is a copy of a line of the archive."""

    agent: str = Field(primary_key=True)
    key: str = Field(primary_key=True)
    kind: str
    moment: float
    name: str
    file: str
    project: str


class _UnusableError(Exception):
    pass


class _DamagedError(Exception):
    pass


class Database:
    """If the one in the data folder cannot be used, it is left alone, and this run has a temporary one."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder  # always writable
        self.notice = ""  # a sentence, if anything was amiss
        self._temporary = False
        try:
            self.engine = self._open_in_data_folder()
        except (OSError, OperationalError, _UnusableError) as error:
            cause = getattr(error, "strerror", None) or getattr(error, "orig", error)
            self.notice = f"The index in {folder} cannot be used: {cause}. This run keeps a temporary one."
            self.folder, self._temporary = Path(tempfile.mkdtemp(prefix="skillshelf-")), True
            try:
                self.engine = _open(self.folder / FILE_NAME)
            except OperationalError as again:
                shutil.rmtree(self.folder, ignore_errors=True)
                raise RefusalError(f"No index can be kept in {folder} or in {self.folder}: {again.orig}.") from again

    def close(self) -> None:
        self.engine.dispose()
        if self._temporary:
            shutil.rmtree(self.folder, ignore_errors=True)

    def _open_in_data_folder(self) -> Engine:
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        file = self.folder / FILE_NAME
        if not all(os.access(path, os.W_OK) for path in (self.folder, file) if path.exists()):
            raise _UnusableError("it is read-only")
        with locked(self.folder / "index.lock"):
            try:
                return _open(file)
            except _DamagedError:
                aside = file.with_name(f"damaged-{time.time_ns()}.sqlite3")
                for suffix in ("", "-wal", "-shm"):
                    if os.path.exists(f"{file}{suffix}"):
                        os.rename(f"{file}{suffix}", f"{aside}{suffix}")
                self.notice = f"The index was damaged and has been rebuilt; nothing is lost. You can delete {aside}."
                return _open(file)


def _open(file: Path) -> Engine:
    engine = create_engine(URL.create("sqlite", database=str(file)), connect_args={"timeout": 30})
    event.listen(engine, "connect", _configure)
    # Without an explicit BEGIN, a failed migration would keep its first half.
    event.listen(engine, "begin", lambda connection: connection.exec_driver_sql("BEGIN"))
    try:
        with engine.begin() as connection:
            _bring_up_to_date(connection)
    except BaseException as error:
        engine.dispose()
        if type(error) is DatabaseError:  # its subclasses are for a busy or full disk, not for a bad file
            raise _DamagedError from error
        raise
    return engine


def _configure(connection: Any, _record: object) -> None:
    connection.isolation_level = None
    connection.execute("PRAGMA journal_mode=WAL")
    connection.execute("PRAGMA synchronous=NORMAL")


def _bring_up_to_date(connection: Connection) -> None:
    if connection.exec_driver_sql("PRAGMA quick_check(1)").scalar() != "ok":
        raise _DamagedError
    revision = None
    if inspect(connection).has_table("alembic_version"):
        revision = connection.execute(text("SELECT version_num FROM alembic_version")).scalar()
    # From the file names, which start with them, because importing Alembic would slow every command.
    known = [path.name.partition("_")[0] for path in (MIGRATIONS / "versions").glob("*.py")]
    if revision not in (None, *known):
        raise _UnusableError("a newer skillshelf wrote it")
    if revision != max(known):
        from alembic import command
        from alembic.config import Config

        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
        command.upgrade(config, "head")
