"""Asking why a skill does not fire, by whatever the user typed."""

from collections.abc import Sequence
from typing import NamedTuple

from skillshelf.actions.looking import SkillDetails, why
from skillshelf.analysis.search.lookup import look_up
from skillshelf.analysis.search.rows import Row
from skillshelf.analysis.view import View

_NAMESAKES = 5


class Answer(NamedTuple):
    rows: Sequence[Row]  # the first is the one to diagnose
    is_exact: bool  # the first has that very name or path, and is not just the nearest
    namesakes: Sequence[SkillDetails]  # the others that have it


def ask_why(view: View, typed: str) -> Answer:
    meant, similar = look_up(view, typed)
    namesakes = [why(view, row.skill) for row in meant[1 : 1 + _NAMESAKES]]
    return Answer([*meant[:1], *meant[1 + _NAMESAKES :], *similar], bool(meant), namesakes)
