"""The Overview: what is lost, the search, and what to do next."""

from typing import Literal

from fastapi import APIRouter
from fastapi.responses import HTMLResponse

from skillshelf.actions.asking import ask_why
from skillshelf.actions.fit import lost_pins, next_actions, pinned
from skillshelf.actions.looking import overview_of, why
from skillshelf.analysis.search.matching import CAVEAT, REQUEST_LIMIT, reads_as_request, try_request
from skillshelf.model.errors import RefusalError
from skillshelf.web.page import CurrentPage, Page, Section

router = APIRouter()
_OTHERS = 5


@router.get("/")
def overview(page: CurrentPage) -> HTMLResponse:
    view = page.view
    return page.render(
        "overview/page.html",
        **overview_of(view)._asdict(),
        scale=max(max(catalog.needed, catalog.window.budget or 1) for catalog in view.catalogs),
        lost_pins=lost_pins(page),
        pins_problem=pinned(page).problem,
    )


def search_section(page: Page) -> Section:
    """A name or a path is diagnosed. Several words that name no skill are taken for a request."""
    if not any(skill.has_file for skill in page.view.inventory.skills):
        return None
    typed = page.query.get("why", "").strip()
    rows, is_exact, namesakes = ask_why(page.view, typed[:REQUEST_LIMIT])
    ranking, refusal = None, ""
    if typed and (page.query.get("as") == "request" or (not is_exact and reads_as_request(typed))):
        try:
            ranking = try_request(page.view, typed)
        except RefusalError as error:
            refusal = str(error)
        if not refusal or len(typed) > REQUEST_LIMIT:
            rows = ()
    return {
        "typed": page.query.get("why", ""),
        "row": rows[0] if rows else None,
        "diagnosis": why(page.view, rows[0].skill).diagnosis if rows else None,
        "others": rows[1 : 1 + _OTHERS],
        "total": len(rows),
        "is_exact": is_exact,
        "namesakes": namesakes,
        "ranking": ranking,
        "refusal": refusal,
        "caveat": CAVEAT,
    }


@router.get("/parts/{slot}")
def load_part(page: CurrentPage, slot: Literal["attention", "next", "projects"]) -> HTMLResponse:
    """What takes long to work out comes after the page."""
    page.path = "/"
    return page.render("overview/part.html", slot=slot)


def next_section(page: Page) -> Section:
    try:
        actions = next_actions(page) if page.view.catalog.own else ()
    except RefusalError as refusal:  # nobody asked for this request, so a toast would be out of place
        return {"actions": (), "refusal": str(refusal)}
    return {"actions": actions, "refusal": ""} if actions else None


def agents_section(page: Page) -> Section:
    return {} if page.view.other_agents else None
