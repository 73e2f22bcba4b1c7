"""Shows the uses that the agents' logs hold, on Skills and on a skill's page."""

from collections import Counter
from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from skillshelf.actions.uses import uses
from skillshelf.analysis.diagnosis import diagnose
from skillshelf.model.wording import no_use_seen
from skillshelf.usage.report import Total, UsageReport, quiet_skills
from skillshelf.web.page import Page, Section
from skillshelf.web.parts.lists import excerpt
from skillshelf.web.parts.names import agent_title
from skillshelf.web.parts.windows import percent

_PERIODS = {"7": "7 days", "30": "30 days", "90": "90 days", "365": "365 days"}
_DAYS_ON_SKILL_PAGE = 90
_PAGE_SIZE = 10
_PROJECTS_ON_SKILLS = 15
_PROJECTS_ON_SKILL_PAGE = 5
_PROBLEMS_SHOWN = 3
_COLUMN_MARGIN = 0.1  # of a day's width, on each side


class Column(NamedTuple):
    """One day in the chart: the typed uses, stacked on the chosen ones. The lengths are in percent of the chart."""

    day: Total[date]
    left: float
    width: float
    typed_top: float
    typed_height: float
    chosen_top: float
    chosen_height: float


class Chart(NamedTuple):
    first_day: date
    most_uses: int  # on one day
    total: Total[None]
    columns: Sequence[Column]  # only of the days with a use
    latest_first: Sequence[Total[date]]  # the same days, for the table


def uses_section(page: Page) -> Section:
    """Returns the uses of every skill, while the URL's `days` holds a period."""
    view = page.view
    days = page.query.get("days", "")
    if days not in _PERIODS:
        return None
    report = uses(view, int(days))
    agents = [total._replace(key=agent_title(view, total.key)) for total in report.agents]
    times_named = Counter(total.key.name for total in report.skills)
    return {
        "report": report,
        "periods": _PERIODS.items(),
        "days": days,
        "chart": _chart(report),
        "skills": page.slice(report.skills, _PAGE_SIZE, "used"),
        "shared_names": {name for name, times in times_named.items() if times > 1},
        "most_uses": max((total.uses for total in report.skills), default=0),
        "projects": excerpt(report.projects, _PROJECTS_ON_SKILLS),
        "agents": agents if len(agents) > 1 else [],
        "quiet": quiet_skills(view),
        "no_use": no_use_seen(view.usage.since(view.agent.id)),
    }


def usage_section(page: Page) -> Section:
    """Returns the uses of the skill whose page this is, without what the page's diagnosis says of them."""
    view = page.view
    skill = page.shown_skill
    report = uses(view, _DAYS_ON_SKILL_PAGE, skill)
    chart = _chart(report)
    verdict = view.usage.verdict(skill)
    is_said_above = verdict in diagnose(view, skill).explanation
    if is_said_above and not chart:
        return None
    return {
        "verdict": "" if is_said_above else verdict,
        "days": _DAYS_ON_SKILL_PAGE,
        "chart": chart,
        "projects": excerpt(report.projects, _PROJECTS_ON_SKILL_PAGE),
    }


def reading_notice(page: Page) -> Section:
    """Returns how far the logs have been read, and what could not be."""
    return {"progress": page.shelf.logbook.progress, "problems": page.shelf.log_problems[:_PROBLEMS_SHOWN]}


def _chart(report: UsageReport) -> Chart | None:
    """Returns the chart of uses by day, or None if there was no use."""
    if not report.total.uses:
        return None
    most_uses = max(day.uses for day in report.days)
    day_width = 100 / len(report.days)
    columns = []
    for position, day in enumerate(report.days):
        if not day.uses:
            continue
        column = Column(
            day=day,
            left=round(day_width * (position + _COLUMN_MARGIN), 3),
            width=round(day_width * (1 - 2 * _COLUMN_MARGIN), 3),
            typed_top=percent(most_uses - day.uses, most_uses),
            typed_height=percent(day.typed, most_uses),
            chosen_top=percent(most_uses - day.chosen, most_uses),
            chosen_height=percent(day.chosen, most_uses),
        )
        columns.append(column)
    return Chart(
        first_day=report.days[0].key,
        most_uses=most_uses,
        total=report.total,
        columns=columns,
        latest_first=[column.day for column in reversed(columns)],
    )
