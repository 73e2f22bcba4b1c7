from typing import Any

from fastapi import APIRouter
from fastapi.responses import HTMLResponse

from skillshelf.analysis.uses import no_use_seen
from skillshelf.usage.report import quiet_skills, usage_report
from skillshelf.web.layout import Section, Tab
from skillshelf.web.page import CurrentPage, Page

router = APIRouter()
TAB = Tab(24, "Usage", "/usage", under="/skills")
_PERIODS = {"7": "7 days", "": "30 days", "90": "90 days", "365": "365 days"}
_USUAL_DAYS = 30
_SKILL_DAYS = 90
_PAGE_SIZE = 20


@router.get("/usage")
def usage(page: CurrentPage, days: str = "") -> HTMLResponse:
    view = page.view
    days = days if days in _PERIODS else ""
    found = usage_report(view, view.usage.history.tallies, int(days or _USUAL_DAYS))
    return page.render(
        "usage.html",
        report=found,
        skills=page.slice(found.skills, _PAGE_SIZE),
        quiet=quiet_skills(view),
        no_use=no_use_seen(view.usage.since(view.agent.id)),
        periods=_PERIODS.items(),
        days=days,
    )


def _reading(page: Page) -> dict[str, Any]:
    return {"progress": page.shelf.logbook.progress, "problems": page.shelf.log_problems}


def _of_skill(page: Page) -> dict[str, Any]:
    view, skill = page.view, page.shown_skill
    return {
        "verdict": view.usage.verdict(skill),
        "report": usage_report(view, view.usage.of(skill).tallies, _SKILL_DAYS),
    }


SECTIONS = [
    Section("notices", 50, "usage/reading.html", _reading),
    Section("skill", 60, "usage/of_skill.html", _of_skill),
]
