from collections.abc import Mapping, Sequence
from typing import Annotated, Any, NamedTuple

from fastapi import APIRouter, Form
from fastapi.responses import HTMLResponse

from skillshelf.actions.changing import preview
from skillshelf.actions.staging import (
    Stageable,
    apply_staged,
    stage_budget,
    stage_switches,
    staged_changes,
    try_description,
    unstage,
)
from skillshelf.actions.switching import keys_by_id
from skillshelf.analysis.rows import Query, Row, select_rows
from skillshelf.analysis.view import View
from skillshelf.model.errors import RefusalError
from skillshelf.model.inventory import Inventory, Skill
from skillshelf.model.plan import Target
from skillshelf.plans.descriptions import DESCRIPTION_LIMIT, description_line
from skillshelf.plans.effect import effect
from skillshelf.plans.switching.requests import supported_targets
from skillshelf.plans.what_if import WhatIf, changed_lines, simulate
from skillshelf.web.layout import Section, Tab
from skillshelf.web.page import CurrentPage, Page, Text, confirmed

router = APIRouter()
TAB = Tab(46, "What-if", "/what-if", under="/fit")
_FOUND = 6
_PLUGINS_FOUND = 3
_PAGE_SIZE = 25


class _Found(NamedTuple):
    row: Row
    targets: Sequence[Target]


@router.get("/what-if")
def what_if(page: CurrentPage, q: str = "", scope: str = "") -> HTMLResponse:
    """`scope` holds the words "agent" and "project", for the switches to stage."""
    view, inventory = page.view, page.view.inventory
    staged = staged_changes(page)
    result = inventory.cached(WhatIf, lambda: simulate(inventory, staged), staged)
    after = view.on(result.after)
    only, here = view.agent.id if "agent" in scope else "", "project" in scope
    rows = select_rows(view, Query(q, sort="" if q else "cost"))
    search = q.casefold().strip()
    return page.render(
        "what_if/page.html",
        staged=staged,
        result=result,
        outcome=preview(view, result.plan) if not result.plan.is_empty else None,
        effect=effect(view, after),
        lines=page.slice(changed_lines(view, after), _PAGE_SIZE),
        scale=max(max(c.needed, c.window.budget or 1) for c in (*view.catalogs, *after.catalogs)),
        search=q,
        scope=scope,
        only=only,
        here=here,
        found=[_Found(row, _targets(inventory, row.skill, only, here)) for row in rows[:_FOUND]],
        matches=[row.skill.id for row in rows],
        plugins=[
            p for p in inventory.switches(view.agent.id).plugins.values() if search and search in p.name.casefold()
        ][:_PLUGINS_FOUND],
        no_budget=_why_no_budget(view),
        can_describe=bool(inventory.switches(view.agent.id).describing_edits()),
        description_line=description_line,
        description_limit=DESCRIPTION_LIMIT,
    )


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
    """With `then` in the query, the browser goes on to the what-if page."""
    leads_on = {"HX-Redirect": page.url("/what-if")} if "then" in page.query else {"HX-Trigger": "refresh"}
    return HTMLResponse("", headers=leads_on)


def _targets(inventory: Inventory, skill: Skill, only: str, here: bool) -> Sequence[Target]:
    agents = [only] if only else [placement.agent for placement in skill.placements]
    found = {target for agent in agents for target in supported_targets(inventory, skill, agent, here)}
    return [target for target in Target if target in found]


def _why_no_budget(view: View) -> str:
    if view.window.budget is None:
        return f"{view.agent.title} has no budget."
    try:
        view.inventory.switches(view.agent.id).budget_edits(view.window, 1)
    except RefusalError as refusal:
        return str(refusal)
    return ""


def _on_skill_page(page: Page) -> Mapping[str, Any] | None:
    skill = page.shown_skill
    targets = _targets(page.view.inventory, skill, "", False)
    return {"skill": skill, "targets": targets} if targets else None


SECTIONS = [Section("skill", 6, "what_if/skill.html", _on_skill_page)]
