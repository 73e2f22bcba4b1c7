"""Declares the index's tables, and runs their migrations. It is slow to import, so queries are plain SQL.

After adding a migration, write the schema anew: `python -m skillshelf.index.tables > migrations/schema.sql`.
"""

import sqlite3
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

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


class Skill(SQLModel, table=True):
    """One skill's file, under the name and description that some agent reads from it."""

    __table_args__ = {"sqlite_autoincrement": True}  # another process may still hold a deleted id

    id: int | None = Field(default=None, primary_key=True)
    name: str
    description: str
    path: str  # empty for a skill that has no file
    stamp: str  # of the file and of the matcher, as they were when its words were taken


class Word(SQLModel, table=True):
    """How strongly one term stands for one skill."""

    __table_args__ = {"sqlite_with_rowid": False}  # the rows of a term then lie side by side

    term: str = Field(primary_key=True)
    skill_id: int = Field(primary_key=True, foreign_key="skill.id")
    weight: float  # from 0 to 1


class Catalog(SQLModel, table=True):
    """What the router knows of one agent, in one project, with one model."""

    id: int | None = Field(default=None, primary_key=True)
    agent: str
    project: str
    model: str  # empty for the agent's default
    made: float
    settings_stamps: str  # JSON; of all that it rests on outside the skills' folders
    skill_stamps: str  # JSON; of the rest


class Entry(SQLModel, table=True):
    """A skill that the model can load."""

    catalog_id: int = Field(primary_key=True, foreign_key="catalog.id")
    position: int = Field(primary_key=True)
    skill_id: int = Field(foreign_key="skill.id")
    shown_path: str  # for an agent whose model reads the file
    is_cut: bool
    is_pinned: bool
    stamps: str  # JSON; of its own folder
    sent_length: int = Field(sa_column_kwargs={"server_default": "0"})  # the description's characters in the catalog


class Status(SQLModel, table=True):
    """The alerts for one agent, in one project, with one model."""

    agent: str = Field(primary_key=True)
    project: str = Field(primary_key=True)
    model: str = Field(primary_key=True)
    made: float
    stamps: str  # JSON
    alerts: str  # JSON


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


def migrated_schema() -> str:
    """Returns the SQL that makes what all the migrations make of an empty database."""
    with TemporaryDirectory() as folder:
        file = Path(folder, "empty.sqlite3")
        migrate(lambda: sqlite3.connect(file, isolation_level=None))
        with closing(sqlite3.connect(file)) as connection:
            dump = "\n".join(connection.iterdump())
    lines = [line.rstrip().expandtabs(2) for line in dump.splitlines()]
    return "\n".join(["-- Written by `python -m skillshelf.index.tables`. Do not edit.", *lines])


if __name__ == "__main__":
    print(migrated_schema())
