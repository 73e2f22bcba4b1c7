"""The URL holds the view: `pin` is a skill to try beside the pins, `skip` the unticked steps, `spare` what the
planner must leave alone, and `open` the group that is shown in full."""

from typing import Annotated, NamedTuple

from fastapi import APIRouter, Form
from fastapi.responses import HTMLResponse

from skillshelf.analysis.diagnosis.lookup import search
from skillshelf.analysis.view import View
from skillshelf.index.pins import Pins
from skillshelf.plans.fit.goal import goal_for, in_use, pin_of, read_by_agent, states
from skillshelf.plans.fit.memory import Memory, both_ways
from skillshelf.plans.fit.planner import Fit, without
from skillshelf.plans.fit.steps import grouped
from skillshelf.plans.fit.wording import budget_sentence, consequences, verdict
from skillshelf.skills.errors import RefusalError
from skillshelf.skills.inventory import Skill
from skillshelf.skills.plan import Plan
from skillshelf.switchboard import change
from skillshelf.web.layout import Tab
from skillshelf.web.page import CurrentPage, Page, Text
from skillshelf.web.pinning import Pinned, pinned

router = APIRouter()
TAB = Tab(45, "Fit", "/fit")
_OFFERED = 10
_ticked = Memory[Fit]()


class _Ways(NamedTuple):
    pins: Pinned
    tried: Skill | None  # not pinned yet
    whole: Fit
    ticked: Fit
    raised: Fit | None


def _ids(page: Page, name: str) -> frozenset[str]:
    return frozenset(page.query.get(name, "").split())


def _ways(page: Page, view: View) -> _Ways:
    pins, skip, spared = pinned(page.shelf, view), _ids(page, "skip"), _ids(page, "spare")
    tried = view.inventory.by_id.get(page.query.get("pin", ""))
    tried = tried if tried and tried not in pins.skills and read_by_agent(view, [tried]) else None
    goal = goal_for(view, [*pins.skills, *filter(None, [tried])])
    whole, raised = both_ways(view, goal, spared)
    return _Ways(
        pins, tried, whole, _ticked.get(view, (goal, spared, skip), lambda: without(view, whole, skip)), raised
    )


@router.get("/fit")
def show(page: CurrentPage, q: str = "") -> HTMLResponse:
    view = page.view
    if not view.catalog.known:
        return page.render("fit/unknown.html")
    ways = _ways(page, view)
    if ways.pins.problem:
        page.warnings.append(ways.pins.problem)
    found = read_by_agent(view, (row.skill for row in search(view, q))) if q.strip() else in_use(view)
    offered = [skill for skill in found if skill not in ways.pins.skills and skill is not ways.tried][:_OFFERED]
    return page.render(
        "fit/page.html",
        **ways._asdict(),
        verdict=verdict(view, ways.ticked),
        budget_sentence=budget_sentence(view, ways.raised) if ways.raised else "",
        consequences=consequences(view, ways.ticked.effect),
        groups=grouped(ways.whole.steps),
        now=states(view, [*ways.pins.skills, *ways.whole.goal.skills]),
        skip=_ids(page, "skip"),
        spared=_ids(page, "spare"),
        search=q,
        offered=offered,
    )


@router.post("/fit/apply")
def apply(page: CurrentPage, shown: Annotated[str, Form()], way: Text = "") -> HTMLResponse:
    tried: list[Skill] = []

    def make_plan(view: View) -> Plan:
        ways = _ways(page, view)
        if ways.pins.problem:
            raise RefusalError(ways.pins.problem)
        tried.extend(filter(None, [ways.tried]))
        return (ways.raised if way == "budget" and ways.raised else ways.ticked).plan

    outcome = change(page.shelf, page.view, make_plan, shown)
    if tried:
        Pins(page.shelf.folder).update([pin_of(skill) for skill in tried])
        page.shelf.show_anew()
    return page.changed("parts/outcome.html", outcome=outcome)
