"""Stores what the hooks read: each context's catalog and its alerts."""

import json
import sqlite3
import time
from collections.abc import Sequence
from typing import NamedTuple

from skillshelf.analysis.search.texts import SkillText
from skillshelf.disk.stamps import Stamps
from skillshelf.index.database import transaction
from skillshelf.index.queries import Context, stored_status
from skillshelf.index.skill_index import skill_ids
from skillshelf.model.notes import Alert, Offer

_CONTEXTS_KEPT = 40  # the latest; any other is worked out again when a conversation starts there


class CatalogStamps(NamedTuple):
    settings: Stamps  # checked at each prompt
    skills: Stamps  # checked at each start
    entries: Sequence[Stamps]  # for each offer; checked before it is made


def save_catalog(
    connection: sqlite3.Connection, context: Context, offers: Sequence[Offer], stamps: CatalogStamps
) -> None:
    ids = skill_ids(connection, [SkillText(offer.name, offer.description, offer.file) for offer in offers])
    with transaction(connection):
        connection.execute("DELETE FROM catalog WHERE agent = ? AND project = ? AND model = ?", context.key)
        _keep_latest(connection, "catalog")
        connection.execute("DELETE FROM entry WHERE catalog_id NOT IN (SELECT id FROM catalog)")

        catalog_id = connection.execute(
            """INSERT INTO catalog (agent, project, model, made, settings_stamps, skill_stamps)
            VALUES (?, ?, ?, ?, ?, ?)""",
            (*context.key, time.time(), json.dumps(stamps.settings), json.dumps(stamps.skills)),
        ).lastrowid
        entries = []
        for position, offer in enumerate(offers):
            place = (catalog_id, position, ids[position])
            facts = (offer.shown_path, offer.is_cut, offer.is_pinned, offer.sent_length)
            entries.append((*place, *facts, json.dumps(stamps.entries[position])))
        connection.executemany(
            """INSERT INTO entry (catalog_id, position, skill_id, shown_path, is_cut, is_pinned, sent_length, stamps)
            VALUES (?, ?, ?, ?, ?, ?, ?, ?)""",
            entries,
        )


def save_status(connection: sqlite3.Connection, context: Context, alerts: Sequence[Alert], stamps: Stamps) -> None:
    with transaction(connection):
        _keep_latest(connection, "status")
        connection.execute(
            "INSERT OR REPLACE INTO status (agent, project, model, made, stamps, alerts) VALUES (?, ?, ?, ?, ?, ?)",
            (*context.key, time.time(), json.dumps(stamps), json.dumps(alerts)),
        )


def settled_news(connection: sqlite3.Connection, context: Context, alerts: Sequence[Alert]) -> set[str]:
    """Returns the ids of the context's stored news that is neither among these alerts nor known to hold elsewhere."""
    earlier = stored_status(connection, context)
    if not earlier:
        return set()
    settled = _ids(earlier.alerts) - _ids(alerts)
    query = "SELECT agent, project, model FROM status WHERE (agent, project, model) != (?, ?, ?)"
    for place in connection.execute(query, context.key).fetchall():
        other = stored_status(connection, Context(*place))
        if other and settled & _ids(other.alerts) and other.stamps.still_hold():
            settled -= _ids(other.alerts)
    return settled


def _ids(alerts: Sequence[Alert]) -> set[str]:
    return {alert.id for alert in alerts}


def _keep_latest(connection: sqlite3.Connection, table: str) -> None:
    latest = f"SELECT rowid FROM {table} ORDER BY made DESC LIMIT {_CONTEXTS_KEPT}"
    connection.execute(f"DELETE FROM {table} WHERE rowid NOT IN ({latest})")
