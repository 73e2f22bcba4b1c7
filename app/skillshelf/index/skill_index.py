"""Keeps the tables of skills and their words in step with the disk."""

import os
import sqlite3
import threading
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from skillshelf.analysis.search import scoring, words
from skillshelf.analysis.search.scoring import Postings, term_weights
from skillshelf.analysis.search.texts import SkillText, description_in
from skillshelf.disk.cores import SharedWork
from skillshelf.disk.stamps import content_stamp
from skillshelf.disk.system_calls import content_of
from skillshelf.formats.encoding import decoded
from skillshelf.index import queries
from skillshelf.index.database import Database, transaction
from skillshelf.index.queries import storable
from skillshelf.model.disk import SKILL_FILE_LIMIT
from skillshelf.model.errors import UnreadableError

_BATCH = 500  # skills in one transaction, which bounds the memory and the time that other writers wait
_VALUES_PER_STATEMENT = 999  # whole rows of three, and the most that every build of SQLite takes


class _Row(NamedTuple):
    """A row of the table `skill`, without its id."""

    name: str
    description: str
    path: str
    stamp: str


class SkillIndex:
    """Answers the search. If the index cannot be read or written, the words are kept in memory instead."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._connection: sqlite3.Connection | None = None
        self._turn = threading.Lock()

    def postings(self, terms: Iterable[str], skills: Sequence[SkillText]) -> Postings:
        """Returns each term's weight in each of these skills that has it, by the skill's position among them."""

        def look_up(connection: sqlite3.Connection) -> Postings:
            return queries.postings(connection, terms, skill_ids(connection, skills))

        with self._turn:
            return self._with_any_connection(look_up)

    def close(self) -> None:
        if self._connection:
            self._connection.close()

    def _with_any_connection(self, work: Callable[[sqlite3.Connection], Postings]) -> Postings:
        try:
            self._connection = self._connection or self._database.connect()
            return work(self._connection)
        except (sqlite3.Error, ValueError, TypeError) as error:
            self._database.mark_if_damaged(error)
        self.close()
        self._connection = self._database.connect_in_memory()
        return work(self._connection)


def skill_ids(connection: sqlite3.Connection, skills: Sequence[SkillText]) -> list[int]:
    """Returns the id of each skill, after indexing those that are new or have changed."""
    rows = [_row_for(skill) for skill in skills]
    ids = _known_ids(connection)
    missing = {skill: row for skill, row in zip(skills, rows, strict=True) if row not in ids}
    if missing:
        _drop_outdated(connection, ids)
    weighed = SharedWork(_weights_of, list(missing)).results()
    while batch := {missing[skill]: weights for skill, weights in islice(weighed, _BATCH)}:
        ids |= _insert(connection, batch)
    return [ids[row] for row in rows]


def _row_for(skill: SkillText) -> _Row:
    return _Row(storable(skill.name), storable(skill.description), storable(skill.file), _stamp(skill.file))


def _stamp(file: str) -> str:
    return f"{_matcher_version()} {content_stamp(file)}"


@cache
def _matcher_version() -> str:
    """Returns a digest of the code that makes the weights, so that an upgrade never reads another matcher's."""
    source = b"".join(Path(str(module.__file__)).read_bytes() for module in (words, scoring))
    return f"{zlib.crc32(source):x}"


def _known_ids(connection: sqlite3.Connection) -> dict[_Row, int]:
    rows = connection.execute("SELECT id, name, description, path, stamp FROM skill")
    return {_Row(*fields): skill_id for skill_id, *fields in rows}


def _weights_of(skill: SkillText) -> dict[str, float]:
    text = _text_of(skill.file)
    description = skill.description or description_in(text)  # an agent takes none from a file that it rejects
    return term_weights(skill.name, description, text)


def _text_of(file: str) -> str:
    if not os.path.isfile(file):
        return ""
    try:
        return decoded(content_of(file, SKILL_FILE_LIMIT))
    except UnreadableError:
        return ""  # it is still found by its name and description


def _insert(connection: sqlite3.Connection, batch: dict[_Row, dict[str, float]]) -> dict[_Row, int]:
    """Returns the ids of all skills, with those of the batch."""
    with transaction(connection):
        ids = _known_ids(connection)  # another process may have added some meanwhile
        values_by_term: dict[str, list[object]] = defaultdict(list)  # three for each row
        for row, weights in batch.items():
            if row in ids:
                continue
            statement = "INSERT INTO skill (name, description, path, stamp) VALUES (?, ?, ?, ?)"
            skill_id = ids[row] = connection.execute(statement, row).lastrowid or 0
            for term, weight in weights.items():
                values_by_term[term] += (term, skill_id, weight)
        _insert_words(connection, values_by_term)
    return ids


def _insert_words(connection: sqlite3.Connection, values_by_term: Mapping[str, list[object]]) -> None:
    """Inserts the rows in the order of the table's key, and many with each statement. Either makes it far quicker."""
    values = chain.from_iterable(values_by_term[term] for term in sorted(values_by_term))
    while some_values := list(islice(values, _VALUES_PER_STATEMENT)):
        rows = ", ".join(["(?, ?, ?)"] * (len(some_values) // 3))
        connection.execute(f"INSERT INTO word (term, skill_id, weight) VALUES {rows}", some_values)


def _drop_outdated(connection: sqlite3.Connection, ids: dict[_Row, int]) -> None:
    """Drops the skills whose files have changed or gone, with their words and the catalogs that list them."""
    outdated = [skill_id for row, skill_id in ids.items() if row.stamp != _stamp(row.path)]
    if not outdated:
        return
    listed = ", ".join(map(str, outdated))
    catalogs = f"SELECT catalog_id FROM entry WHERE skill_id IN ({listed})"
    with transaction(connection):
        connection.execute(f"DELETE FROM word WHERE skill_id IN ({listed})")
        connection.execute(f"DELETE FROM skill WHERE id IN ({listed})")
        connection.execute(f"DELETE FROM catalog WHERE id IN ({catalogs})")
        connection.execute("DELETE FROM entry WHERE catalog_id NOT IN (SELECT id FROM catalog)")
