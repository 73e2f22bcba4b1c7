from typing import Annotated

from fastapi import APIRouter, Form
from fastapi.responses import HTMLResponse

from skillshelf.analysis.view import View
from skillshelf.plans.switching import plan_switch
from skillshelf.skills.errors import RefusalError
from skillshelf.skills.plan import Plan
from skillshelf.switchboard import change
from skillshelf.web.page import CurrentPage

router = APIRouter()


@router.post("/switch")
def switch(
    page: CurrentPage, to: Annotated[str, Form()], skill: Annotated[list[str] | None, Form()] = None
) -> HTMLResponse:
    """Each `skill` holds one id or several."""
    ids = " ".join(skill or ()).split()

    def make_plan(view: View) -> Plan:
        known = view.inventory.by_id
        if not known.keys() >= set(ids):
            raise RefusalError("A selected skill is no longer on disk. Nothing was changed.")
        return plan_switch(view.inventory, [known[skill_id] for skill_id in ids], on=to == "on")

    return page.changed("parts/outcome.html", outcome=change(page.shelf, page.view, make_plan))
