"""On the overview: a warning for pins that are not described, and the next actions."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any
from weakref import WeakKeyDictionary

from fastapi import APIRouter
from fastapi.responses import HTMLResponse

from skillshelf.actions.fit import pinned
from skillshelf.actions.shelf import Shelf
from skillshelf.model.errors import RefusalError
from skillshelf.model.placement import State
from skillshelf.plans.fit.goal import goal_for, read_by_agent, states
from skillshelf.plans.fit.memory import Memory, both_ways
from skillshelf.plans.fit.suggestions import Suggestion, suggestions
from skillshelf.web.layout import Section
from skillshelf.web.page import CurrentPage, Page

router = APIRouter()
_actions = Memory[Sequence[Suggestion]]()
# Simulating takes too long for the overview, which shows the last actions until the new ones have loaded.
_last: WeakKeyDictionary[Shelf, tuple[Hashable, Sequence[Suggestion]]] = WeakKeyDictionary()


def _subject(page: Page) -> Hashable:
    return page.view.inventory.workspace.project, page.view.agent.id, page.view.window.model, page.view.window.tokens


@router.get("/fit/next")
def load(page: CurrentPage) -> HTMLResponse:
    view, pins = page.view, tuple(pinned(page).skills)
    try:
        actions = _actions.get(view, pins, lambda: suggestions(view, *both_ways(view, goal_for(view, pins))))
    except RefusalError as refusal:  # nobody asked for this request, so a toast would be out of place
        return page.render("fit/next.html", actions=(), pending=False, refusal=str(refusal))
    _last[page.shelf] = _subject(page), actions
    return page.render("fit/next.html", actions=actions, pending=False, refusal="")


def _next(page: Page) -> Mapping[str, Any] | None:
    view = page.view
    if not view.catalog.own:
        return None
    actions = _actions.peek(view, tuple(pinned(page).skills))
    subject, last = _last.get(page.shelf, (None, None))
    stand_in = last if subject == _subject(page) else None
    return {"actions": stand_in if actions is None else actions, "pending": actions is None, "refusal": ""}


def _lost(page: Page) -> Mapping[str, Any] | None:
    view, pins = page.view, pinned(page)
    now = states(view, read_by_agent(view, pins.skills))
    lost = [(skill, state) for skill, state in now.items() if state is not State.DESCRIBED]
    return {"lost": lost, "problem": pins.problem} if lost or pins.problem else None


SECTIONS = [Section("overview-top", 1, "fit/lost.html", _lost), Section("overview", 10, "fit/next.html", _next)]
