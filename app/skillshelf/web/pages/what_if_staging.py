"""Stages, unstages and applies. Only Apply touches the user's files."""

import re
from collections.abc import Callable
from typing import Annotated, Literal

from fastapi import APIRouter, Form
from fastapi.responses import HTMLResponse

from skillshelf.index.staging import Staging
from skillshelf.plans.descriptions import DESCRIPTION_LIMIT, written_description
from skillshelf.plans.what_if import plan_staged, subjects
from skillshelf.plans.wishes import Wish
from skillshelf.skills.errors import RefusalError
from skillshelf.skills.plan import Target
from skillshelf.skills.staged import Staged, StagedBudget, StagedSwitch, TriedDescription
from skillshelf.switchboard import change
from skillshelf.web.page import CurrentPage, Page, Text

router = APIRouter(prefix="/what-if")


@router.post("/switch")
def stage_switch(
    page: CurrentPage, subject: Text, to: Annotated[Target, Form()], only: Text = "", here: Text = ""
) -> HTMLResponse:
    """`subject` holds the ids of skills or plugins, and `only` an agent's."""
    known, ids = subjects(page.view.inventory), dict.fromkeys(subject.split())
    if not known.keys() >= ids.keys() or only not in ("", *page.view.inventory.agents):
        raise RefusalError("That skill or agent is no longer on disk.")
    switches = [StagedSwitch(key, Wish(known[key], to).name, to, only, bool(here)) for key in ids]
    return _update(page, lambda staged: staged.with_switches(switches))


@router.post("/budget")
def stage_budget(page: CurrentPage, amount: Text = "", describe: Text = "") -> HTMLResponse:
    view, digits = page.view, re.sub(r"[\s_]|,(?=\d{3})", "", amount)
    if not re.fullmatch(r"[1-9][0-9]{0,11}", digits) and (digits or not describe):
        raise RefusalError("Give the budget as a whole number above 0, such as 12,000.")
    window = view.window
    budget = StagedBudget(view.agent.id, window.model, window.tokens, int(digits) if digits else None, bool(describe))
    plan_staged(view.inventory, Staged(budget=budget))  # refuses one that the agent would not take
    return _update(page, lambda staged: staged._replace(budget=budget))


@router.post("/description")
def start_description(page: CurrentPage, subject: Text) -> HTMLResponse:
    """Starts from the skill's own description, unless one is being tried already."""
    skill = page.skill(subject)
    own = TriedDescription(skill.id, skill.name, written_description(page.view.inventory.disk, skill))
    return _update(page, lambda s: s.with_description(next((d for d in s.descriptions if d.id == own.id), own)))


@router.post("/description/{skill_id}")
def try_description(page: CurrentPage, skill_id: str, text: Text = "") -> HTMLResponse:
    if len(text) > DESCRIPTION_LIMIT:
        raise RefusalError(f"A description to try may have at most {DESCRIPTION_LIMIT:,} characters.")
    tried = TriedDescription(skill_id, page.skill(skill_id).name, text.replace("\r\n", "\n"))
    return _update(page, lambda staged: staged.with_description(tried))


@router.post("/remove/{what}")
def remove(
    page: CurrentPage, what: Literal["switch", "budget", "description", "all"], subject: Text = "", only: Text = ""
) -> HTMLResponse:
    edits: dict[str, Callable[[Staged], Staged]] = {
        "switch": lambda staged: staged.without_switch(subject, only),
        "budget": lambda staged: staged._replace(budget=None),
        "description": lambda staged: staged.without_description(subject),
        "all": lambda _: Staged(),
    }
    return _update(page, edits[what])


@router.post("/apply")
def apply(page: CurrentPage, shown: Text) -> HTMLResponse:
    staging = _staging(page)
    try:
        outcome = change(page.shelf, page.view, lambda view: plan_staged(view.inventory, staging.read()), shown)
        staging.update(lambda staged: Staged(descriptions=staged.descriptions))  # still to be copied out
    finally:
        page.shelf.show_anew()  # after a refusal too, so that the plan is worked out again
    return page.changed("parts/outcome.html", outcome=outcome)


def _staging(page: Page) -> Staging:
    return Staging(page.shelf.folder, page.view.inventory.workspace.project)


def _update(page: Page, edit: Callable[[Staged], Staged]) -> HTMLResponse:
    """With `then` in the query, the browser goes on to the what-if page."""
    _staging(page).update(edit)
    page.shelf.show_anew()
    leads_on = {"HX-Redirect": page.url("/what-if")} if "then" in page.query else {"HX-Trigger": "refresh"}
    return HTMLResponse("", headers=leads_on)
