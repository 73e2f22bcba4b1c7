"""Pins, and the plan that gets them described."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from skillshelf.actions.changing import AT_ONCE, Consent, Outcome, change
from skillshelf.actions.looking import search_skills
from skillshelf.actions.pins import Pinned, pinned
from skillshelf.actions.session import Session
from skillshelf.analysis.pins import pin_of
from skillshelf.analysis.view import View
from skillshelf.model.errors import RefusalError
from skillshelf.model.inventory import Skill
from skillshelf.model.keys import SkillKey
from skillshelf.model.placement import State
from skillshelf.model.plan import Plan, Skipped
from skillshelf.plans.fit.goal import Goal, goal_for, in_use, read_by_agent, states
from skillshelf.plans.fit.planner import Fit, both_ways, without
from skillshelf.plans.fit.suggestions import Suggestion, suggestions
from skillshelf.store.choices import Pins

_NOTHING: frozenset[str] = frozenset()


class FitRequest(NamedTuple):
    keep: Sequence[SkillKey] = ()  # in place of the pins
    tried: SkillKey | None = None  # beside the pins, and pinned when the plan is applied
    spared: frozenset[str] = _NOTHING  # what the planner must leave alone
    unticked: frozenset[str] = _NOTHING  # steps to leave out
    raise_budget: bool = False


class Ways(NamedTuple):
    pins: Pinned
    tried: Skill | None
    whole: Fit
    chosen: Fit  # without the unticked steps
    raised: Fit | None  # where a higher budget is another way out


def set_pins(session: Session, skills: Iterable[Skill]) -> None:
    Pins(session.shelf.folder).add([pin_of(skill) for skill in skills])
    session.shelf.show_anew()


def plan_fit(session: Session, request: FitRequest) -> Ways:
    view, pins, by_key = session.view, pinned(session), session.view.inventory.by_key
    tried = by_key.get(request.tried) if request.tried else None
    tried = tried if tried and tried not in pins.skills and read_by_agent(view, [tried]) else None
    if request.keep:
        goal = Goal(tuple(dict.fromkeys(by_key[key] for key in request.keep if key in by_key)), pinned=True)
    else:
        goal = goal_for(view, [*pins.skills, *filter(None, [tried])])
    whole, raised = both_ways(view, goal, request.spared)
    if request.raise_budget:
        return Ways(pins, tried, raised or whole, raised or whole, None)
    chosen = view.cached((Ways, goal, request.spared, request.unticked), lambda: without(view, whole, request.unticked))
    return Ways(pins, tried, whole, chosen, raised)


def apply_fit(session: Session, request: FitRequest, consent: Consent = AT_ONCE) -> tuple[Outcome, Fit]:
    """The fit has the states that the disk shows afterwards."""
    session.read_logs()
    found: list[Ways] = []

    def make_plan(_view: View) -> Plan:
        found.append(ways := plan_fit(session, request))
        if ways.pins.problem and not request.keep:
            raise RefusalError(ways.pins.problem)
        return ways.chosen.plan

    outcome, (ways,) = change(session, make_plan, consent), found
    fit = replace(ways.chosen, states=states(session.view, ways.chosen.goal.skills)) if outcome.number else ways.chosen
    if outcome.number and ways.tried:
        set_pins(session, [ways.tried])
    return outcome._replace(missed=(*outcome.missed, *not_described(fit.states))), fit


def not_described(found: Mapping[Skill, State]) -> list[Skipped]:
    return [
        Skipped(s.name, f"It is {state}, not described.") for s, state in found.items() if state is not State.DESCRIBED
    ]


def next_actions(session: Session) -> Sequence[Suggestion]:
    view, pins = session.view, tuple(pinned(session).skills)
    return view.cached((Suggestion, pins), lambda: suggestions(view, *both_ways(view, goal_for(view, pins))))


def lost_pins(session: Session) -> list[tuple[Skill, State]]:
    now = states(session.view, read_by_agent(session.view, pinned(session).skills))
    return [(skill, state) for skill, state in now.items() if state is not State.DESCRIBED]


def pinnable(session: Session, typed: str) -> Sequence[Skill]:
    """With nothing typed, the most used."""
    found = (row.skill for row in search_skills(session, typed))
    return read_by_agent(session.view, found) if typed.strip() else in_use(session.view)
