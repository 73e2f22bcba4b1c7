"""Finds the skills that the user may mean when asking why one does not fire."""

from collections.abc import Sequence
from typing import NamedTuple

from skillshelf.actions.looking import SkillDetails, why
from skillshelf.analysis.search.lookup import look_up
from skillshelf.analysis.search.rows import Row
from skillshelf.analysis.view import View

_NAMESAKES_DIAGNOSED = 5


class Answer(NamedTuple):
    """The skills that match what was typed."""

    rows: Sequence[Row]  # the first is the one to diagnose
    is_exact: bool  # the first has that very name or path, and is not just the nearest
    namesakes: Sequence[SkillDetails]  # a few others that have it, which are left out of `rows`


def ask_why(view: View, typed: str) -> Answer:
    """Returns the skills with that name or path, and after them the similar ones."""
    exact, similar = look_up(view, typed)
    if not exact:
        return Answer(rows=list(similar), is_exact=False, namesakes=[])
    best, *namesakes = exact
    diagnosed = [why(view, row.skill) for row in namesakes[:_NAMESAKES_DIAGNOSED]]
    undiagnosed = namesakes[_NAMESAKES_DIAGNOSED:]
    return Answer(rows=[best, *undiagnosed, *similar], is_exact=True, namesakes=diagnosed)
