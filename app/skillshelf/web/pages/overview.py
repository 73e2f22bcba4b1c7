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
    context = {
        "verdict": budget.verdict(view),
        "totals": budget.totals(view),
        "others": [(other.agent, budget.verdict(other)) for other in view.other_agents],
    }
    if not view.catalog.known:
        return page.render("overview_inventory.html", **context, sources=budget.loaded_by_source(view))
    return page.render(
        "overview.html",
        **context,
        scale=max(max(catalog.needed, catalog.window.budget or 1) for catalog in view.catalogs),
        typical=[view.catalog_at(window) for window in view.loadout.typical_windows()],
        sources=budget.by_source(view.catalog)[:_BIGGEST],
        biggest=budget.by_skill(view.catalog)[:_BIGGEST],
    )
