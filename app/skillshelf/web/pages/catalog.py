from fastapi import APIRouter
from fastapi.responses import HTMLResponse, PlainTextResponse

from skillshelf.web.layout import Tab
from skillshelf.web.page import CurrentPage

router = APIRouter()
TAB = Tab(30, "Catalog", "/catalog")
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
