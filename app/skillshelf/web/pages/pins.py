"""Pinning, from the Fit page and from a skill's page."""

from collections.abc import Mapping
from typing import Any

from fastapi import APIRouter
from fastapi.responses import Response

from skillshelf.index.pins import Pins
from skillshelf.plans.fit.goal import pin_of
from skillshelf.skills.errors import RefusalError
from skillshelf.web.layout import Section
from skillshelf.web.page import CurrentPage, Page, Text
from skillshelf.web.pinning import pinned

router = APIRouter()


@router.post("/pins")
def update(page: CurrentPage, add: Text = "", remove: Text = "") -> Response:
    """`add` holds ids of skills, and `remove` ids of pins."""
    pins = [pin_of(page.skill(skill_id)) for skill_id in dict.fromkeys(add.split())]
    if unloaded := next((pin for pin in pins if not pin.places), None):
        raise RefusalError(f"No agent loads {unloaded.name}, so it cannot be pinned.")
    Pins(page.shelf.folder).update(pins, remove.split())
    page.shelf.show_anew()
    return Response(status_code=204, headers={"HX-Trigger": "refresh"})


def _of_skill(page: Page) -> Mapping[str, Any] | None:
    skill = page.shown_skill
    if not pin_of(skill).places:
        return None
    return {"skill": skill, "pin": pinned(page.shelf, page.view).skills.get(skill)}


SECTIONS = [Section("skill", 6, "fit/of_skill.html", _of_skill)]
