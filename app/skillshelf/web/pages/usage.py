"""What the agents' logs show."""

from fastapi import APIRouter
from fastapi.responses import HTMLResponse

from skillshelf.actions.uses import uses
from skillshelf.model.wording import no_use_seen
from skillshelf.usage.report import quiet_skills
from skillshelf.web.page import CurrentPage, Page, Section

router = APIRouter()
_PERIODS = {"7": "7 days", "30": "30 days", "90": "90 days", "365": "365 days"}
_SKILL_DAYS = 90
_PAGE_SIZE = 10
_LINES_ON_PAGE = 100


def uses_section(page: Page) -> Section:
    """Shown while the address has a period."""
    view, days = page.view, page.query.get("days", "")
    if days not in _PERIODS:
        return None
    found = uses(view, int(days))
    return {
        "report": found,
        "skills": page.slice(found.skills, _PAGE_SIZE, "used"),
        "quiet": quiet_skills(view),
        "no_use": no_use_seen(view.usage.since(view.agent.id)),
        "periods": _PERIODS.items(),
        "days": days,
    }


def reading_notice(page: Page) -> Section:
    return {"progress": page.shelf.logbook.progress, "problems": page.shelf.log_problems}


def usage_section(page: Page) -> Section:
    view, skill = page.view, page.shown_skill
    return {
        "verdict": view.usage.verdict(skill),
        "report": uses(view, _SKILL_DAYS, skill),
    }


@router.get("/self-check")
def show_self_check(page: CurrentPage, show: str = "") -> HTMLResponse:
    check = page.shelf.self_check(page.view.agent.id)
    lines = [line for _, group in check.causes for line in group] if check else []
    if check and (show == "all" or not lines):
        lines = list(check.lines)
    return page.render(
        "self_check.html",
        check=check,
        possible=bool(page.view.agent.learner),
        lines=page.slice(lines, _LINES_ON_PAGE),
        show=show,
    )


def self_check_section(page: Page) -> Section:
    return {"check": page.shelf.self_check(page.view.agent.id)} if page.view.agent.learner else None
