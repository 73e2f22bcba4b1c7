from fastapi import APIRouter
from fastapi.responses import HTMLResponse

from skillshelf.analysis import budget
from skillshelf.web.layout import Tab
from skillshelf.web.page import CurrentPage

router = APIRouter()
TAB = Tab(10, "Overview", "/")
_BIGGEST = 8


@router.get("/")
def overview(page: CurrentPage) -> HTMLResponse:
    view = page.view
    return page.render(
        "overview.html",
        verdict=budget.verdict(view),
        windows=[(catalog, budget.split(catalog)) for catalog in view.catalogs],
        typical=[view.catalog_at(window) for window in view.loadout.typical_windows()],
        sources=budget.by_source(view.catalog)[:_BIGGEST],
        biggest=budget.by_skill(view.catalog)[:_BIGGEST],
        totals=budget.totals(view),
    )
