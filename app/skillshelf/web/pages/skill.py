"""Shows one skill: whether it fires, what it costs, where each agent finds it, and its text."""

from collections.abc import Sequence
from typing import NamedTuple

from fastapi import APIRouter
from fastapi.responses import HTMLResponse

from skillshelf.actions.looking import contents_of, why
from skillshelf.analysis.contents.attachments import ENTRY_LIMIT
from skillshelf.analysis.view import View
from skillshelf.model.catalog import Entry
from skillshelf.model.inventory import Skill
from skillshelf.model.placement import Placement, State
from skillshelf.web.markdown import RENDER_LIMIT, render_markdown
from skillshelf.web.page import CurrentPage
from skillshelf.web.parts.diagnosis import shown_diagnosis

router = APIRouter()


class InAgent(NamedTuple):
    """How one agent has the skill."""

    view: View
    state: State
    entry: Entry | None
    is_in_closing_list: bool  # of bare names, with which some catalogs end
    placements: Sequence[Placement]


@router.get("/skills/{skill_id}")
def skill_page(page: CurrentPage, skill_id: str, text: str = "") -> HTMLResponse:
    """Shows the skill, with its body rendered unless `text` is "source"."""
    view = page.view
    skill = page.skill(skill_id)
    details = why(view, skill)
    entry = details.entry
    contents = contents_of(view, skill)
    shows_source = text == "source"
    return page.render(
        "skill.html",
        skill=skill,
        row=details.row,
        diagnosis=shown_diagnosis(page, skill, details.diagnosis),
        entry=entry,
        entry_tokens=view.window.estimated_tokens(entry.cost) if entry else 0,
        entry_is_unknown=details.row.state is State.LOADED,
        contents=contents,
        body_lines=len(contents.body.splitlines()),
        agents=[_in_agent(agent_view, skill) for agent_view in (view, *view.other_agents)],
        entry_limit=ENTRY_LIMIT,
        shows_source=shows_source,
        rendered="" if shows_source else render_markdown(contents.body),
        is_rendered_in_part=len(contents.body) > RENDER_LIMIT,
        render_limit=RENDER_LIMIT,
    )


def _in_agent(view: View, skill: Skill) -> InAgent:
    entry = view.catalog.by_file.get(skill.file)
    is_bare_name = entry is not None and bool(entry.line) and entry.state is State.NAME_ONLY
    return InAgent(
        view=view,
        state=view.state(skill),
        entry=entry,
        is_in_closing_list=is_bare_name and bool(view.catalog.names_lead),
        placements=[placement for placement in skill.placements if placement.agent == view.agent.id],
    )
