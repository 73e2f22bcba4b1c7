"""Lists the skills that must reach the model, each with why it is there and what it costs."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from skillshelf.actions.fixing import smaller_steps
from skillshelf.actions.pins import pin_states, pinned
from skillshelf.actions.session import Session
from skillshelf.analysis.advice import advice_for
from skillshelf.analysis.search.rows import Row, row_for
from skillshelf.model.choices import Pin
from skillshelf.model.inventory import Skill
from skillshelf.model.placement import State
from skillshelf.model.wording import count
from skillshelf.plans.fit.planner import Planner
from skillshelf.plans.fixes import Fix

_UNFOLDED = 6  # or more, if more are prominent


class ChosenSkill(NamedTuple):
    row: Row
    reason: str  # why it is on the list
    is_added: bool  # by the user, in this draft
    is_routed: bool  # the router gives its description as a conversation starts
    tokens: int  # of its line with the description; 0 if the catalog has no such line to measure
    added_budget: int  # by how much a raise would be lower without it; 0 unless that is much
    obstacle: str  # why no room would help it
    fixes: Sequence[Fix]

    @property
    def reaches_model(self) -> bool:
        return self.row.state is State.DESCRIBED or self.is_routed

    @property
    def is_prominent(self) -> bool:
        """Returns whether it must never be folded away."""
        return self.is_added or bool(self.obstacle or self.added_budget)


class ChosenList(NamedTuple):
    total: int
    reached: int  # now, before any plan
    shown: Sequence[ChosenSkill]
    folded: Sequence[ChosenSkill]
    gone_pins: Sequence[Pin]


def chosen_list(session: Session, planner: Planner) -> ChosenList:
    skills = _chosen_skills(session, planner)
    skills.sort(key=_prominence)
    prominent = sum(skill.is_prominent for skill in skills)
    unfolded = max(prominent, _UNFOLDED)
    return ChosenList(
        total=len(skills),
        reached=sum(skill.reaches_model for skill in skills),
        shown=skills[:unfolded],
        folded=skills[unfolded:],
        gone_pins=pinned(session).gone,
    )


def _prominence(skill: ChosenSkill) -> tuple[bool, bool, bool]:
    """Returns a key that sorts the user's own first, then the other prominent ones, then those that are cut."""
    return not skill.is_added, not skill.is_prominent, skill.reaches_model


def _chosen_skills(session: Session, planner: Planner) -> list[ChosenSkill]:
    view = planner.view
    fit = planner.chosen
    added = {wish.key for wish in planner.draft.wishes if wish.is_wanted}
    routed = {pin.skill for pin in pin_states(session) if pin.reaches_model and pin.state is not State.DESCRIBED}
    expensive = planner.expensive_skills()
    # Only the blocked skills get fixes of their own, as the three ways are there for the others.
    blocked_only = replace(fit, goal=fit.goal._replace(skills=tuple(fit.blocked)))
    fixes = smaller_steps(session, blocked_only)

    skills = []
    for skill in planner.goal.skills:
        row = row_for(view, skill)
        chosen = ChosenSkill(
            row=row,
            reason=_reason(planner, skill, is_added=skill.key in added),
            is_added=skill.key in added,
            is_routed=skill in routed,
            tokens=0 if view.catalog.names_only else view.window.estimated_tokens(row.cost),
            added_budget=view.window.estimated_tokens(expensive.get(skill, 0)),
            obstacle=fit.blocked.get(skill, ""),
            fixes=[fix for fixed, fix in fixes if fixed is skill],
        )
        skills.append(chosen)
    return skills


def _reason(planner: Planner, skill: Skill, is_added: bool) -> str:
    if skill in planner.view.pinned_skills:
        return "pinned"
    if is_added:
        return "added by you"
    here = planner.draft.options.here
    times = count(advice_for(planner.view, here).agent_uses(skill), "time")
    return f"used {times} here" if here else f"used {times}"
