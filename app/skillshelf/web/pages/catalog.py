"""What the model reads, and which of it a request matches."""

from fastapi import APIRouter
from fastapi.responses import HTMLResponse, PlainTextResponse

from skillshelf.actions.looking import CAVEAT, try_request
from skillshelf.model.errors import RefusalError
from skillshelf.web.page import CurrentPage

router = APIRouter()
_PAGE_SIZE = 100


@router.get("/catalog")
def catalog(page: CurrentPage, q: str = "", show: str = "") -> HTMLResponse:
    search = q.casefold().strip()
    lines = [
        entries
        for entries in zip(*(catalog.entries for catalog in page.view.catalogs), strict=True)
        if (not search or search in f"{entries[0].placement.name} {entries[0].placement.description}".casefold())
        and (show != "lost" or any(entry.cost < entry.full_cost or entry.lost_text for entry in entries))
        and (show != "different" or len({entry.line for entry in entries}) > 1)
    ]
    return page.render("catalog.html", lines=page.slice(lines, _PAGE_SIZE), search=q, show=show)


@router.get("/catalog.txt")
def catalog_text(page: CurrentPage) -> PlainTextResponse:
    return PlainTextResponse(page.view.catalog.text.encode("utf-8", "replace"))


@router.get("/try")
def try_page(page: CurrentPage, q: str = "") -> HTMLResponse:
    try:
        ranking, refusal = try_request(page.view, q) if q.strip() else None, ""
    except RefusalError as error:
        ranking, refusal = None, str(error)
    return page.render("try.html", request=q, ranking=ranking, refusal=refusal, caveat=CAVEAT)
