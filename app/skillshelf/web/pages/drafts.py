"""Records each choice in this project's draft, from Fit or from a skill's page."""

from typing import Annotated

from fastapi import APIRouter, Form
from fastapi.responses import HTMLResponse

from skillshelf.actions import drafts
from skillshelf.actions.edits import editor_for
from skillshelf.analysis.advice import advice_for
from skillshelf.model.draft import Fate, Way
from skillshelf.model.errors import RefusalError
from skillshelf.model.plan import Target
from skillshelf.web.fit.search import other_choices
from skillshelf.web.page import CurrentPage, Page, Section, Text

router = APIRouter(prefix="/draft")


@router.post("/want")
def post_want(page: CurrentPage, skill: Text) -> HTMLResponse:
    drafts.want(page, [page.skill(skill)])
    return _show_draft(page)


@router.post("/do-without")
def post_do_without(page: CurrentPage, skill: Text) -> HTMLResponse:
    drafts.want(page, [page.skill(skill)], is_wanted=False)
    return _show_draft(page)


@router.post("/switch")
def post_switch(page: CurrentPage, skill: Text, to: Annotated[Target, Form()], only_here: Text = "") -> HTMLResponse:
    drafts.draft_switches(page, [page.skill(skill)], to, only_here=bool(only_here))
    return _show_draft(page)


@router.post("/spare-copies")
def post_spare_copies(page: CurrentPage) -> HTMLResponse:
    advice = advice_for(page.view, drafts.stored_draft(page).options.here)
    drafts.draft_switches(page, [copy.skill for copy in advice.spare_copies], Target.OFF)
    return _show_draft(page)


@router.post("/packs")
def post_packs(page: CurrentPage, packs: Text, fate: Annotated[Fate | None, Form()] = None) -> HTMLResponse:
    """Records the fate of the packs whose ids `packs` holds. With no fate, they are left to the trim again."""
    drafts.choose_for_packs(page, packs.split(), fate)
    return _show_draft(page)


@router.post("/shorten")
def post_shorten(page: CurrentPage, skill: Text) -> HTMLResponse:
    """Leads to a field on Fit for another description, which starts from the skill's own."""
    subject = page.skill(skill)
    editor = editor_for(page, subject)
    if editor.refusal:
        raise RefusalError(editor.refusal)
    is_in_draft = any(description.key == subject.key for description in drafts.stored_draft(page).descriptions)
    if not is_in_draft:
        drafts.draft_description(page, subject, editor.text)
    return _go_to(page.url("/fit", open=subject.id) + f"#text-{subject.id}")


@router.post("/description/{skill_id}")
def post_description(page: CurrentPage, skill_id: str, text: Text = "") -> HTMLResponse:
    drafts.draft_description(page, page.skill(skill_id), text)
    return _show_draft(page)


@router.post("/way")
def post_way(page: CurrentPage, way: Annotated[Way | None, Form()] = None) -> HTMLResponse:
    drafts.choose_way(page, way)
    return _show_draft(page)


@router.post("/scope")
def post_scope(page: CurrentPage, here: Text = "") -> HTMLResponse:
    drafts.choose_scope(page, bool(here))
    return _show_draft(page)


@router.post("/budget")
def post_budget(page: CurrentPage, amount: Text = "") -> HTMLResponse:
    drafts.choose_budget(page, amount)
    return _show_draft(page)


@router.post("/take-out")
def post_take_out(page: CurrentPage, choice: Text) -> HTMLResponse:
    drafts.take_out(page, choice)
    return _show_draft(page)


@router.post("/discard")
def post_discard(page: CurrentPage) -> HTMLResponse:
    drafts.discard(page)
    return _show_draft(page)


def _show_draft(page: Page) -> HTMLResponse:
    """Has Fit refresh. A request from another page has `elsewhere` in its query, and leads to Fit."""
    if "elsewhere" in page.query:
        return _go_to(page.url("/fit"))
    return HTMLResponse("", headers={"HX-Trigger": "refresh"})


def _go_to(url: str) -> HTMLResponse:
    return HTMLResponse("", headers={"HX-Redirect": url})


def skill_section(page: Page) -> Section:
    """Returns the choices that a skill's page can add to the draft."""
    if not page.view.catalog.known:
        return None
    skill = page.shown_skill
    choices = other_choices(page.view, skill, here=False)
    return {"skill": skill, "choices": choices} if choices else None
