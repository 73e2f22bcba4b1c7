"""Pins and unpins skills."""

from fastapi import APIRouter
from fastapi.responses import HTMLResponse

from skillshelf.actions.pins import pin, pin_states, pinned, unpin
from skillshelf.model.keys import EVERYWHERE
from skillshelf.model.placement import is_switchable
from skillshelf.web.page import CurrentPage, Page, Section, Text

router = APIRouter()


@router.post("/pins")
def post_pins(page: CurrentPage, add: Text = "", remove: Text = "", here: Text = "") -> HTMLResponse:
    """Pins the skills whose ids `add` holds, or removes the pins whose ids `remove` holds."""
    if remove:
        return page.answer(unpin(page, remove.split()))
    skills = [page.skill(skill_id) for skill_id in add.split()]
    return page.answer(pin(page, skills, here=bool(here)))


def pin_section(page: Page) -> Section:
    skill = page.shown_skill
    if not any(is_switchable(placement) for placement in skill.placements):
        return None
    its_pin = pinned(page).skills.get(skill)
    unreached = [state.skill for state in pin_states(page) if not state.reaches_model]
    return {
        "skill": skill,
        "pin": its_pin,
        "is_for_one_project": its_pin is not None and its_pin.scope != EVERYWHERE,
        "lacks_description": skill in unreached,
    }
