"""What the model reads."""

from fastapi import APIRouter
from fastapi.responses import HTMLResponse, PlainTextResponse

from skillshelf.actions.looking import unlisted_matches
from skillshelf.analysis.search.lookup import without_mark
from skillshelf.model.catalog import Entry
from skillshelf.web.page import CurrentPage

router = APIRouter()
_PAGE_SIZE = 100


@router.get("/catalog")
def catalog(page: CurrentPage, q: str = "", show: str = "") -> HTMLResponse:
    search = without_mark(q).casefold()
    lines = [
        entries
        for entries in zip(*(catalog.entries for catalog in page.view.catalogs), strict=True)
        if (not search or search in _text_of(entries[0]))
        and (show != "lost" or any(entry.cost < entry.full_cost or entry.lost_text for entry in entries))
        and (show != "different" or len({entry.line for entry in entries}) > 1)
    ]
    unlisted = unlisted_matches(page.view, q) if page.view.catalog.known else ()
    return page.render("catalog.html", lines=page.slice(lines, _PAGE_SIZE), search=q, show=show, unlisted=unlisted)


def _text_of(entry: Entry) -> str:
    placement = entry.placement
    return f"{placement.name} {placement.alias} {placement.description} {entry.line}".casefold()


@router.get("/catalog.txt")
def catalog_text(page: CurrentPage) -> PlainTextResponse:
    return PlainTextResponse(page.view.catalog.text.encode("utf-8", "replace"))
