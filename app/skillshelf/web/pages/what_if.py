"""Stages switches, a budget and descriptions, and shows on Fit what they would do."""

from collections.abc import Sequence
from typing import Annotated, Any, NamedTuple

from fastapi import APIRouter, Form
from fastapi.responses import HTMLResponse

from skillshelf.actions.changing import preview
from skillshelf.actions.staging import (
    Stageable,
    apply_staged,
    simulate_staged,
    stage_budget,
    stage_switches,
    stageable_targets,
    staged_changes,
    try_description,
    unstage,
    why_no_budget,
)
from skillshelf.actions.switching import keys_by_id
from skillshelf.analysis.search.rows import Query, Row, select_rows
from skillshelf.model.choices import Staged
from skillshelf.model.errors import RefusalError
from skillshelf.model.plan import Target
from skillshelf.plans.edits.descriptions import DESCRIPTION_LIMIT, description_line
from skillshelf.web.page import CurrentPage, Page, Section, Text, confirmed
from skillshelf.web.parts.plans import plan_details, remarks_of
from skillshelf.web.parts.windows import shared_scale, window_card

router = APIRouter()
_SKILLS_FOUND = 4
_PLUGINS_FOUND = 3
_PAGE_SIZE = 25


class Found(NamedTuple):
    row: Row
    targets: Sequence[Target]  # that can be staged for it


def staging_section(page: Page) -> Section:
    """Returns the search for a change to stage, and what the staged ones would do."""
    try:
        staged = staged_changes(page)
    except RefusalError as refusal:  # a damaged file must not take the rest of the page down
        return {"problem": str(refusal)}
    return {"problem": "", **_simulation(page, staged), **_finder(page)}


def _simulation(page: Page, staged: Staged) -> dict[str, Any]:
    """Returns the staged changes with their plan, and with the catalogs that would result."""
    view = page.view
    result, effect, lines = simulate_staged(page, staged)
    after = view.on(result.after)
    scale = shared_scale([*view.catalogs, *after.catalogs])
    details = None
    if not result.plan.is_empty:
        details = plan_details(preview(page, result.plan), page.shorten)
    cards = []
    if any(staged):
        cards = [(window_card(window.before, scale), window_card(window.after, scale)) for window in effect.windows]
    return {
        "staged": staged,
        "result": result,
        "details": details,
        "remarks": remarks_of(result.plan, page.shorten),
        "effect": effect,
        "effect_sentence": effect.sentence(done=False),
        "cards": cards,
        "lines": page.slice(lines, _PAGE_SIZE, "lines"),
        "descriptions": [(tried, description_line(tried.text)) for tried in staged.descriptions],
        "description_limit": DESCRIPTION_LIMIT,
    }


def _finder(page: Page) -> dict[str, Any]:
    """Returns what matches the URL's `find`. Its `scope` narrows a switch by the words "agent" and "project"."""
    view = page.view
    inventory = view.inventory
    switches = inventory.switches(view.agent.id)
    typed = page.query.get("find", "")
    scope = page.query.get("scope", "")
    only = view.agent.id if "agent" in scope else ""
    here = "project" in scope

    rows = select_rows(view, Query(search=typed, sort="" if typed else "cost"))
    found = [Found(row, stageable_targets(inventory, row.skill, only, here)) for row in rows[:_SKILLS_FOUND]]
    search = typed.casefold().strip()
    plugins = []
    if search:
        plugins = [plugin for plugin in switches.plugins.values() if search in plugin.name.casefold()]
    return {
        "search": typed,
        "scope": scope,
        "only": only,
        "here": here,
        "found": found,
        "matches": [row.skill.id for row in rows],
        "plugins": plugins[:_PLUGINS_FOUND],
        "no_budget": why_no_budget(view),
        "can_describe": bool(switches.describing_edits()),
    }


@router.post("/what-if/switch")
def post_switch(
    page: CurrentPage, subject: Text, to: Annotated[Target, Form()], only: Text = "", here: Text = ""
) -> HTMLResponse:
    """Stages a switch for the skills or plugins whose ids `subject` holds, in the agent `only` or in all."""
    stage_switches(page, keys_by_id(page, subject.split()), to, only, bool(here))
    return _show_staged(page)


@router.post("/what-if/budget")
def post_budget(page: CurrentPage, amount: Text = "", describe: Text = "") -> HTMLResponse:
    stage_budget(page, amount, bool(describe))
    return _show_staged(page)


@router.post("/what-if/description")
def start_description(page: CurrentPage, subject: Text) -> HTMLResponse:
    """Opens a field in which to try another description, starting from the skill's own."""
    try_description(page, page.skill(subject))
    return _show_staged(page)


@router.post("/what-if/description/{skill_id}")
def post_description(page: CurrentPage, skill_id: str, text: Text = "") -> HTMLResponse:
    try_description(page, page.skill(skill_id), text)
    return _show_staged(page)


@router.post("/what-if/remove/{what}")
def remove(page: CurrentPage, what: Stageable, subject: Text = "", only: Text = "") -> HTMLResponse:
    unstage(page, what, subject, only)
    return _show_staged(page)


@router.post("/what-if/apply")
def apply(page: CurrentPage, shown: Text) -> HTMLResponse:
    return page.answer(apply_staged(page, confirmed(shown)))


def _show_staged(page: Page) -> HTMLResponse:
    """Has the page refresh. With `then` in the query, the browser goes on to what is staged instead."""
    if "then" in page.query:
        return HTMLResponse("", headers={"HX-Redirect": page.url("/fit") + "#staging"})
    return HTMLResponse("", headers={"HX-Trigger": "refresh"})


def what_if_section(page: Page) -> Section:
    """Returns the changes that can be staged from a skill's page."""
    skill = page.shown_skill
    targets = stageable_targets(page.view.inventory, skill, only="", here=False)
    if not targets:
        return None
    return {"skill": skill, "targets": targets}
