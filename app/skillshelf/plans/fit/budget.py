"""Chooses the setting by which a budget is raised, and prices it for every window."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace
from statistics import median

from skillshelf.analysis.view import View
from skillshelf.model.choices import Choice
from skillshelf.model.errors import RefusalError
from skillshelf.model.plan import Plan
from skillshelf.model.wording import joined
from skillshelf.plans.effect import effect
from skillshelf.plans.switching.planner import plan_switches
from skillshelf.plans.switching.requests import Budget

_HEADROOM = 0.05  # of the budget


def headroom(view: View) -> int:
    """Returns the room to leave for the next install. It is 0 where that share would not hold a typical skill."""
    room = int((view.window.budget or 0) * _HEADROOM)
    if not view.catalog.own or room < median(entry.full_cost for entry in view.catalog.own):
        return 0
    return room


def highest_budget(view: View, wanted: int, here: bool) -> int:
    """Returns the wanted budget, or the nearest that the agent's setting allows. Refuses if it cannot be raised."""
    switches = view.inventory.switches(view.agent.id)
    now = view.window.budget or 0
    try:
        switches.budget_edits(view.window, now + 1, here)
    except RefusalError as refusal:
        raise RefusalError(f"{refusal} It is {now:,} {view.window.unit} now. {view.window.basis}") from refusal

    def is_refused(amount: int) -> bool:
        try:
            switches.budget_edits(view.window, amount, here)
        except RefusalError:
            return True
        return False

    allowed_raises = bisect_left(range(now + 1, wanted + 1), True, key=is_refused)
    return now + max(1, allowed_raises)


def cheapest_budget(view: View, amount: int, here: bool, describe: bool = False) -> Budget:
    """Returns the setting that gives the view's window at least this budget, at the least cost to all its windows.

    A share of the window grows every window's budget alike, which costs most at 1M. A fixed budget is the same for
    all, so it must be large enough to take nothing from the largest.
    """
    as_share = Budget(view.agent.id, view.window, amount, describe, here)
    views = _users_views(view)
    in_use_now = [min(catalog.needed, catalog.window.budget or 0) for one in views for catalog in one.catalogs]
    as_fixed = as_share._replace(amount=highest_budget(view, max(amount, *in_use_now), here), fixed=True)
    if amount <= (view.window.budget or 0):
        return as_share  # a lower budget is the user's own wish

    prices = {}
    for budget in (as_share, as_fixed):
        try:
            prices[budget] = _price(views, plan_budget(view, budget))
        except RefusalError:
            continue
    return min(prices, key=prices.__getitem__, default=as_share)


def plan_budget(view: View, budget: Budget) -> Plan:
    return plan_switches(view.inventory, [], budget)


def _users_views(view: View) -> list[View]:
    """Returns the view, and that of the agent's own model if another was chosen."""
    usual = replace(view, choice=Choice(view.agent.id))
    return [view] if usual.window.model == view.window.model else [view, usual]


def _price(views: Sequence[View], plan: Plan) -> tuple[int, int]:
    """Returns the descriptions that smaller budgets would cut, and then the tokens, over all the views' windows."""
    cut = 0
    tokens = 0
    for view in views:
        for window in effect(view, view.after(plan)).windows:
            tokens += window.after.estimated_tokens
            if (window.after.window.budget or 0) < (window.before.window.budget or 0):
                _, lost, _, shorter = window.counts()
                cut += lost + shorter + window.after.dropped - window.before.dropped
    return cut, tokens


def token_price(before: View, after: View) -> str:
    """Returns a sentence on the tokens that a higher budget adds in each window, as its setting holds for all."""
    prices = []
    for old, new in zip(before.catalogs, after.catalogs, strict=True):
        added = f"{new.estimated_tokens - old.estimated_tokens:,}"
        prices.append(f"{added} at {new.window.label}" if new.window.tokens else added)
    return f"Estimated extra tokens in every request: {joined(prices)}."
