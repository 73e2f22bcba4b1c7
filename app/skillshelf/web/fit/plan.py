"""Prepares all that Apply would do, in counts before names."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from skillshelf.actions.changing import other_effects, preview
from skillshelf.actions.fit import whole_plan
from skillshelf.analysis.advice import Coverage, advice_for
from skillshelf.model.errors import RefusalError
from skillshelf.model.plan import Plan
from skillshelf.model.wording import joined
from skillshelf.plans.fit.planner import Planner
from skillshelf.plans.fit.result import Fit
from skillshelf.plans.fit.steps import FitStep, StepGroup, step_groups
from skillshelf.plans.fit.wording import headroom_sentence
from skillshelf.web.page import Page
from skillshelf.web.parts.lists import Excerpt, excerpt
from skillshelf.web.parts.plans import PlanDetails, plan_details
from skillshelf.web.parts.routing import turns_hooks_on

_STEPS_SHOWN = 60  # in each group


class ShownGroup(NamedTuple):
    id: str
    group: StepGroup
    steps: Excerpt[FitStep]
    keepable: Mapping[str, str]  # the ids of its packs that the user can keep, by name


class ShownPlan(NamedTuple):
    """With an obstacle, it holds nothing else."""

    obstacle: str = ""
    fingerprint: str = ""
    summary: str = ""  # what the way itself does
    details: PlanDetails | None = None
    groups: Sequence[ShownGroup] = ()
    new_pins: int = 0
    removed_pins: int = 0
    missed: int = 0  # the chosen skills that would still not reach the model
    headroom: str = ""
    coverage: Coverage | None = None  # only if the plan takes skills for unused


def shown_plan(page: Page, planner: Planner) -> ShownPlan | None:
    """Returns None if there is nothing to apply, and nothing to say of it."""
    fit = planner.chosen
    if fit.obstacle:
        return ShownPlan(obstacle=fit.obstacle)
    try:
        outcome = preview(page, whole_plan(page, planner))
    except RefusalError as refusal:
        return ShownPlan(obstacle=str(refusal))
    plan = outcome.plan
    if plan.is_empty and not plan.skipped:
        return None

    advice = advice_for(planner.view, planner.draft.options.here)
    pack_ids = {pack.name: pack.id for pack in advice.packs}
    steps = [step for step in fit.steps if step.requests]  # the summary tells those that are no switch
    new_pins = sum(skill not in planner.view.pinned_skills for skill in planner.goal.skills)
    return ShownPlan(
        fingerprint=plan.fingerprint,
        summary=_summary(fit),
        details=plan_details(outcome, page.shorten, other_effects(page.view, plan)),
        groups=[_shown_group(group, pack_ids) for group in step_groups(steps)],
        new_pins=new_pins,
        removed_pins=_changes_to_pins(plan) - new_pins,
        missed=len(planner.goal.skills) - fit.reached_count,
        headroom=headroom_sentence(fit),
        coverage=advice.coverage if fit.trimming_steps else None,
    )


def _summary(fit: Fit) -> str:
    if turns_hooks_on(fit.plan):
        return "It turns the router on."
    parts = []
    if fit.budget and fit.budget.describe:
        parts.append("switches descriptions on")
    if fit.budget and fit.budget.amount:
        parts.append("raises the budget")
    if fit.trimming_steps:
        parts.append("trims the catalog")
    return f"It {joined(parts)}." if parts else ""


def _changes_to_pins(plan: Plan) -> int:
    """Returns how many pins the plan adds or removes. Its other records tidy the draft, and have no summary."""
    return sum(1 for record in plan.records if record.summary)


def _shown_group(group: StepGroup, pack_ids: Mapping[str, str]) -> ShownGroup:
    return ShownGroup(
        id=group.steps[0].id,
        group=group,
        steps=excerpt(group.steps, _STEPS_SHOWN),
        keepable={name: pack_ids[name] for name in group.packs if name in pack_ids},
    )
