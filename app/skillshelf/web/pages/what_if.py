from collections.abc import Sequence
from typing import Annotated, NamedTuple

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
from skillshelf.model.errors import RefusalError
from skillshelf.model.plan import Target
from skillshelf.plans.edits.descriptions import DESCRIPTION_LIMIT, description_line
from skillshelf.web.page import CurrentPage, Page, Section, Text, confirmed

router = APIRouter()
_FOUND = 4
_PLUGINS_FOUND = 3
_PAGE_SIZE = 25


class _Found(NamedTuple):
    row: Row
    targets: Sequence[Target]


def staging_section(page: Page) -> Section:
    """`find` is the search, and `scope` holds the words "agent" and "project", for the switches to stage."""
    view, inventory = page.view, page.view.inventory
    typed, scope = page.query.get("find", ""), page.query.get("scope", "")
    try:
        staged = staged_changes(page)
    except RefusalError as refusal:  # a damaged file must not take the rest of the page down
        return {"problem": str(refusal)}
    result, effect, lines = simulate_staged(page, staged)
    after = view.on(result.after)
    only, here = view.agent.id if "agent" in scope else "", "project" in scope
    rows = select_rows(view, Query(typed, sort="" if typed else "cost"))
    search = typed.casefold().strip()
    plugins = [p for p in inventory.switches(view.agent.id).plugins.values() if search and search in p.name.casefold()]
    return {
        "problem": "",
        "staged": staged,
        "result": result,
        "outcome": preview(page, result.plan) if not result.plan.is_empty else None,
        "effect": effect,
        "lines": page.slice(lines, _PAGE_SIZE, "lines"),
        "scale": max(max(c.needed, c.window.budget or 1) for c in (*view.catalogs, *after.catalogs)),
        "search": typed,
        "scope": scope,
        "only": only,
        "here": here,
        "found": [_Found(row, stageable_targets(inventory, row.skill, only, here)) for row in rows[:_FOUND]],
        "matches": [row.skill.id for row in rows],
        "plugins": plugins[:_PLUGINS_FOUND],
        "no_budget": why_no_budget(view),
        "can_describe": bool(inventory.switches(view.agent.id).describing_edits()),
        "description_line": description_line,
        "description_limit": DESCRIPTION_LIMIT,
    }


@router.post("/what-if/switch")
def post_switch(
    page: CurrentPage, subject: Text, to: Annotated[Target, Form()], only: Text = "", here: Text = ""
) -> HTMLResponse:
    """`subject` holds the ids of skills or plugins, and `only` an agent's."""
    stage_switches(page, keys_by_id(page, subject.split()), to, only, bool(here))
    return _staged(page)


@router.post("/what-if/budget")
def post_budget(page: CurrentPage, amount: Text = "", describe: Text = "") -> HTMLResponse:
    stage_budget(page, amount, bool(describe))
    return _staged(page)


@router.post("/what-if/description")
def start_description(page: CurrentPage, subject: Text) -> HTMLResponse:
    try_description(page, page.skill(subject))
    return _staged(page)


@router.post("/what-if/description/{skill_id}")
def post_description(page: CurrentPage, skill_id: str, text: Text = "") -> HTMLResponse:
    try_description(page, page.skill(skill_id), text)
    return _staged(page)


@router.post("/what-if/remove/{what}")
def remove(page: CurrentPage, what: Stageable, subject: Text = "", only: Text = "") -> HTMLResponse:
    unstage(page, what, subject, only)
    return _staged(page)


@router.post("/what-if/apply")
def apply(page: CurrentPage, shown: Text) -> HTMLResponse:
    return page.answer(apply_staged(page, confirmed(shown)))


def _staged(page: Page) -> HTMLResponse:
    """With `then` in the query, the browser goes on to what is staged."""
    leads_on = {"HX-Redirect": page.url("/fit") + "#staging"} if "then" in page.query else {"HX-Trigger": "refresh"}
    return HTMLResponse("", headers=leads_on)


def what_if_section(page: Page) -> Section:
    skill = page.shown_skill
    targets = stageable_targets(page.view.inventory, skill, "", False)
    return {"skill": skill, "targets": targets} if targets else None
