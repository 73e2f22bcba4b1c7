from fastapi import APIRouter
from fastapi.responses import HTMLResponse

from skillshelf.analysis.rows import row_for
from skillshelf.web.page import CurrentPage

router = APIRouter()


@router.get("/skills/{skill_id}")
def skill_page(page: CurrentPage, skill_id: str) -> HTMLResponse:
    skill = page.skill(skill_id)
    return page.render("skill.html", skill=skill, row=row_for(page.view, skill))
