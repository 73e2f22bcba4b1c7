"""The URL holds the view: `pin` is a skill to try beside the pins, `skip` the unticked steps, `spare` what the
planner must leave alone, and `open` the group that is shown in full."""

from typing import Annotated

from fastapi import APIRouter, Form
from fastapi.responses import HTMLResponse

from skillshelf.actions.fit import FitRequest, apply_fit, plan_fit
from skillshelf.analysis.lookup import search
from skillshelf.plans.fit.goal import in_use, read_by_agent, states
from skillshelf.plans.fit.steps import grouped
from skillshelf.plans.fit.wording import budget_sentence, consequences, verdict
from skillshelf.web.layout import Tab
from skillshelf.web.page import CurrentPage, Page, Text, confirmed

router = APIRouter()
TAB = Tab(45, "Fit", "/fit")
_OFFERED = 10


def _ids(page: Page, name: str) -> frozenset[str]:
    return frozenset(page.query.get(name, "").split())


def _request(page: Page) -> FitRequest:
    tried = page.view.inventory.by_id.get(page.query.get("pin", ""))
    return FitRequest(tried=tried.key if tried else None, spared=_ids(page, "spare"), unticked=_ids(page, "skip"))


@router.get("/fit")
def show(page: CurrentPage, q: str = "") -> HTMLResponse:
    view = page.view
    if not view.catalog.known:
        return page.render("fit/unknown.html")
    ways = plan_fit(page, _request(page))
    if ways.pins.problem:
        page.warnings.append(ways.pins.problem)
    found = read_by_agent(view, (row.skill for row in search(view, q))) if q.strip() else in_use(view)
    offered = [skill for skill in found if skill not in ways.pins.skills and skill is not ways.tried][:_OFFERED]
    return page.render(
        "fit/page.html",
        **ways._asdict(),
        verdict=verdict(view, ways.chosen),
        budget_sentence=budget_sentence(view, ways.raised) if ways.raised else "",
        consequences=consequences(view, ways.chosen.effect),
        groups=grouped(ways.whole.steps),
        now=states(view, [*ways.pins.skills, *ways.whole.goal.skills]),
        skip=_ids(page, "skip"),
        spared=_ids(page, "spare"),
        search=q,
        offered=offered,
    )


@router.post("/fit/apply")
def apply(page: CurrentPage, shown: Annotated[str, Form()], way: Text = "") -> HTMLResponse:
    outcome, _ = apply_fit(page, _request(page)._replace(raise_budget=way == "budget"), confirmed(shown))
    return page.answer(outcome)
