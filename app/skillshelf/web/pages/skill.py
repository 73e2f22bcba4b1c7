from fastapi import APIRouter
from fastapi.responses import HTMLResponse

from skillshelf.analysis.attachments import ENTRY_LIMIT
from skillshelf.analysis.contents import read_contents
from skillshelf.analysis.diagnosis import diagnose
from skillshelf.analysis.rows import row_for
from skillshelf.web.markdown import RENDER_LIMIT, render_markdown
from skillshelf.web.page import CurrentPage

router = APIRouter()


@router.get("/skills/{skill_id}")
def skill_page(page: CurrentPage, skill_id: str, text: str = "") -> HTMLResponse:
    view, skill = page.view, page.skill(skill_id)
    contents = read_contents(view.inventory, skill)
    return page.render(
        "skill.html",
        skill=skill,
        row=row_for(view, skill),
        entry=view.catalog.by_file.get(skill.file),
        diagnosis=diagnose(view, skill),
        contents=contents,
        rendered=None if text == "source" else render_markdown(contents.body),
        agents=[view, *view.other_agents],
        entry_limit=ENTRY_LIMIT,
        render_limit=RENDER_LIMIT,
    )
