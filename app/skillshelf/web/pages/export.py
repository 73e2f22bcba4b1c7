from fastapi import APIRouter
from fastapi.responses import Response

from skillshelf.analysis.export import Format, export
from skillshelf.web.download import download
from skillshelf.web.page import CurrentPage

router = APIRouter()


@router.get("/export.{form}")
def inventory(page: CurrentPage, form: Format) -> Response:
    return download(export(page.view, form), "skills", form)
