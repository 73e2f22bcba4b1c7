"""Compares the catalog that an agent last sent with skillshelf's preview of it."""

from collections.abc import Sequence

from fastapi import APIRouter
from fastapi.responses import HTMLResponse

from skillshelf.usage.self_check import ComparedLine, SelfCheck
from skillshelf.web.page import CurrentPage, Page, Section

router = APIRouter()
_PAGE_SIZE = 100


@router.get("/self-check")
def show_self_check(page: CurrentPage, show: str = "") -> HTMLResponse:
    agent = page.view.agent
    check = page.shelf.self_check(agent.id)
    lines = _select_lines(check, show) if check else []
    return page.render(
        "self_check.html",
        check=check,
        can_read_logs=bool(agent.learner),
        show=show,
        lines=page.slice(lines, _PAGE_SIZE),
    )


def _select_lines(check: SelfCheck, show: str) -> Sequence[ComparedLine]:
    """Returns the lines that differ, grouped by cause. If none does, or `show` is "all", it returns every line."""
    differing: list[ComparedLine] = []
    for _, lines in check.causes:
        differing.extend(lines)
    if show == "all" or not differing:
        return check.lines
    return differing


def overview_section(page: Page) -> Section:
    agent = page.view.agent
    if not agent.learner:
        return None
    return {"check": page.shelf.self_check(agent.id)}
