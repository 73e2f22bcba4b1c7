"""The index's tables, their migrations, and the engine for queries on them. Slow to import."""

import sqlite3
from collections.abc import Callable

from sqlalchemy import Engine, QueuePool, event
from sqlalchemy.exc import DBAPIError
from sqlmodel import Field, SQLModel, create_engine

from skillshelf.resources import MIGRATIONS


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


def engine_for(connect: Callable[[], sqlite3.Connection]) -> Engine:
    engine = create_engine("sqlite://", creator=connect, poolclass=QueuePool)
    # Without an explicit BEGIN, a failed migration would keep its first half.
    event.listen(engine, "begin", lambda connection: connection.exec_driver_sql("BEGIN"))
    return engine


def migrate(connect: Callable[[], sqlite3.Connection]) -> None:
    """Raises the errors of `sqlite3`."""
    from alembic import command  # slower still, and needed once for each version
    from alembic.config import Config

    engine = engine_for(connect)
    try:
        with engine.begin() as connection:
            config = Config(attributes={"connection": connection})
            config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
            command.upgrade(config, "head")
    except DBAPIError as error:
        raise error.orig or error from None
    finally:
        engine.dispose()
