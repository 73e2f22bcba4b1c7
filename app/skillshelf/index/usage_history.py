"""Sums up the sightings in the index as a `UsageHistory`."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import date
from sqlite3 import Connection
from typing import Any

from skillshelf.model.logs import LoggedSkill, RefusedCall, Tally, UsageHistory
from skillshelf.store.usage_archive import REFUSAL_OF, Fact, FactKind

FACT_COLUMNS = ", ".join(Fact._fields)


def is_of_kind(*kinds: FactKind) -> str:
    """Returns the SQL condition that a sighting is of one of these kinds."""
    listed = ", ".join(f"'{kind}'" for kind in kinds)
    return f"kind IN ({listed})"


_IS_USE = is_of_kind(FactKind.TYPED, FactKind.CHOSEN)
# A refusal is a fact of its own, whose key is made from that of the use.
_IS_REFUSED = f"""
    (agent, '{REFUSAL_OF}' || key)
    IN (SELECT agent, key FROM sighting WHERE {is_of_kind(FactKind.REFUSED, FactKind.FAILED)})
"""
_SUMS_OF_USES = f"""
    SELECT agent, name, file, date(moment, 'unixepoch', 'localtime') AS day, project, kind, count(*), max(moment)
    FROM sighting
    WHERE {_IS_USE} AND NOT {_IS_REFUSED}
    GROUP BY agent, name, file, day, project, kind
"""


def facts_where(connection: Connection, condition: str = "TRUE", *parameters: str) -> list[Fact]:
    """Returns the sightings that meet an SQL condition; by default all."""
    rows = connection.execute(f"SELECT {FACT_COLUMNS} FROM sighting WHERE {condition}", parameters)
    return [Fact(*row) for row in rows]


def usage_history(connection: Connection) -> UsageHistory:
    uses = connection.execute(_SUMS_OF_USES).fetchall()
    refused_uses = facts_where(connection, f"{_IS_USE} AND {_IS_REFUSED}")
    others = facts_where(connection, f"NOT {_IS_USE}")

    conversations = _of_kind(others, FactKind.CONVERSATION)
    conversations.sort(key=lambda fact: fact.moment, reverse=True)
    moments = defaultdict(list)
    for fact in conversations:
        moments[fact.agent].append(fact.moment)
    return UsageHistory(
        tallies=_tallies(uses, others),
        refused=_refused_calls(refused_uses, others),
        described={(_skill_of(fact), fact.project) for fact in _of_kind(others, FactKind.DESCRIBED)},
        starts={agent: latest_first[-1] for agent, latest_first in moments.items()},
        projects={fact.project for fact in conversations},
        conversations=dict(moments),
    )


def _tallies(uses: Iterable[Sequence[Any]], others: Iterable[Fact]) -> list[Tally]:
    # A use can be logged by path alone; a catalog gives that path its name.
    names = {(fact.agent, fact.file): fact.name for fact in others if fact.file}
    tallies = []
    for agent, name, file, day, project, kind, count, last in uses:
        skill = LoggedSkill(agent, name or names.get((agent, file), ""), file)
        was_typed = kind == FactKind.TYPED
        tallies.append(Tally(skill, date.fromisoformat(day), project, was_typed, count, last))
    return tallies


def _refused_calls(refused_uses: Iterable[Fact], others: Iterable[Fact]) -> list[RefusedCall]:
    failed_keys = {fact.key.removeprefix(REFUSAL_OF) for fact in _of_kind(others, FactKind.FAILED)}
    return [RefusedCall(_skill_of(use), use.project, use.moment, use.key in failed_keys) for use in refused_uses]


def _of_kind(facts: Iterable[Fact], kind: FactKind) -> list[Fact]:
    return [fact for fact in facts if fact.kind == kind]


def _skill_of(fact: Fact) -> LoggedSkill:
    return LoggedSkill(fact.agent, fact.name, fact.file)
