from fastapi import APIRouter
from fastapi.responses import HTMLResponse

from skillshelf.analysis.matching import CAVEAT, try_request
from skillshelf.model.errors import RefusalError
from skillshelf.web.layout import Tab
from skillshelf.web.page import CurrentPage

router = APIRouter()
TAB = Tab(32, "Try a request", "/try", under="/catalog")


@router.get("/try")
def try_page(page: CurrentPage, q: str = "") -> HTMLResponse:
    try:
        ranking, refusal = try_request(page.view, q) if q.strip() else None, ""
    except RefusalError as error:
        ranking, refusal = None, str(error)
    return page.render("try.html", request=q, ranking=ranking, refusal=refusal, caveat=CAVEAT)
