"""Sums up the sightings in the index as a `UsageHistory`."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import date
from typing import Any

from sqlalchemy import ColumnElement, Connection, func, literal, select, tuple_
from sqlmodel import col

from skillshelf.index.tables import Sighting
from skillshelf.model.logs import LoggedSkill, RefusedCall, Tally, UsageHistory
from skillshelf.store.usage_archive import REFUSAL_OF, Fact, FactKind

FACT_COLUMNS = [col(getattr(Sighting, name)) for name in Fact._fields]
_AGENT, _KEY, _KIND, _MOMENT, _NAME, _FILE, _PROJECT = FACT_COLUMNS
_USES = (FactKind.TYPED, FactKind.CHOSEN)
_REFUSALS = (FactKind.REFUSED, FactKind.FAILED)


def facts_where(connection: Connection, *conditions: ColumnElement[bool]) -> list[Fact]:
    rows = connection.execute(select(*FACT_COLUMNS).where(*conditions))
    return [Fact(*row) for row in rows]


def usage_history(connection: Connection) -> UsageHistory:
    # A refusal is a fact of its own, whose key is made from that of the use.
    refusal_keys = select(_AGENT, _KEY).where(_KIND.in_(_REFUSALS)).correlate(None)
    is_refused = tuple_(_AGENT, literal(REFUSAL_OF).concat(_KEY)).in_(refusal_keys)
    is_use = _KIND.in_(_USES)

    day = func.date(_MOMENT, "unixepoch", "localtime")
    groups = (_AGENT, _NAME, _FILE, day, _PROJECT, _KIND)
    sums = select(*groups, func.count(), func.max(_MOMENT)).where(is_use, ~is_refused).group_by(*groups)
    uses = connection.execute(sums).all()
    refused_uses = facts_where(connection, is_use, is_refused)
    others = facts_where(connection, _KIND.not_in(_USES))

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
