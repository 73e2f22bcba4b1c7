"""Shows and applies the plan that gets the pinned skills described, and pins skills.

The URL holds the view: `pin` is a skill to try beside the pins, `skip` the unticked steps, `spare` what the planner
must leave alone, and `open` the group that is shown in full.
"""

from fastapi import APIRouter
from fastapi.responses import HTMLResponse, Response

from skillshelf.actions.fit import FitRequest, Ways, apply_fit, pinnable, plan_fit
from skillshelf.actions.fixing import smaller_steps
from skillshelf.actions.pins import pin, pin_states, pinned, unpin
from skillshelf.model.inventory import Skill
from skillshelf.model.placement import is_switchable
from skillshelf.plans.fit.goal import states
from skillshelf.plans.fit.packs import coverage
from skillshelf.plans.fit.planner import Fit
from skillshelf.plans.fit.steps import step_groups
from skillshelf.plans.fit.wording import budget_sentence, consequences, fit_verdict, headroom_sentence
from skillshelf.web.page import CurrentPage, Page, Section, Text, confirmed
from skillshelf.web.parts.plans import effect_rows, remarks_of, writes_of

router = APIRouter()
_SKILLS_OFFERED = 10


def _request(page: Page) -> FitRequest:
    tried = page.view.inventory.by_id.get(page.query.get("pin", ""))
    return FitRequest(tried=tried.key if tried else None, spared=page.ids("spare"), unticked=page.ids("skip"))


@router.get("/fit")
def show(page: CurrentPage, q: str = "") -> HTMLResponse:
    view = page.view
    if not view.catalog.known:
        return page.render("fit/unknown.html")
    request = _request(page)
    ways = plan_fit(page, request)
    if ways.pins.problem:
        page.warnings.append(ways.pins.problem)
    offered = _offered(page, ways, q)
    return page.render(
        "fit/page.html",
        pins=ways.pins,
        tried=ways.tried,
        whole=ways.whole,
        chosen=ways.chosen,
        raised=ways.raised,
        verdict=fit_verdict(view, ways.chosen),
        smaller=smaller_steps(page, ways.whole),
        consequences=consequences(view, ways.chosen.effect),
        headroom=headroom_sentence(ways.chosen),
        coverage=coverage(view),
        groups=step_groups(ways.whole.steps),
        skip=request.unticked,
        spared=request.spared,
        effects=effect_rows([ways.chosen.effect]),
        remarks=remarks_of(ways.chosen.plan, page.shorten),
        writes=writes_of(ways.chosen.plan, page.shorten),
        budget=_budget_card(page, ways.raised) if ways.raised else None,
        now=states(view, [*ways.pins.skills, *ways.whole.goal.skills]),
        search=q,
        offered=offered,
        uses={skill: view.usage.of(skill).uses for skill in offered},
    )


def _offered(page: Page, ways: Ways, typed: str) -> list[Skill]:
    """Returns the first skills that could be pinned, and are not among the pins yet."""
    unpinned = [skill for skill in pinnable(page, typed) if skill not in ways.pins.skills and skill is not ways.tried]
    return unpinned[:_SKILLS_OFFERED]


def _budget_card(page: Page, raised: Fit) -> dict[str, object]:
    """Returns the texts of the way that raises the budget."""
    return {
        "sentence": budget_sentence(page.view, raised),
        "effect": raised.effect.sentence(done=False),
        "remarks": remarks_of(raised.plan, page.shorten),
        "writes": writes_of(raised.plan, page.shorten),
    }


@router.post("/fit/apply")
def apply(page: CurrentPage, shown: Text, way: Text = "") -> HTMLResponse:
    request = _request(page)._replace(raise_budget=way == "budget")
    outcome, _ = apply_fit(page, request, confirmed(shown))
    return page.answer(outcome)


@router.post("/pins")
def post_pins(page: CurrentPage, add: Text = "", remove: Text = "") -> Response:
    """Pins the skills whose ids `add` holds, or removes the pins whose ids `remove` holds."""
    if remove:
        return page.answer(unpin(page, remove.split()))
    return page.answer(pin(page, [page.skill(skill_id) for skill_id in add.split()]))


def pin_section(page: Page) -> Section:
    skill = page.shown_skill
    if not any(is_switchable(placement) for placement in skill.placements):
        return None
    unreached = [pin.skill for pin in pin_states(page) if not pin.reaches_model]
    return {
        "skill": skill,
        "pin": pinned(page).skills.get(skill),
        "lacks_description": skill in unreached,
    }
