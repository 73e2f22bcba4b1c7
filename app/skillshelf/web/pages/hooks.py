"""Shows whether the router and the alerts are on and really work, and turns them on and off."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from fastapi import APIRouter
from fastapi.responses import HTMLResponse

from skillshelf.actions.hooks import hook_status, turn_off, turn_on
from skillshelf.analysis.routing import installed_hooks
from skillshelf.analysis.view import View
from skillshelf.model.logs import OfferCount
from skillshelf.model.notes import ALERTS, ROUTER
from skillshelf.web.page import CurrentPage, Page, Section, Text, cautious, confirmed
from skillshelf.web.parts.routing import is_router_proposed

router = APIRouter()
Purpose = Literal["router", "alerts"]


class HookLine(NamedTuple):
    purpose: str
    is_on: bool


@router.post("/hooks/{purpose}/on")
def post_on(page: CurrentPage, purpose: Purpose, shown: Text = "") -> HTMLResponse:
    return page.answer(turn_on(page, purpose, confirmed(shown)))


@router.post("/hooks/{purpose}/off")
def post_off(page: CurrentPage, purpose: Purpose, shown: Text = "") -> HTMLResponse:
    return page.answer(turn_off(page, purpose, cautious(shown)))


def leading_section(page: Page) -> Section:
    """Returns the lines that stand right below the verdict."""
    return _lines(page.view, _leading_purposes(page.view))


def other_section(page: Page) -> Section:
    """Returns the lines that stand further down."""
    leading = _leading_purposes(page.view)
    return _lines(page.view, [purpose for purpose in (ROUTER, ALERTS) if purpose not in leading])


def _leading_purposes(view: View) -> list[str]:
    if installed_hooks(view, ROUTER):
        return [ROUTER, ALERTS]
    return [ROUTER] if is_router_proposed(view) else []


def _lines(view: View, purposes: Sequence[str]) -> Section:
    lines = [HookLine(purpose, bool(installed_hooks(view, purpose))) for purpose in purposes]
    has_use_for_hooks = bool(view.catalog.own) or any(line.is_on for line in lines)
    if view.agent.hooks is None or not lines or not has_use_for_hooks:
        return None
    return {"lines": lines}


def router_check_section(page: Page) -> Section:
    """Returns the result of running the installed router, and how often the logs show it at work."""
    view = page.view
    offers = view.usage.history.offers.get(view.agent.id, OfferCount())
    return {"purpose": ROUTER, "status": hook_status(page, view, ROUTER), "record": offers.sentence}


def alerts_check_section(page: Page) -> Section:
    return {"purpose": ALERTS, "status": hook_status(page, page.view, ALERTS), "record": ""}
