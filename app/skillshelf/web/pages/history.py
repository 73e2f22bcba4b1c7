"""Lists the changes, takes one back, and deals with those that another program has undone."""

from typing import NamedTuple

from fastapi import APIRouter
from fastapi.responses import HTMLResponse

from skillshelf.actions.switching import came_back, keep_on, reapply, undo
from skillshelf.model.plan import Change
from skillshelf.plans.history import History, moment, status
from skillshelf.plans.undo import is_redone_by_undo
from skillshelf.web.page import CurrentPage, Page, Section, Text, cautious
from skillshelf.web.parts.lists import excerpt
from skillshelf.web.parts.plans import Writes, writes_of

router = APIRouter()
_PAGE_SIZE = 25
_STEPS_SHOWN = 100
_NAMES_SHOWN = 8


class ListedChange(NamedTuple):
    change: Change
    status: str  # such as "undone"; empty for one that stands
    facts: str  # its number, its time and where it holds
    writes: Writes | None
    can_undo: bool
    offers_redo: bool  # taking it back repeats the original change


@router.get("/history")
def show(page: CurrentPage) -> HTMLResponse:
    history = page.history
    latest_first = list(reversed(history.changes))
    changes = page.slice(latest_first, _PAGE_SIZE)
    listed = [_listed_change(page, history, change) for change in changes.items]
    return page.render("history.html", problems=history.problems, changes=changes, listed=listed)


def _listed_change(page: Page, history: History, change: Change) -> ListedChange:
    facts = [f"Change {change.number}", moment(change)]
    if change.scope and change.operations:
        facts.append(change.scope.phrase(page.shorten))
    return ListedChange(
        change=change,
        status=status(history, change),
        facts=" · ".join(facts),
        writes=writes_of(change, page.shorten, _STEPS_SHOWN),
        can_undo=history.can_undo(change),
        offers_redo=is_redone_by_undo(history, change),
    )


@router.post("/history/{number}/undo")
def post_undo(page: CurrentPage, number: int, shown: Text = "") -> HTMLResponse:
    return page.answer(undo(page, number, cautious(shown)))


@router.post("/history/reapply")
def post_reapply(page: CurrentPage, shown: Text = "") -> HTMLResponse:
    return page.answer(reapply(page, cautious(shown)))


@router.post("/history/accept")
def accept(page: CurrentPage) -> HTMLResponse:
    """Leaves what came back as it is, and stops offering to reapply it."""
    return page.answer(keep_on(page))


def came_back_notice(page: Page) -> Section:
    """Returns the skills for which a switch or an edit of the user's no longer holds."""
    names = came_back(page)
    if not names:
        return None
    return {"names": excerpt(names, _NAMES_SHOWN)}
