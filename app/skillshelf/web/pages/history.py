from fastapi import APIRouter
from fastapi.responses import HTMLResponse

from skillshelf.actions.changing import Consent
from skillshelf.actions.switching import came_back, keep_on, reapply, undo
from skillshelf.plans.history import moment, status
from skillshelf.web.page import CurrentPage, Page, Section, Text

router = APIRouter()
_PAGE_SIZE = 25


@router.get("/history")
def show(page: CurrentPage) -> HTMLResponse:
    past = page.history
    changes = page.slice(past.changes[::-1], _PAGE_SIZE)
    return page.render("history.html", history=past, changes=changes, moment=moment, status=status)


@router.post("/history/{number}/undo")
def post_undo(page: CurrentPage, number: int, shown: Text = "") -> HTMLResponse:
    return page.answer(undo(page, number, Consent(shown=shown or None, cautious=True)))


@router.post("/history/reapply")
def post_reapply(page: CurrentPage, shown: Text = "") -> HTMLResponse:
    return page.answer(reapply(page, Consent(shown=shown or None, cautious=True)))


@router.post("/history/accept")
def accept(page: CurrentPage) -> HTMLResponse:
    return page.answer(keep_on(page))


def came_back_notice(page: Page) -> Section:
    return {"names": names} if (names := came_back(page)) else None
