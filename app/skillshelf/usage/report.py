"""Adds up logged uses by day, by project and by skill."""

from collections import Counter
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
    """Counts the uses of one day, project, skill or agent."""

    key: Key
    typed: int
    chosen: int

    @property
    def uses(self) -> int:
        return self.typed + self.chosen


class Used(NamedTuple):
    """Names a skill that the logs show in use."""

    name: str
    skill: Skill | None  # None for one of another project, or one since removed


class UsageReport(NamedTuple):
    """Holds the uses of one period. The days are in order, and the rest have the most used first."""

    days: Sequence[Total[date]]  # every day of the period
    projects: Sequence[Total[str]]
    skills: Sequence[Total[Used]]
    agents: Sequence[Total[str]]

    @property
    def total(self) -> Total[None]:
        typed = sum(day.typed for day in self.days)
        chosen = sum(day.chosen for day in self.days)
        return Total(None, typed, chosen)


class Quiet(NamedTuple):
    """Counts the user's skills that are on, with no use seen."""

    total: int
    not_chosen: int  # a model had the description
    not_shown: int  # no model ever had it


def usage_report(view: View, tallies: Iterable[Tally], days: int) -> UsageReport:
    """Returns the totals of the last so many days, today included."""
    today = date.fromtimestamp(view.inventory.now)
    period = [today - timedelta(back) for back in reversed(range(days))]
    recent = [tally for tally in tallies if period[0] <= tally.day <= today]
    by_day = {total.key: total for total in _totals(recent, lambda tally: tally.day)}
    return UsageReport(
        days=[by_day.get(day) or Total(day, typed=0, chosen=0) for day in period],
        projects=_totals(recent, lambda tally: tally.project),
        skills=_totals(recent, lambda tally: _used(view, tally)),
        agents=_totals(recent, lambda tally: tally.subject.agent),
    )


def quiet_skills(view: View) -> Quiet:
    described = [row.usage.described for row in select_rows(view, Query(show="no-use"))]
    return Quiet(total=len(described), not_chosen=described.count(True), not_shown=described.count(False))


def _used(view: View, tally: Tally) -> Used:
    """Returns the skill that a tally is of, or else the name or the path that the log gave."""
    key = view.usage.owner(tally.subject, tally.project)
    skill = view.inventory.by_key.get(key) if key else None
    if skill:
        return Used(skill.name, skill)
    name = tally.subject.name or view.inventory.workspace.shorten(tally.subject.file)
    return Used(name, skill=None)


def _totals(tallies: Iterable[Tally], key_of: Callable[[Tally], Key]) -> list[Total[Key]]:
    """Returns a total for each key, the most used first."""
    uses: Counter[Key] = Counter()
    typed: Counter[Key] = Counter()
    for tally in tallies:
        key = key_of(tally)
        uses[key] += tally.uses
        if tally.typed:
            typed[key] += tally.uses
    return [Total(key, typed=typed[key], chosen=total - typed[key]) for key, total in uses.most_common()]
