"""The SQLite file: opened, checked and brought up to date. It holds nothing that cannot be rebuilt.

Importing SQLModel takes longer than a whole catalog does, so only a migration imports it. A new index needs none: it
is made from `schema.sql`.
"""

import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from skillshelf.index import DAMAGE_MARK, FILE_NAME, queries
from skillshelf.model.errors import RefusalError
from skillshelf.resources import MIGRATIONS
from skillshelf.store.stored import keep_out_of_git, locked

if TYPE_CHECKING:
    from tempfile import TemporaryDirectory

SCHEMA = MIGRATIONS / "schema.sql"  # what all the migrations make of an empty database
# The tables that are checked at every start. Checking the readings and the words too would slow each command, so
# whoever meets damage in the other tables leaves a mark.
_CHECKED_TABLES = ("logposition", "sighting", "alembic_version")


class _UnusableError(Exception):
    """The file is sound, but not for this run to use."""


class _NewerError(_UnusableError):
    """A later version has migrated the file."""


class _DamagedError(Exception):
    """The file is no sound database."""


class Database:
    """The index in the data folder. If that cannot be used, it is left alone, and this run has a temporary one."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder  # always writable
        self.notice = ""  # a sentence, if anything was amiss
        self._temporary: TemporaryDirectory[str] | None = None
        self.is_newer = False  # whether the one in the data folder is from a later version
        try:
            self._open_in_data_folder()
        except (OSError, sqlite3.OperationalError, _UnusableError) as error:
            self.is_newer = isinstance(error, _NewerError)
            cause = getattr(error, "strerror", None) or error
            self.notice = f"The index in {folder} cannot be used: {cause}. This run keeps a temporary one."
            self._open_temporary()
        self._inode = self._current_inode()

    @property
    def is_temporary(self) -> bool:
        return self._temporary is not None

    def mark_if_damaged(self, error: Exception) -> None:
        if queries.is_damage(error):
            self.mark_damaged()

    def mark_damaged(self) -> None:
        """Has the next run rebuild the index, unless another has already put a new file in place of this one."""
        if self._current_inode() == self._inode:
            queries.mark_damaged(str(self.folder))

    def _current_inode(self) -> int | None:
        with suppress(OSError):
            return os.stat(self.folder / FILE_NAME).st_ino
        return None

    def connect(self) -> sqlite3.Connection:
        """Returns a new connection, which begins no transaction by itself."""
        connection = sqlite3.connect(self.folder / FILE_NAME, timeout=30, isolation_level=None, check_same_thread=False)
        try:
            connection.execute("PRAGMA journal_mode=WAL")
            connection.execute("PRAGMA synchronous=NORMAL")
        except BaseException:
            connection.close()
            raise
        return connection

    def connect_in_memory(self) -> sqlite3.Connection:
        """Returns a connection to an empty index of its own, for work that the file on disk cannot take."""
        connection = sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False)
        _create_tables(connection)
        return connection

    @cached_property
    def usage_connection(self) -> sqlite3.Connection:
        """Returns the connection of the usage store, whose transactions must not take in those of other threads."""
        return self.connect()

    def close(self) -> None:
        self.connection.close()
        if "usage_connection" in vars(self):
            self.usage_connection.close()
        if self._temporary:
            self._temporary.cleanup()

    def _open_in_data_folder(self) -> None:
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        file = self.folder / FILE_NAME
        for path in (self.folder, file):
            if path.exists() and not os.access(path, os.W_OK):
                raise _UnusableError("it is read-only")
        keep_out_of_git(self.folder)
        mark = self.folder / DAMAGE_MARK
        was_made = file.exists() and file.stat().st_size > 0
        if was_made and not mark.exists() and self._open_if_current():
            return

        with locked(self.folder / "index.lock"):
            try:
                if mark.exists():
                    raise _DamagedError
                self._open()
            except _DamagedError:
                aside = _set_aside(file)
                mark.unlink(missing_ok=True)
                self.notice = f"The index was damaged and has been rebuilt; nothing is lost. You can delete {aside}."
                self._open()

    def _open_if_current(self) -> bool:
        """Opens an index that needs no work, and so no lock. Returns whether it is one."""
        connection = None
        is_current = False
        try:
            with suppress(sqlite3.DatabaseError, _DamagedError):  # met again under the lock, and dealt with there
                connection = self.connection = self.connect()
                is_current = _is_current(connection)
        finally:
            if connection and not is_current:
                connection.close()
        return is_current

    def _open_temporary(self) -> None:
        import tempfile  # slow to import

        data_folder = self.folder
        self._temporary = tempfile.TemporaryDirectory(prefix="skillshelf-", ignore_cleanup_errors=True)
        self.folder = Path(self._temporary.name)
        try:
            self._open()
        except sqlite3.OperationalError as error:
            self._temporary.cleanup()
            raise RefusalError(f"No index can be kept in {data_folder} or in {self.folder}: {error}.") from error

    def _open(self) -> None:
        try:
            # It is held, so that the index goes on working if its folder is deleted.
            self.connection = self._connect_up_to_date()
        except sqlite3.DatabaseError as error:
            if type(error) is sqlite3.DatabaseError:  # its subclasses are for a busy or full disk, not for a bad file
                raise _DamagedError from error
            raise

    def _connect_up_to_date(self) -> sqlite3.Connection:
        """Returns a new connection, after creating the tables or migrating them if need be."""
        connection = self.connect()
        try:
            if _is_empty(connection):
                _create_tables(connection)
            elif not _is_current(connection):
                from skillshelf.index.tables import migrate

                migrate(self.connect)
        except BaseException:
            connection.close()
            raise
        return connection


@contextmanager
def transaction(connection: sqlite3.Connection) -> Iterator[None]:
    """Takes the write lock at once, as a transaction that has only read cannot wait for it."""
    with connection:
        connection.execute("BEGIN IMMEDIATE")
        yield


def _is_empty(connection: sqlite3.Connection) -> bool:
    return not connection.execute("SELECT name FROM sqlite_master").fetchall()


def _create_tables(connection: sqlite3.Connection) -> None:
    connection.executescript(SCHEMA.read_text("utf-8"))


def _set_aside(file: Path) -> Path:
    """Renames a damaged database with the files that SQLite keeps beside it, and returns its new path."""
    aside = file.with_name(f"damaged-{time.time_ns()}.sqlite3")
    for suffix in ("", "-wal", "-shm"):
        if os.path.exists(f"{file}{suffix}"):
            os.rename(f"{file}{suffix}", f"{aside}{suffix}")
    return aside


def _is_current(connection: sqlite3.Connection) -> bool:
    """Returns whether the database has had every migration. Raises for one that is damaged or newer than this code."""
    for (table,) in connection.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall():
        if table in _CHECKED_TABLES and connection.execute(f"PRAGMA quick_check({table})").fetchall() != [("ok",)]:
            raise _DamagedError
    revision = _revision(connection)
    if revision is None:
        return False
    known = _known_revisions()
    if revision not in known:
        raise _NewerError("a newer skillshelf wrote it")
    if revision != max(known):
        return False
    if not queries.has_all_tables(connection):
        raise _DamagedError
    return True


def _revision(connection: sqlite3.Connection) -> str | None:
    """Returns the number of the last migration that ran, or None for a new database."""
    has_version_table = connection.execute("PRAGMA table_info(alembic_version)").fetchall()
    if not has_version_table:
        return None
    revision: str | None = connection.execute("SELECT max(version_num) FROM alembic_version").fetchone()[0]
    return revision


def _known_revisions() -> list[str]:
    """Returns the numbers that the migrations' file names start with. Asking Alembic would slow every command."""
    return [path.name.partition("_")[0] for path in (MIGRATIONS / "versions").glob("*.py")]
