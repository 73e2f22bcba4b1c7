"""Shows whether the router and the alerts are on and really work, and turns them on and off."""

from dataclasses import replace
from typing import Literal, NamedTuple

from fastapi import APIRouter
from fastapi.responses import HTMLResponse

from skillshelf.actions.changing import Outcome
from skillshelf.actions.hooks import hook_status, turn_off, turn_on
from skillshelf.analysis.routing import hooks_of, installed_hooks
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
    outcome = turn_on(page, purpose, confirmed(shown))
    if outcome.number:
        outcome = _with_only_what_is_left_to_do(page, outcome)
    return page.answer(outcome)


@router.post("/hooks/{purpose}/off")
def post_off(page: CurrentPage, purpose: Purpose, shown: Text = "") -> HTMLResponse:
    return page.answer(turn_off(page, purpose, cautious(shown)))


def _with_only_what_is_left_to_do(page: Page, outcome: Outcome) -> Outcome:
    """Returns the outcome without the notes that the user has just agreed to, but for the agent's own consent."""
    hooks = hooks_of(page.view)
    notes = (hooks.consent,) if hooks and hooks.consent else ()
    return outcome._replace(plan=replace(outcome.plan, notes=notes))


def router_on_section(page: Page) -> Section:
    """Returns the lines on the hooks if the router is on. They then stand right below the verdict."""
    return _lines(page) if installed_hooks(page.view, ROUTER) else None


def router_off_section(page: Page) -> Section:
    """Returns the lines on the hooks if the router is off. They then stand further down."""
    return None if installed_hooks(page.view, ROUTER) else _lines(page)


def _lines(page: Page) -> Section:
    view = page.view
    lines = [HookLine(purpose, bool(installed_hooks(view, purpose))) for purpose in (ROUTER, ALERTS)]
    has_use_for_hooks = bool(view.catalog.own) or any(line.is_on for line in lines)
    if view.agent.hooks is None or not has_use_for_hooks:
        return None
    if is_router_proposed(view):  # the main button offers it
        lines = [line for line in lines if line.purpose != ROUTER]
    return {"lines": lines}


def router_check_section(page: Page) -> Section:
    """Returns the result of running the installed router, and how often the logs show it at work."""
    view = page.view
    offers = view.usage.history.offers.get(view.agent.id, OfferCount())
    return {"purpose": ROUTER, "status": hook_status(page, view, ROUTER), "record": offers.sentence}


def alerts_check_section(page: Page) -> Section:
    return {"purpose": ALERTS, "status": hook_status(page, page.view, ALERTS), "record": ""}
