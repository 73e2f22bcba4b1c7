"""Offers the fixes for one skill, and applies one."""

from typing import Annotated

from fastapi import APIRouter, Form
from fastapi.responses import HTMLResponse

from skillshelf.actions.fixing import apply_fix, fixes
from skillshelf.plans.fixes import Remedy
from skillshelf.web.page import CurrentPage, Text, confirmed
from skillshelf.web.parts.names import name_in_agent

router = APIRouter()
_WITHOUT_A_LINE = (Remedy.ROUTER, Remedy.PIN)  # these leave the catalog as it is


@router.get("/skills/{skill_id}/fixes")
def load_fixes(page: CurrentPage, skill_id: str) -> HTMLResponse:
    skill = page.view.inventory.by_id.get(skill_id)  # if it has gone, the page around this says so
    return page.render("fit/fixes.html", skill=skill, fixes=fixes(page, skill) if skill else ())


@router.post("/skills/{skill_id}/fix")
def post_fix(page: CurrentPage, skill_id: str, kind: Annotated[Remedy, Form()], shown: Text = "") -> HTMLResponse:
    skill = page.skill(skill_id)
    line_to_show = "" if kind in _WITHOUT_A_LINE else name_in_agent(page.view, skill)
    outcome = apply_fix(page, skill.key, kind, confirmed(shown))
    return page.answer(outcome, line_to_show, kind=kind)
