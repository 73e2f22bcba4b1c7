"""From a cause to its fix: the cheapest fixes for one skill, and the guided clean-up of them all."""

from collections.abc import Sequence
from functools import partial

from skillshelf.actions.changing import AT_ONCE, Consent, Outcome, change
from skillshelf.actions.fit import not_described, set_pins
from skillshelf.actions.pins import pinned
from skillshelf.actions.session import Session
from skillshelf.analysis.view import View
from skillshelf.model.errors import RefusalError
from skillshelf.model.inventory import Skill
from skillshelf.model.keys import SkillKey
from skillshelf.model.placement import State
from skillshelf.model.plan import Plan
from skillshelf.plans.fit.clean_up import Answers, CleanUp
from skillshelf.plans.fit.fixes import Fix, Remedy, fixes_for
from skillshelf.plans.fit.goal import states
from skillshelf.plans.fit.planner import Fit

_FEW = 3  # with more skills cut than this, one plan is less work than a fix for each


def fixes(session: Session, skill: Skill) -> Sequence[Fix]:
    view, pins = session.view, tuple(pinned(session).skills)
    return view.cached((Fix, skill.key, pins), lambda: list(fixes_for(view, skill, pins)))


def smaller_steps(session: Session, fit: Fit) -> list[tuple[Skill, Fix]]:
    """What would do for single skills of a goal, in place of its plan. The plan has its own offer of a budget."""
    view, found = session.view, list[tuple[Skill, Fix]]()
    cut = [
        s for s, state in states(view, fit.goal.skills).items() if state is not State.DESCRIBED and s not in fit.blocked
    ]
    for skill in [*fit.blocked, *(cut if len(cut) <= _FEW else ())]:
        others = tuple(other for other in fit.goal.skills if other is not skill)
        offers: list[Fix] = view.cached((Fit, Fix, skill.key, others), partial(list, fixes_for(view, skill, others)))
        found += [(skill, fix) for fix in offers if fix.kind is not Remedy.BUDGET]
    return found


def apply_fix(session: Session, key: SkillKey, kind: Remedy, consent: Consent = AT_ONCE) -> Outcome:
    def make_plan(view: View) -> Plan:
        skill = view.inventory.subject(key)
        offers = fixes(session, skill) if isinstance(skill, Skill) else ()
        if not (plan := next((fix.plan for fix in offers if fix.kind == kind), None)):
            raise RefusalError("That fix no longer works, so nothing was changed.")
        return plan

    return change(session, make_plan, consent)


def clean_up(session: Session, answers: Answers) -> CleanUp:
    view, pins = session.view, tuple(pinned(session).skills)
    if not view.catalog.known:
        raise RefusalError(f"What {view.agent.title} sends to its model is not known, so nothing can be planned.")
    return view.cached((CleanUp, pins, answers), lambda: CleanUp(view, pins, answers))


def apply_clean_up(session: Session, answers: Answers, consent: Consent = AT_ONCE) -> Outcome:
    """One change. The skills that were kept described are pinned, so that the overview watches over them."""
    session.read_logs()
    kept: list[Skill] = []

    def make_plan(_view: View) -> Plan:
        kept.extend((chosen := clean_up(session, answers)).kept)
        return chosen.plan()

    outcome = change(session, make_plan, consent)
    if not outcome.number:
        return outcome
    set_pins(session, kept)
    return outcome._replace(missed=(*outcome.missed, *not_described(states(session.view, kept))))
