"""The list of skills, each skill's page, and their switches."""

from collections.abc import Sequence
from typing import Annotated

from fastapi import APIRouter, Form
from fastapi.responses import HTMLResponse, Response

from skillshelf.actions.changing import Consent
from skillshelf.actions.looking import contents_of, why
from skillshelf.actions.switching import keys_by_id, switch, switches_of
from skillshelf.analysis.contents.attachments import ENTRY_LIMIT
from skillshelf.analysis.export import Format, export
from skillshelf.analysis.pack_totals import pack_names
from skillshelf.analysis.search.rows import FILTERS, SORTS, Query, Row, row_for, select_rows
from skillshelf.analysis.view import View
from skillshelf.model.placement import State
from skillshelf.model.plan import Target
from skillshelf.model.wording import no_use_seen
from skillshelf.web.markdown import RENDER_LIMIT, render_markdown
from skillshelf.web.page import CurrentPage, Page, Section, Text, confirmed, download

router = APIRouter()
_PAGE_SIZE = 50


@router.get("/skills")
def skills(
    page: CurrentPage, q: str = "", show: str = "", source: str = "", sort: str = "", group: str = "", pack: str = ""
) -> HTMLResponse:
    query = Query(q, show, source, sort, bool(group), pack, "own" in page.query)
    rows = select_rows(page.view, query)
    shown = page.slice(rows, _PAGE_SIZE)
    return page.render(
        "skills.html",
        query=query,
        others=page.view.other_agents,
        rows=shown,
        common_reasons=_common_reasons(page.view, shown.items),
        every_id=" ".join(row.skill.id for row in rows),
        other_ids=" ".join(sorted(page.view.inventory.by_id.keys() - {row.skill.id for row in rows})),
        sources=sorted({p.source.label for skill in page.view.inventory.skills for p in skill.placements}),
        packs=pack_names(page.view.inventory),
        filters=[(name, option.label) for name, option in FILTERS.items()],
        no_use=no_use_seen(page.view.usage.since(page.view.agent.id)),
        sorts=[(name, option.label) for name, option in SORTS.items()],
    )


def _common_reasons(view: View, rows: Sequence[Row]) -> Sequence[str]:
    """Those that are about the agent and not the skill, to be said once."""
    if view.catalog.known and not view.catalog.names_only:
        return ()
    state = State.NAME_ONLY if view.catalog.known else State.LOADED
    return sorted({row.placement.reason for row in rows if row.in_agent and row.placement.state is state} - {""})


@router.get("/export.{form}")
def inventory(page: CurrentPage, form: Format) -> Response:
    return download(export(page.view, form), "skills", form)


@router.get("/skills/{skill_id}")
def skill_page(page: CurrentPage, skill_id: str, text: str = "") -> HTMLResponse:
    view, skill = page.view, page.skill(skill_id)
    contents = contents_of(view, skill)
    return page.render(
        "skill.html",
        **why(view, skill)._asdict(),
        contents=contents,
        rendered=None if text == "source" else render_markdown(contents.body),
        agents=[view, *view.other_agents],
        entry_limit=ENTRY_LIMIT,
        render_limit=RENDER_LIMIT,
    )


def switches_section(page: Page) -> Section:
    skill, inventory = page.shown_skill, page.view.inventory
    agents = switches_of(inventory, skill)
    found = (inventory.switches(p.agent).plugins.get(p.source.plugin) for p in skill.placements)
    plugins = [(p, inventory.switches(p.agent).plugin_extras(p)) for p in dict.fromkeys(filter(None, found))]
    row = row_for(page.view, skill)
    only_here = row.is_off and any(
        s.usual is Target.ON for s in agents if not skill.enabled or s.agent is page.view.agent
    )
    return {"row": row, "only_here": only_here, "agents": agents, "plugins": plugins}


Ids = Annotated[list[str] | None, Form()]


@router.post("/switch")
def post_switch(
    page: CurrentPage,
    to: Annotated[Target, Form()],
    skill: Ids = None,
    plugin: Ids = None,
    only: Text = "",
    here: Text = "",
    exact: Text = "",
    selection: Text = "",
    shown: Text = "",
) -> HTMLResponse:
    """Each `skill` or `plugin` holds one id or several, and `only` an agent's.

    One skill is switched at once, unless that does more than was asked. Anything more is answered with its plan.
    On means as it was before it went off, unless `exact` is set.
    """
    ids = " ".join([*(skill or ()), *(plugin or ())])
    keys, target = keys_by_id(page, ids.split()), Target.BACK_ON if to is Target.ON and not exact else to
    needs_plan = selection or plugin or len(keys) > 1
    consent = confirmed(shown) if needs_plan else Consent(shown=shown or None, cautious=True)
    outcome = switch(page, keys, target, only or None, bool(here), consent)
    return page.answer(outcome, skill=ids, to=to, only=only, here=here, exact=exact, selection=selection)
