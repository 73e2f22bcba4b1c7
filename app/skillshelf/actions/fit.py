"""Plans a draft and applies it, as one change with its pins. The Fit page, the Overview and `fit` all come here."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from skillshelf.actions.changing import AT_ONCE, Consent, Outcome, change
from skillshelf.actions.drafts import stored_draft
from skillshelf.actions.hooks import missed_hooks, plan_on
from skillshelf.actions.pins import pin_states, pinned, plan_pinning, plan_unpinning, prepare_pins
from skillshelf.actions.session import Session
from skillshelf.analysis.advice import advice_for
from skillshelf.analysis.pins import pinned_skills, project_scope
from skillshelf.analysis.view import View
from skillshelf.model.choices import Pin
from skillshelf.model.draft import Draft, DraftDescription, Way
from skillshelf.model.errors import RefusalError
from skillshelf.model.inventory import Skill
from skillshelf.model.keys import EVERYWHERE
from skillshelf.model.notes import ROUTER
from skillshelf.model.placement import State
from skillshelf.model.plan import Plan, Skipped
from skillshelf.plans.fit.goal import Goal, overruled_pins, read_by_agent, states
from skillshelf.plans.fit.planner import Planner
from skillshelf.plans.fit.result import Fit
from skillshelf.plans.fit.start import Start
from skillshelf.store.choices import Pins
from skillshelf.store.drafts import Drafts


def plan_router(session: Session, view: View) -> Plan:
    """Returns the plan that turns the router on for the view's agent alone."""
    return plan_on(session, view.on(view.inventory), ROUTER)


def planner_for(session: Session, draft: Draft, goal: Goal) -> Planner:
    view = session.view
    key = (Planner, draft._replace(options=draft.options._replace(way=None)), goal, tuple(view.pinned_skills))
    shared = view.cached(key, lambda: Planner(view, draft, goal, partial(plan_router, session)))
    return shared.with_way(draft.options.way)


def plan_draft(session: Session) -> Planner:
    """Returns the planner of this project's stored draft."""
    draft = stored_draft(session)
    return planner_for(session, draft, goal_of(session, draft))


def goal_of(session: Session, draft: Draft) -> Goal:
    """Returns the pins and the skills that this agent has used, as the user's own choices have changed that list."""
    view = session.view
    wanted = []
    left_out = set(Start(view, draft).switched_down)
    for wish in draft.wishes:
        skill = view.inventory.by_key.get(wish.key)
        if skill and wish.is_wanted:
            wanted.append(skill)
        elif skill:
            left_out.add(skill)
    overruled = overruled_pins(view, draft)
    pins = [skill for skill in view.pinned_skills if skill not in overruled]
    used = [skill for skill in advice_for(view, draft.options.here).in_use if skill not in left_out]
    return Goal(read_by_agent(view, [*wanted, *pins, *used]), here=draft.options.here)


def goal_for_command(session: Session, keep: Sequence[Skill], here: bool) -> Goal:
    """Returns the skills to keep, or else the pins, or else the skills in use."""
    if keep:
        return Goal(tuple(dict.fromkeys(keep)), "pinned skill", here)
    problem = pinned(session).problem
    if problem:
        raise RefusalError(problem)
    pins = read_by_agent(session.view, session.view.pinned_skills)
    if pins:
        return Goal(pins, "pinned skill", here)
    return Goal(tuple(advice_for(session.view, here).in_use), "skill in use", here)


def whole_plan(session: Session, planner: Planner) -> Plan:
    """Returns all that Apply does to a stored draft: the chosen way, the pins, and the draft's own tidying."""
    fit = planner.chosen
    if fit.obstacle:
        return fit.plan
    draft = planner.draft
    plan = _with_pins(session, fit, draft)
    if plan.is_empty:
        return plan
    view = session.view
    staying = pinned_skills(view.inventory, _pins_that_stay(session, draft)).values()
    pinned_afterwards = {skill.key for skill in (*staying, *fit.goal.skills)}
    on_disk = tuple(wish for wish in draft.wishes if wish.key in view.inventory.by_key)
    tidied = draft._replace(wishes=on_disk).after_apply(view.agent.id, pinned_afterwards)
    tidied = tidied._replace(descriptions=_unwritten_descriptions(draft, plan))
    tidying = Drafts(session.shelf.folder, view.inventory).steps(draft, tidied)
    return replace(plan, records=(*plan.records, *tidying))


def _unwritten_descriptions(draft: Draft, plan: Plan) -> tuple[DraftDescription, ...]:
    """Returns those that the plan has to skip. They stay in the draft, which has the only copy of their text."""
    written = {splice.key for splice in plan.splices}
    skipped = {one.name for one in plan.skipped}
    return tuple(one for one in draft.descriptions if one.name in skipped and one.key not in written)


def _with_pins(session: Session, fit: Fit, draft: Draft) -> Plan:
    """Returns the fit's plan, with the goal's skills pinned and the pins that the user took off the list removed."""
    view = session.view
    scope = project_scope(view.inventory) if draft.options.here else EVERYWHERE
    new = [skill for skill in fit.goal.skills if skill not in view.pinned_skills]
    staying = _pins_that_stay(session, draft)
    going = [pin for pin in _pins_here(session) if pin not in staying]
    return fit.plan.then(plan_pinning(session, new, scope)).then(plan_unpinning(session, going))


def _pins_here(session: Session) -> list[Pin]:
    return Pins(session.shelf.folder).holding_in(project_scope(session.view.inventory))


def _pins_that_stay(session: Session, draft: Draft) -> list[Pin]:
    """Returns this project's pins without those that the draft removes. One for here leaves the others' pins alone."""
    pins = _pins_here(session)
    skills = pinned_skills(session.view.inventory, pins)
    overruled = overruled_pins(session.view, draft)
    staying = []
    for pin in pins:
        is_out_of_scope = draft.options.here and pin.scope == EVERYWHERE
        if is_out_of_scope or skills.get(pin) not in overruled:
            staying.append(pin)
    return staying


def apply_draft(session: Session, consent: Consent = AT_ONCE) -> Outcome:
    """Applies the stored draft as one change, which one undo takes back whole."""
    session.read_logs()
    planned: list[Fit] = []

    def make_plan(_view: View) -> Plan:
        planner = plan_draft(session)
        if planner.chosen.obstacle:
            raise RefusalError(f"{planner.chosen.obstacle} Nothing was changed.")
        planned.append(planner.chosen)
        return whole_plan(session, planner)

    prepare_pins(session, consent)
    if not consent.dry_run:
        Drafts(session.shelf.folder, session.view.inventory).bring_up_to_date()
    outcome = change(session, make_plan, consent)
    if not outcome.number:
        return outcome
    outcome, _ = _read_back(session, outcome, planned[0])
    return outcome


def apply_way(session: Session, draft: Draft, keep: Sequence[Skill], consent: Consent = AT_ONCE) -> tuple[Outcome, Fit]:
    """Applies a command's own draft. Only the router pins its skills, as it cannot do without."""
    planned: list[Fit] = []

    def make_plan(view: View) -> Plan:
        current = [view.inventory.by_key.get(skill.key, skill) for skill in keep]
        planned.append(fit_for_command(session, draft, current))
        return plan_for_command(session, planned[0], draft)

    if draft.options.way is Way.ROUTER:
        prepare_pins(session, consent)
    outcome = change(session, make_plan, consent)
    if not outcome.number:
        return outcome, planned[0]
    return _read_back(session, outcome, planned[0])


def planner_for_command(session: Session, draft: Draft, keep: Sequence[Skill]) -> Planner:
    """Returns the planner of a command's own draft. One that only names a budget has no goal but `keep`."""
    if draft.options.way is None and not keep:
        return planner_for(session, draft, Goal(()))
    return planner_for(session, draft, goal_for_command(session, keep, draft.options.here))


def fit_for_command(session: Session, draft: Draft, keep: Sequence[Skill]) -> Fit:
    return planner_for_command(session, draft, keep).fit(draft.options.way)


def plan_for_command(session: Session, fit: Fit, draft: Draft) -> Plan:
    if fit.way is Way.ROUTER and not fit.obstacle:
        return _with_pins(session, fit, draft)
    return fit.plan


def _read_back(session: Session, outcome: Outcome, planned: Fit) -> tuple[Outcome, Fit]:
    """Returns the outcome with what the disk shows to be missed, and the fit with the states that it shows."""
    view = session.view
    missed = list(outcome.missed)
    routed = []
    if planned.way is Way.ROUTER:
        missed += missed_hooks(session, view, ROUTER)
    if planned.routed:
        in_note = {pin.skill.key for pin in pin_states(session) if pin.is_in_start_note}
        routed = [skill for skill in planned.goal.skills if skill.key in in_note]

    fit = replace(planned, after=view, states=states(view, planned.goal.skills), routed=routed)
    for skill, state in fit.states.items():
        if state is not State.DESCRIBED and skill not in routed:
            missed.append(Skipped(skill.name, f"It is {state}, not described."))
    return outcome._replace(missed=tuple(missed)), fit
