"""The fixes for one skill, and the clean-up. Its URL holds the step, and the answers that depart from the advice."""

from typing import Annotated

from fastapi import APIRouter, Form
from fastapi.responses import HTMLResponse

from skillshelf.actions.fit import pinnable
from skillshelf.actions.fixing import apply_clean_up, apply_fix, clean_up, fixes
from skillshelf.plans.fit.clean_up import Answers
from skillshelf.plans.fit.fixes import Remedy
from skillshelf.plans.fit.steps import step_groups
from skillshelf.plans.fit.wording import budget_sentence
from skillshelf.web.page import CurrentPage, Page, Text, confirmed

router = APIRouter()
_STEPS = ("Packs", "Spare copies", "Skills to keep described", "Apply")
_FOUND = 6


@router.get("/skills/{skill_id}/fixes")
def load_fixes(page: CurrentPage, skill_id: str) -> HTMLResponse:
    skill = page.view.inventory.by_id.get(skill_id)  # if it has gone, the page around this says so
    return page.render("fit/fixes.html", skill=skill, fixes=fixes(page, skill) if skill else ())


@router.post("/skills/{skill_id}/fix")
def post_fix(page: CurrentPage, skill_id: str, kind: Annotated[Remedy, Form()], shown: Text = "") -> HTMLResponse:
    skill = page.skill(skill_id)
    name = (skill.placement(page.view.agent.id) or skill).name
    return page.answer(apply_fix(page, skill.key, kind, confirmed(shown)), name, kind=kind)


def _answers(page: Page) -> Answers:
    packs, copies, skills = (frozenset(page.query.get(name, "").split()) for name in ("packs", "copies", "skills"))
    return Answers(packs, copies, skills, page.query["way"] == "budget" if "way" in page.query else None)


@router.get("/fit/clean-up")
def show(page: CurrentPage, step: int = 1, q: str = "") -> HTMLResponse:
    if not page.view.catalog.known:
        return page.render("fit/unknown.html")
    work, step = clean_up(page, _answers(page)), min(max(step, 1), len(_STEPS))
    found = [s for s in pinnable(page, q) if s not in work.offered and work.stays(s)] if step == 3 and q.strip() else []
    return page.render(
        "fit/clean_up.html",
        work=work,
        step=step,
        steps=_STEPS,
        search=q,
        applied=step == len(_STEPS) and any(change.title == work.plan().title for change in page.history.changes[-1:]),
        found=found[:_FOUND],
        effect=work.effect(min(step, 3)),
        step_groups=step_groups,
        budget_sentence=budget_sentence,
    )


@router.post("/fit/clean-up")
def apply(page: CurrentPage, shown: Annotated[str, Form()]) -> HTMLResponse:
    return page.answer(apply_clean_up(page, _answers(page), confirmed(shown)))
