"""The Overview: the verdict, the search, lost pins and the next actions."""

from fastapi import APIRouter
from fastapi.responses import HTMLResponse

from skillshelf.actions.asking import ask_why
from skillshelf.actions.fit import lost_pins, next_actions, pinned
from skillshelf.actions.looking import overview_of, why
from skillshelf.model.errors import RefusalError
from skillshelf.web.page import CurrentPage, Page, Section

router = APIRouter()
_OTHERS = 5


@router.get("/")
def overview(page: CurrentPage) -> HTMLResponse:
    template = "overview.html" if page.view.catalog.known else "overview_inventory.html"
    scale = max(max(catalog.needed, catalog.window.budget or 1) for catalog in page.view.catalogs)
    return page.render(template, **overview_of(page.view)._asdict(), scale=scale)


def why_section(page: Page) -> Section:
    if not any(skill.has_file for skill in page.view.inventory.skills):
        return None
    typed = page.query.get("why", "")
    rows, is_exact, namesakes = ask_why(page.view, typed)
    return {
        "typed": typed,
        "row": rows[0] if rows else None,
        "diagnosis": why(page.view, rows[0].skill).diagnosis if rows else None,
        "others": rows[1 : 1 + _OTHERS],
        "total": len(rows),
        "is_exact": is_exact,
        "namesakes": namesakes,
    }


@router.get("/fit/next")
def load_next(page: CurrentPage) -> HTMLResponse:
    try:
        return page.render("fit/next.html", actions=next_actions(page, wait=True)[0], pending=False, refusal="")
    except RefusalError as refusal:  # nobody asked for this request, so a toast would be out of place
        return page.render("fit/next.html", actions=(), pending=False, refusal=str(refusal))


def next_section(page: Page) -> Section:
    if not page.view.catalog.own:
        return None
    actions, current = next_actions(page, wait=False)
    return {"actions": actions, "pending": not current, "refusal": ""}


def lost_section(page: Page) -> Section:
    lost, problem = lost_pins(page), pinned(page).problem
    return {"lost": lost, "problem": problem} if lost or problem else None
