"""Opening the SQLite file, and bringing its schema up to date."""

from pathlib import Path
from typing import Any

from filelock import FileLock
from sqlalchemy import URL, Connection, Engine, event, inspect, text
from sqlmodel import create_engine

from skillshelf.resources import MIGRATIONS

FILE_NAME = "index.sqlite3"


def open_database(folder: Path) -> Engine:
    engine = create_engine(URL.create("sqlite", database=str(folder / FILE_NAME)), connect_args={"timeout": 30})
    event.listen(engine, "connect", _configure)
    # Without an explicit BEGIN, a failed migration would keep its first half.
    event.listen(engine, "begin", lambda connection: connection.exec_driver_sql("BEGIN"))
    with FileLock(folder / "index.lock"), engine.begin() as connection:
        if _revision(connection) != newest_revision():
            _upgrade(connection)
    return engine


def newest_revision() -> str:
    """Read from the file names, which start with it, because importing Alembic would slow every command."""
    return max(path.name.partition("_")[0] for path in (MIGRATIONS / "versions").glob("*.py"))


def _configure(connection: Any, _record: object) -> None:
    connection.isolation_level = None
    connection.execute("PRAGMA journal_mode=WAL")
    connection.execute("PRAGMA synchronous=NORMAL")


def _revision(connection: Connection) -> str | None:
    if not inspect(connection).has_table("alembic_version"):
        return None
    return connection.execute(text("SELECT version_num FROM alembic_version")).scalar()


def _upgrade(connection: Connection) -> None:
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    command.upgrade(config, "head")
