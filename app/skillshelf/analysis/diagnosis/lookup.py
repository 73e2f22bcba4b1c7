"""From what the user typed to the skill that they ask about."""

from collections.abc import Sequence

from skillshelf.analysis.rows import Query, Row, select_rows
from skillshelf.analysis.view import View
from skillshelf.skills.errors import RefusalError
from skillshelf.skills.inventory import Skill
from skillshelf.skills.placement import RANK, SourceKind, State
from skillshelf.skills.wording import count

_SUGGESTED = 5


def search(view: View, typed: str) -> Sequence[Row]:
    """The likeliest first: the very name before a part of it, and a skill that loads before a stray copy."""
    name = _bare(typed).casefold()

    def likelihood(row: Row) -> tuple[int, ...]:
        own = row.placement.name.casefold()
        exact = name in (own, own.rpartition(":")[2], row.placement.alias.casefold())
        return not exact, name not in own, _remoteness(view, row), name != own, RANK[row.state] if exact else 0

    return sorted(select_rows(view, Query(name, show="all")), key=likelihood) if name else []


def meant(view: View, typed: str) -> Skill:
    """A name, with or without its plugin's prefix, or a path. Copies that this agent passes over are no rivals."""
    name, rows = _bare(typed), search(view, typed)

    def distance(row: Row) -> tuple[int, bool]:
        return _remoteness(view, row), name not in (row.placement.name, row.placement.alias)

    named = [row for row in rows if not distance(row)[1] or name == row.placement.name.rpartition(":")[2]]
    nearest = min(map(distance, named), default=None)
    named = [row for row in named if distance(row) == nearest]
    if len(named) > 1:
        shorten = view.inventory.workspace.shorten
        candidates = "".join(f"\n  {shorten(row.skill.file)}  ({row.placement.name}, {row.state})" for row in named)
        raise RefusalError(f"“{typed}” names {count(len(named), 'skill')}. Give the path of one:{candidates}")
    try:
        return named[0].skill if named else view.inventory.find(typed)
    except RefusalError as refusal:
        near = list(dict.fromkeys(row.placement.name for row in rows))[:_SUGGESTED]
        raise RefusalError(f"{refusal} The nearest are: {', '.join(near)}." if near else str(refusal)) from refusal


def _bare(typed: str) -> str:
    """Without the mark that calls a skill in a conversation."""
    return typed.strip().lstrip("/$")


def _remoteness(view: View, row: Row) -> int:
    if row.state is not State.NOT_LOADED:
        return 0
    if row.placement.source.kind is SourceKind.LEFTOVER:
        return 3
    return 1 if row.placement.agent == view.agent.id else 2
