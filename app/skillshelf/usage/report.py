"""Logged uses by day, by project and by skill."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from datetime import date, timedelta
from typing import Generic, NamedTuple, TypeVar

from skillshelf.analysis.search.rows import Query, select_rows
from skillshelf.analysis.view import View
from skillshelf.model.inventory import Skill
from skillshelf.model.logs import Tally

DAYS_LIMIT = 3660
Key = TypeVar("Key", bound=Hashable)


class Total(NamedTuple, Generic[Key]):
    key: Key
    typed: int
    chosen: int

    @property
    def uses(self) -> int:
        return self.typed + self.chosen


class Used(NamedTuple):
    name: str
    skill: Skill | None  # None for one of another project, or one since removed


class UsageReport(NamedTuple):
    days: Sequence[Total[date]]  # every day of the period
    projects: Sequence[Total[str]]
    skills: Sequence[Total[Used]]
    agents: Sequence[Total[str]]

    @property
    def total(self) -> Total[None]:
        return Total(None, sum(day.typed for day in self.days), sum(day.chosen for day in self.days))


class Quiet(NamedTuple):
    """How many of the user's skills are on, with no use seen."""

    total: int
    not_chosen: int
    not_shown: int


def usage_report(view: View, tallies: Iterable[Tally], days: int) -> UsageReport:
    today = date.fromtimestamp(view.inventory.now)
    period = [today - timedelta(back) for back in reversed(range(days))]
    recent = [tally for tally in tallies if period[0] <= tally.day <= today]
    by_day = {total.key: total for total in _totals(recent, lambda tally: tally.day)}
    return UsageReport(
        days=[by_day.get(day) or Total(day, 0, 0) for day in period],
        projects=_totals(recent, lambda tally: tally.project),
        skills=_totals(recent, lambda tally: _used(view, tally)),
        agents=_totals(recent, lambda tally: tally.subject.agent),
    )


def quiet_skills(view: View) -> Quiet:
    described = [row.usage.described for row in select_rows(view, Query(show="no-use"))]
    return Quiet(len(described), described.count(True), described.count(False))


def _used(view: View, tally: Tally) -> Used:
    if (key := view.usage.owner(tally.subject, tally.project)) and (skill := view.inventory.by_key.get(key)):
        return Used(skill.name, skill)
    return Used(tally.subject.name or view.inventory.workspace.shorten(tally.subject.file), None)


def _totals(tallies: Iterable[Tally], key: Callable[[Tally], Key]) -> list[Total[Key]]:
    """The most used first."""
    sums: dict[Key, list[int]] = defaultdict(lambda: [0, 0])
    for tally in tallies:
        sums[key(tally)][0 if tally.typed else 1] += tally.uses
    return sorted((Total(found, *pair) for found, pair in sums.items()), key=lambda total: -total.uses)
