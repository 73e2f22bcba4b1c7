"""On the overview: a warning for pins that are not described, and the next actions."""

from collections.abc import Mapping
from typing import Any

from fastapi import APIRouter
from fastapi.responses import HTMLResponse

from skillshelf.actions.fit import lost_pins, next_actions, pinned
from skillshelf.model.errors import RefusalError
from skillshelf.web.layout import Section
from skillshelf.web.page import CurrentPage, Page

router = APIRouter()


@router.get("/fit/next")
def load(page: CurrentPage) -> HTMLResponse:
    try:
        return page.render("fit/next.html", actions=next_actions(page, wait=True)[0], pending=False, refusal="")
    except RefusalError as refusal:  # nobody asked for this request, so a toast would be out of place
        return page.render("fit/next.html", actions=(), pending=False, refusal=str(refusal))


def _next(page: Page) -> Mapping[str, Any] | None:
    if not page.view.catalog.own:
        return None
    actions, current = next_actions(page, wait=False)
    return {"actions": actions, "pending": not current, "refusal": ""}


def _lost(page: Page) -> Mapping[str, Any] | None:
    lost, problem = lost_pins(page), pinned(page).problem
    return {"lost": lost, "problem": problem} if lost or problem else None


SECTIONS = [Section("overview-top", 1, "fit/lost.html", _lost), Section("overview", 10, "fit/next.html", _next)]
