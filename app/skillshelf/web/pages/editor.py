"""The editor on a skill's page, and the buttons that repair and link. Each shows its plan before it writes."""

from fastapi import APIRouter
from fastapi.responses import HTMLResponse

from skillshelf.actions.edits import describe, editor_for, link, preview_description, repair
from skillshelf.actions.switching import keys_by_id
from skillshelf.model.errors import RefusalError
from skillshelf.plans.edits.descriptions import DESCRIPTION_LIMIT
from skillshelf.web.page import CurrentPage, Page, Section, Text, confirmed

router = APIRouter()


def editor_section(page: Page) -> Section:
    skill = page.shown_skill
    if not skill.has_file or skill.built_in:
        return None
    return {"skill": skill, "editor": editor_for(page, skill), "limit": DESCRIPTION_LIMIT}


@router.post("/skills/{skill_id}/preview")
def preview(page: CurrentPage, skill_id: str, text: Text = "") -> HTMLResponse:
    try:
        lines, refusal = preview_description(page.view, page.skill(skill_id), text), ""
    except RefusalError as cause:  # half-typed text is no error, so it gets no toast
        lines, refusal = (), str(cause)
    return page.render("editing/preview.html", lines=lines, refusal=refusal, length=len(text.strip()))


@router.post("/skills/{skill_id}/describe")
def post_description(
    page: CurrentPage, skill_id: str, text: Text = "", seen: Text = "", shown: Text = ""
) -> HTMLResponse:
    return page.answer(describe(page, page.skill(skill_id).key, text, seen, confirmed(shown)), text=text, seen=seen)


@router.post("/repair")
def post_repair(page: CurrentPage, skill: Text, shown: Text = "") -> HTMLResponse:
    """`skill` holds one id or several."""
    return page.answer(repair(page, keys_by_id(page, skill.split()), confirmed(shown)), skill=skill)


@router.post("/link")
def post_link(page: CurrentPage, skill: Text, shown: Text = "") -> HTMLResponse:
    return page.answer(link(page, keys_by_id(page, skill.split()), confirmed(shown)), skill=skill)
