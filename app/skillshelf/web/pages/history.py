from collections.abc import Mapping
from typing import Any

from fastapi import APIRouter
from fastapi.responses import HTMLResponse

from skillshelf.plans.comebacks import comebacks, plan_acceptance, plan_reapply
from skillshelf.plans.undo import plan_undo
from skillshelf.plans.wording import moment, status
from skillshelf.switchboard import change, history
from skillshelf.web.layout import Section, Tab
from skillshelf.web.page import CurrentPage, Page

router = APIRouter()
TAB = Tab(80, "History", "/history")
_PAGE_SIZE = 25


@router.get("/history")
def show(page: CurrentPage) -> HTMLResponse:
    past = history(page.shelf)
    changes = page.slice(past.changes[::-1], _PAGE_SIZE)
    return page.render("history.html", history=past, changes=changes, moment=moment, status=status)


@router.post("/history/{number}/undo")
def undo(page: CurrentPage, number: int) -> HTMLResponse:
    outcome = change(page.shelf, page.view, lambda view: plan_undo(view.inventory, history(page.shelf), number))
    return page.changed("parts/outcome.html", outcome=outcome)


@router.post("/history/reapply")
def reapply(page: CurrentPage) -> HTMLResponse:
    outcome = change(page.shelf, page.view, lambda view: plan_reapply(view.inventory, history(page.shelf)))
    return page.changed("parts/outcome.html", outcome=outcome)


@router.post("/history/accept")
def accept(page: CurrentPage) -> HTMLResponse:
    outcome = change(page.shelf, page.view, lambda view: plan_acceptance(view.inventory, history(page.shelf)))
    return page.changed("parts/outcome.html", outcome=outcome)


def _came_back(page: Page) -> Mapping[str, Any] | None:
    wishes = comebacks(page.view.inventory, history(page.shelf))
    return {"names": list(dict.fromkeys(wish.name for wish in wishes))} if wishes else None


SECTIONS = [Section("notices", 10, "parts/came_back.html", _came_back)]
