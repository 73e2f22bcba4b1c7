"""Prepares the cards of the three ways."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from skillshelf.actions.fit import plan_draft
from skillshelf.analysis.routing import router_is_active
from skillshelf.model.draft import Way
from skillshelf.model.errors import RefusalError
from skillshelf.model.placement import State
from skillshelf.plans.fit.planner import Planner
from skillshelf.plans.fit.wording import WAY_TITLES, gives_up
from skillshelf.web.page import Page, Section
from skillshelf.web.parts.routing import is_router_proposed

_SAME_AS_BUDGET = f"Nothing needs trimming, so this is the same plan as “{WAY_TITLES[Way.BUDGET]}”."


class WayCard(NamedTuple):
    way: Way
    title: str
    gives_up: str  # or the obstacle
    is_possible: bool
    tag: str
    tokens: Mapping[str, int]  # in every request, by window
    reached: int
    total: int


class Ways(NamedTuple):
    cards: Sequence[WayCard]
    has_trim: bool  # its card takes long to work out, and so loads after the page
    chosen: Way | None
    is_own_choice: bool
    needs_none: bool  # the list is empty, or gets to the model without a way


def offered_ways(planner: Planner) -> Ways:
    """Returns all three ways if the catalog cuts a chosen skill, and else at most the router."""
    own_choice = planner.draft.options.way
    ways = []
    has_trim = _cuts_a_chosen_skill(planner) or own_choice in (Way.BUDGET, Way.TRIM)
    if has_trim:
        ways = [Way.ROUTER, Way.BUDGET]
    elif own_choice is Way.ROUTER or is_router_proposed(planner.view):
        ways = [Way.ROUTER]
    return Ways(
        cards=[way_card(planner, way) for way in ways],
        has_trim=has_trim,
        chosen=planner.chosen.way,
        is_own_choice=own_choice is not None,
        needs_none=planner.fit(None).does_all_it_can,
    )


def _cuts_a_chosen_skill(planner: Planner) -> bool:
    as_it_is = planner.fit(None)
    cut = [skill for skill, state in as_it_is.states.items() if state is not State.DESCRIBED]
    return any(skill not in as_it_is.blocked for skill in cut)


def way_card(planner: Planner, way: Way) -> WayCard:
    fit = planner.fit(way)
    tag = ""
    if way is planner.proposed:
        tag = "gives up least"
    elif way is Way.ROUTER and router_is_active(planner.view):
        tag = "on already"
    return WayCard(
        way=way,
        title=WAY_TITLES[way],
        gives_up=gives_up(planner.view, fit),
        is_possible=not fit.obstacle,
        tag=tag,
        tokens=fit.tokens,
        reached=fit.reached_count,
        total=len(fit.goal.skills),
    )


def trim_section(page: Page) -> Section:
    try:
        planner = plan_draft(page)
    except RefusalError:  # the page around this says why
        return None
    card = way_card(planner, Way.TRIM)
    if _trim_repeats_budget(planner):
        card = card._replace(gives_up=_SAME_AS_BUDGET)
    return {"card": card, "chosen": planner.chosen.way}


def _trim_repeats_budget(planner: Planner) -> bool:
    """Returns whether both ways make the same changes, as when all they do is switch descriptions on."""
    trim = planner.fit(Way.TRIM)
    budget = planner.fit(Way.BUDGET)
    if trim.obstacle or budget.obstacle:
        return False
    return trim.plan.operations == budget.plan.operations
