from fastapi import APIRouter
from fastapi.responses import HTMLResponse

from skillshelf.analysis.duplicates import find_clusters
from skillshelf.web.layout import Tab
from skillshelf.web.page import CurrentPage

router = APIRouter()
TAB = Tab(40, "Duplicates", "/duplicates")
_PAGE_SIZE = 25


@router.get("/duplicates")
def duplicates(page: CurrentPage) -> HTMLResponse:
    clusters = find_clusters(page.view)
    waste = sum(cluster.waste for cluster in clusters)
    return page.render("duplicates.html", clusters=page.slice(clusters, _PAGE_SIZE), waste=waste)
