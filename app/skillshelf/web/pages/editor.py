"""Edits a skill's description, repairs its file, and links it. Each shows its plan before it writes."""

from collections.abc import Sequence
from typing import NamedTuple

from fastapi import APIRouter
from fastapi.responses import HTMLResponse

from skillshelf.actions.edits import InWindow, LinePreview, describe, editor_for, link, preview_description, repair
from skillshelf.actions.switching import keys_by_id
from skillshelf.model.errors import RefusalError
from skillshelf.plans.edits.descriptions import DESCRIPTION_LIMIT
from skillshelf.web.page import CurrentPage, Page, Section, Text, confirmed
from skillshelf.web.parts.lists import Excerpt, excerpt

router = APIRouter()
_NAMES_SHOWN = 5


class WindowPreview(NamedTuple):
    """What a typed description would do in one window."""

    effect: InWindow
    losers: Excerpt[str]
    gainers: Excerpt[str]


class AgentPreview(NamedTuple):
    line: LinePreview
    cost: str  # or, where it would have no line, the reason
    windows: Sequence[WindowPreview]


def editor_section(page: Page) -> Section:
    skill = page.shown_skill
    if not skill.has_file or skill.built_in:
        return None
    return {"skill": skill, "editor": editor_for(page, skill), "limit": DESCRIPTION_LIMIT}


@router.post("/skills/{skill_id}/preview")
def preview(page: CurrentPage, skill_id: str, text: Text = "") -> HTMLResponse:
    """Shows the line that each agent would get for a description that is being typed."""
    length = len(text.strip())
    try:
        lines = preview_description(page.view, page.skill(skill_id), text)
    except RefusalError as refusal:  # half-typed text is no error, so it gets no toast
        return page.render("editing/preview.html", length=length, agents=(), refusal=str(refusal))
    return page.render("editing/preview.html", length=length, agents=[_preview(line) for line in lines], refusal="")


def _preview(line: LinePreview) -> AgentPreview:
    if not line.entry:
        return AgentPreview(line, cost=line.reason, windows=())
    unit = line.windows[0].window.unit
    windows = [
        WindowPreview(effect, excerpt(effect.losers, _NAMES_SHOWN), excerpt(effect.gainers, _NAMES_SHOWN))
        for effect in line.windows
    ]
    return AgentPreview(line, cost=f"{line.entry.full_cost:,} {unit}", windows=windows)


@router.post("/skills/{skill_id}/describe")
def post_description(
    page: CurrentPage, skill_id: str, text: Text = "", seen: Text = "", shown: Text = ""
) -> HTMLResponse:
    """Writes a description. `seen` is the digest of the file that the editor started from."""
    outcome = describe(page, page.skill(skill_id).key, text, seen, confirmed(shown))
    return page.answer(outcome, text=text, seen=seen)


@router.post("/repair")
def post_repair(page: CurrentPage, skill: Text, shown: Text = "") -> HTMLResponse:
    """Repairs the skills whose ids `skill` holds."""
    keys = keys_by_id(page, skill.split())
    return page.answer(repair(page, keys, confirmed(shown)), skill=skill)


@router.post("/link")
def post_link(page: CurrentPage, skill: Text, shown: Text = "") -> HTMLResponse:
    """Links the skills whose ids `skill` holds into the chosen agent."""
    keys = keys_by_id(page, skill.split())
    return page.answer(link(page, keys, confirmed(shown)), skill=skill)
