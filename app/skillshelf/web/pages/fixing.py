"""Offers the fixes for one skill, and leads through the clean-up.

The clean-up's URL holds the step, and the answers that depart from the advice.
"""

from typing import Annotated, Any

from fastapi import APIRouter, Form
from fastapi.responses import HTMLResponse

from skillshelf.actions.fit import pinnable
from skillshelf.actions.fixing import apply_clean_up, apply_fix, clean_up, fixes
from skillshelf.model.inventory import Skill
from skillshelf.plans.fit.clean_up import Answers, CleanUp
from skillshelf.plans.fit.fixes import Remedy
from skillshelf.plans.fit.steps import step_groups
from skillshelf.plans.fit.wording import budget_sentence
from skillshelf.web.page import CurrentPage, Page, Text, confirmed
from skillshelf.web.parts.names import name_in_agent
from skillshelf.web.parts.plans import effect_rows, remarks_of, writes_of

router = APIRouter()
Context = dict[str, Any]
_STEP_NAMES = ("Packs", "Spare copies", "Skills to keep described", "Apply")
_PACKS_STEP, _COPIES_STEP, _SKILLS_STEP, _APPLY_STEP = 1, 2, 3, 4
_MATCHES_SHOWN = 6


@router.get("/skills/{skill_id}/fixes")
def load_fixes(page: CurrentPage, skill_id: str) -> HTMLResponse:
    skill = page.view.inventory.by_id.get(skill_id)  # if it has gone, the page around this says so
    return page.render("fit/fixes.html", skill=skill, fixes=fixes(page, skill) if skill else ())


@router.post("/skills/{skill_id}/fix")
def post_fix(page: CurrentPage, skill_id: str, kind: Annotated[Remedy, Form()], shown: Text = "") -> HTMLResponse:
    skill = page.skill(skill_id)
    name = name_in_agent(page.view, skill)
    outcome = apply_fix(page, skill.key, kind, confirmed(shown))
    return page.answer(outcome, name, kind=kind)


def _answers(page: Page) -> Answers:
    way = page.query.get("way")
    return Answers(
        packs=page.ids("packs"),
        copies=page.ids("copies"),
        skills=page.ids("skills"),
        raise_budget=way == "budget" if way else None,
    )


@router.get("/fit/clean-up")
def show(page: CurrentPage, step: int = _PACKS_STEP, q: str = "") -> HTMLResponse:
    """Shows one step. Planning takes time, so only what that step needs is worked out."""
    if not page.view.catalog.known:
        return page.render("fit/unknown.html")
    work = clean_up(page, _answers(page))
    step = min(max(step, _PACKS_STEP), _APPLY_STEP)
    if step == _PACKS_STEP:
        context = _packs_step(work)
    elif step == _COPIES_STEP:
        context = _copies_step(page, work)
    elif step == _SKILLS_STEP:
        context = _skills_step(page, work, q)
    else:
        context = _apply_step(page, work)

    decisions_made = min(step, _SKILLS_STEP)
    has_goal = step >= _SKILLS_STEP and work.kept
    return page.render(
        "fit/clean_up.html",
        step=step,
        steps=_STEP_NAMES,
        answers=work.answers,
        effects=effect_rows([work.effect(decisions_made)]),
        goal=_goal(page, work) if has_goal else None,
        **context,
    )


def _packs_step(work: CleanUp) -> Context:
    return {
        "coverage": work.coverage,
        "packs": work.packs,
        "packs_off": work.packs_off,
        "advised_off": [pack for pack in work.packs if work.is_advised_off(pack)],
        "with_pin": [pack for pack in work.packs if work.has_pin(pack)],
    }


def _copies_step(page: Page, work: CleanUp) -> Context:
    return {
        "copies": [(copy, page.view.usage.of(copy.skill).least_uses) for copy in work.copies],
        "copies_off": work.copies_off,
    }


def _skills_step(page: Page, work: CleanUp, typed: str) -> Context:
    skills = [*_search(page, work, typed), *work.offered]
    return {
        "search": typed,
        "has_advice": bool(work.offered),
        "skills": [(skill, page.view.usage.of(skill).uses) for skill in skills],
        "kept": work.kept,
    }


def _search(page: Page, work: CleanUp, typed: str) -> list[Skill]:
    """Returns the first matching skills that are not offered already, and that the earlier steps leave on."""
    if not typed.strip():
        return []
    matches = [skill for skill in pinnable(page, typed) if skill not in work.offered and work.stays(skill)]
    return matches[:_MATCHES_SHOWN]


def _apply_step(page: Page, work: CleanUp) -> Context:
    plan = work.plan()
    changes = page.history.changes
    return {
        "plan": plan,
        "applied": bool(changes) and changes[-1].title == plan.title,
        "packs": work.packs,
        "packs_off": work.packs_off,
        "copies_off": work.copies_off,
        "kept": work.kept,
        "fit": work.fit,
        "groups": step_groups(work.fit.steps),
        "remarks": remarks_of(plan, page.shorten),
        "writes": writes_of(plan, page.shorten),
    }


def _goal(page: Page, work: CleanUp) -> Context:
    """Returns how the skills to keep would fare, and the two ways to make room if both can be offered."""
    within, raised = work.ways
    context: Context = {"fit": work.fit, "kept": len(work.kept), "can_raise": False}
    if raised and not raised.obstacle:
        context |= {
            "can_raise": True,
            "raises": work.fit is raised,
            "room_is_possible": not within.obstacle,
            "room_summary": "; ".join(group.summary for group in step_groups(within.steps)),
            "budget_sentence": budget_sentence(page.view, raised),
        }
    return context


@router.post("/fit/clean-up")
def apply(page: CurrentPage, shown: Text) -> HTMLResponse:
    return page.answer(apply_clean_up(page, _answers(page), confirmed(shown)))
