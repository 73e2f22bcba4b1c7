from typing import Any

from fastapi import APIRouter
from fastapi.responses import HTMLResponse

from skillshelf.web.layout import Section
from skillshelf.web.page import CurrentPage, Page

router = APIRouter()
_PAGE_SIZE = 100


@router.get("/self-check")
def self_check(page: CurrentPage, show: str = "") -> HTMLResponse:
    check = page.shelf.self_check(page.view.agent.id)
    lines = [line for _, group in check.causes for line in group] if check else []
    if check and (show == "all" or not lines):
        lines = list(check.lines)
    return page.render(
        "self_check.html",
        check=check,
        possible=bool(page.view.agent.learner),
        lines=page.slice(lines, _PAGE_SIZE),
        show=show,
    )


def _summary(page: Page) -> dict[str, Any] | None:
    return {"check": page.shelf.self_check(page.view.agent.id)} if page.view.agent.learner else None


SECTIONS = [Section("overview", 60, "usage/self_check_summary.html", _summary)]
