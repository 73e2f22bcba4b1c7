"""The URL holds the view: `pin` is a skill to try beside the pins, `skip` the unticked steps, `spare` what the
planner must leave alone, and `open` the group that is shown in full."""

from typing import Annotated

from fastapi import APIRouter, Form
from fastapi.responses import HTMLResponse, Response

from skillshelf.actions.fit import FitRequest, apply_fit, pinnable, pinned, plan_fit, set_pins
from skillshelf.actions.fixing import smaller_steps
from skillshelf.model.placement import is_switchable
from skillshelf.plans.fit.goal import states
from skillshelf.plans.fit.packs import coverage
from skillshelf.plans.fit.steps import step_groups
from skillshelf.plans.fit.wording import budget_sentence, consequences, fit_verdict, headroom_sentence
from skillshelf.web.page import CurrentPage, Page, Section, Text, confirmed

router = APIRouter()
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
    offered = [skill for skill in pinnable(page, q) if skill not in ways.pins.skills and skill is not ways.tried][
        :_OFFERED
    ]
    return page.render(
        "fit/page.html",
        **ways._asdict(),
        verdict=fit_verdict(view, ways.chosen),
        budget_sentence=budget_sentence(view, ways.raised) if ways.raised else "",
        consequences=consequences(view, ways.chosen.effect),
        headroom=headroom_sentence(ways.chosen),
        coverage=coverage(view),
        smaller=smaller_steps(page, ways.whole),
        groups=step_groups(ways.whole.steps),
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


@router.post("/pins")
def update(page: CurrentPage, add: Text = "", remove: Text = "") -> Response:
    """`add` holds ids of skills, and `remove` ids of pins."""
    set_pins(page, map(page.skill, dict.fromkeys(add.split())), remove.split())
    return Response(status_code=204, headers={"HX-Trigger": "refresh"})


def pin_section(page: Page) -> Section:
    skill = page.shown_skill
    if not any(map(is_switchable, skill.placements)):
        return None
    return {"skill": skill, "pin": pinned(page).skills.get(skill)}
