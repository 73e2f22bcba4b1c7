"""Shows this project's draft with the plan that it gives, and applies it.

Every choice is in the stored draft. The URL holds only the search, `q`, and the folded part to show, `open`.
"""

from fastapi import APIRouter
from fastapi.responses import HTMLResponse

from skillshelf.actions.fit import apply_draft, plan_draft
from skillshelf.actions.pins import pinned
from skillshelf.analysis.routing import what_stops
from skillshelf.model.errors import RefusalError
from skillshelf.model.notes import ROUTER
from skillshelf.web.fit.chosen import chosen_list
from skillshelf.web.fit.own_changes import own_changes
from skillshelf.web.fit.packs import pack_list
from skillshelf.web.fit.plan import shown_plan
from skillshelf.web.fit.search import search_results
from skillshelf.web.fit.ways import offered_ways
from skillshelf.web.page import CurrentPage, Text, confirmed

router = APIRouter()


@router.get("/fit")
def show(page: CurrentPage, q: str = "") -> HTMLResponse:
    view = page.view
    try:
        planner = plan_draft(page)
    except RefusalError as refusal:  # the profiles on the same page still work
        return page.render("fit/no_plan.html", reason=str(refusal))
    pins_problem = pinned(page).problem
    if pins_problem:
        page.warnings.append(pins_problem)

    return page.render(
        "fit/page.html",
        draft=planner.draft,
        windows=[catalog.window for catalog in view.catalogs],
        router_obstacle=what_stops(view, ROUTER),
        search=search_results(page, planner, q),
        chosen=chosen_list(page, planner),
        ways=offered_ways(planner),
        plan=shown_plan(page, planner),
        packs=pack_list(planner),
        own=own_changes(planner),
        opened=page.query.get("open", ""),
    )


@router.post("/fit/apply")
def apply(page: CurrentPage, shown: Text) -> HTMLResponse:
    return page.answer(apply_draft(page, confirmed(shown)))
