"""Reads the tables of skills, words, catalogs and alerts with plain SQL, as the hooks cannot wait for SQLModel."""

import contextlib
import json
import os
import sqlite3
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from skillshelf.disk.stamps import Stamps
from skillshelf.index import DAMAGE_MARK, FILE_NAME
from skillshelf.model.notes import Alert, Offer

_BUSY_SECONDS = 0.2
_TABLES = frozenset({"skill", "word", "catalog", "entry", "status"})


class Context(NamedTuple):
    """Where a conversation runs."""

    agent: str
    project: str
    model: str  # empty for the agent's default

    @property
    def key(self) -> tuple[str, ...]:
        return tuple(map(storable, self))


class StoredStatus(NamedTuple):
    made: float
    stamps: Stamps
    alerts: list[Alert]


def storable(text: str) -> str:
    """Returns the text with escapes for what is not valid Unicode, as in some file names."""
    return text.encode("utf-8", "backslashreplace").decode()


def open_for_reading(folder: str) -> sqlite3.Connection:
    """Returns a connection that sees one state of the index throughout. It creates no index, and hardly waits."""
    path = os.path.join(folder, FILE_NAME).replace(os.sep, "/")
    for special in "%?#":
        path = path.replace(special, f"%{ord(special):x}")
    connection = sqlite3.connect(f"file:{path}?mode=ro", uri=True, timeout=_BUSY_SECONDS, isolation_level=None)
    connection.execute("BEGIN")
    return connection


def has_all_tables(connection: sqlite3.Connection) -> bool:
    """Returns whether the tables that the hooks read are there. A person who queries them can also drop one."""
    return _TABLES.issubset(name for (name,) in connection.execute("SELECT name FROM sqlite_master"))


def mark_damaged(folder: str) -> None:
    """Has the index rebuilt when it is next opened for writing."""
    with contextlib.suppress(OSError), open(os.path.join(folder, DAMAGE_MARK), "w"):
        pass


def is_damage(error: Exception) -> bool:
    """Returns whether the error comes from a bad file or a bad row, and not from a busy or full disk."""
    return not isinstance(error, sqlite3.OperationalError | sqlite3.ProgrammingError)


def postings(connection: sqlite3.Connection, terms: Iterable[str], skill_ids: Sequence[int]) -> dict[str, Any]:
    """Returns each term's weight in each of these skills that has it, by the skill's position among them."""
    positions = {skill_id: position for position, skill_id in enumerate(skill_ids)}
    found = {}
    for term in terms:
        rows = connection.execute("SELECT skill_id, weight FROM word WHERE term = ?", (term,))
        found[term] = {positions[skill_id]: float(weight) for skill_id, weight in rows if skill_id in positions}
    return found


def stored_status(connection: sqlite3.Connection, context: Context) -> StoredStatus | None:
    query = "SELECT made, stamps, alerts FROM status WHERE agent = ? AND project = ? AND model = ?"
    row = connection.execute(query, context.key).fetchone()
    if row is None:
        return None
    made, stamps, alerts = row
    return StoredStatus(made, Stamps.from_json(stamps), [Alert(*alert) for alert in json.loads(alerts)])


class StoredCatalog:
    """Reads one catalog's rows, each only when it is asked for."""

    def __init__(self, connection: sqlite3.Connection, catalog_id: int, made: float) -> None:
        self._connection = connection
        self._id = catalog_id
        self.made = made

    @classmethod
    def find(cls, connection: sqlite3.Connection, context: Context) -> "StoredCatalog | None":
        query = "SELECT id, made FROM catalog WHERE agent = ? AND project = ? AND model = ?"
        row = connection.execute(query, context.key).fetchone()
        return cls(connection, *row) if row else None

    def settings_are_unchanged(self) -> bool:
        """Returns whether the settings, the plugins and the lists of skills are as they were. This is quick."""
        return self._stamps_hold("SELECT settings_stamps FROM catalog WHERE id = ?")

    def skills_are_unchanged(self) -> bool:
        """Returns whether every skill's own files, and the agent's ranking of them, are as they were."""
        return self._stamps_hold("SELECT skill_stamps FROM catalog WHERE id = ?")

    def entry_is_unchanged(self, position: int) -> bool:
        return self._stamps_hold("SELECT stamps FROM entry WHERE catalog_id = ? AND position = ?", position)

    def _stamps_hold(self, query: str, *more: int) -> bool:
        (stamps,) = self._connection.execute(query, (self._id, *more)).fetchone()
        return Stamps.from_json(stamps).still_hold()

    def skill_ids(self) -> list[int]:
        """Returns the skill of each entry, by position."""
        rows = self._connection.execute("SELECT skill_id FROM entry WHERE catalog_id = ? ORDER BY position", [self._id])
        return [skill_id for (skill_id,) in rows]

    def offers_at(self, positions: Sequence[int]) -> dict[int, Offer]:
        """Returns these entries by position, in the order given."""
        found = self._offers(f"position IN ({', '.join(map(str, positions))})")
        return {position: found[position] for position in positions if position in found}

    def described(self) -> dict[int, Offer]:
        return self._offers("NOT is_cut")

    def cut_pins(self) -> dict[int, Offer]:
        return self._offers("is_cut AND is_pinned")

    def _offers(self, condition: str) -> dict[int, Offer]:
        query = f"""
            SELECT position, name, description, path, shown_path, is_cut, is_pinned, sent_length
            FROM entry JOIN skill ON skill.id = skill_id
            WHERE catalog_id = ? AND {condition}
            ORDER BY position
        """
        return {position: Offer(*fields) for position, *fields in self._connection.execute(query, [self._id])}
