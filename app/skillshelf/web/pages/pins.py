"""Pinning, from the Fit page and from a skill's page."""

from collections.abc import Mapping
from typing import Any

from fastapi import APIRouter
from fastapi.responses import Response

from skillshelf.actions.fit import pinned, set_pins
from skillshelf.plans.fit.goal import pin_of
from skillshelf.web.layout import Section
from skillshelf.web.page import CurrentPage, Page, Text

router = APIRouter()


@router.post("/pins")
def update(page: CurrentPage, add: Text = "", remove: Text = "") -> Response:
    """`add` holds ids of skills, and `remove` ids of pins."""
    set_pins(page, map(page.skill, dict.fromkeys(add.split())), remove.split())
    return Response(status_code=204, headers={"HX-Trigger": "refresh"})


def _of_skill(page: Page) -> Mapping[str, Any] | None:
    skill = page.shown_skill
    if not pin_of(skill).keys:
        return None
    return {"skill": skill, "pin": pinned(page).skills.get(skill)}


SECTIONS = [Section("skill", 6, "fit/of_skill.html", _of_skill)]
