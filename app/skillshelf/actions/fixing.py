"""Finds and applies the fixes for one skill."""

from collections.abc import Sequence
from functools import partial

from skillshelf.actions.changing import AT_ONCE, Consent, Outcome, change
from skillshelf.actions.fit import plan_router
from skillshelf.actions.hooks import missed_hooks
from skillshelf.actions.pins import plan_pinning, prepare_pins
from skillshelf.actions.session import Session
from skillshelf.analysis.routing import can_be_offered, is_cut, pins_in_start_note, router_is_active
from skillshelf.analysis.view import View
from skillshelf.model.errors import RefusalError
from skillshelf.model.inventory import Skill
from skillshelf.model.keys import EVERYWHERE, SkillKey
from skillshelf.model.notes import PROMPT_TOKENS, ROUTER
from skillshelf.model.plan import Plan
from skillshelf.plans.fit.result import Fit
from skillshelf.plans.fixes import Fix, Remedy, fixes_for
from skillshelf.plans.fixes.fix import typed_name

_FEW = 3  # with more skills cut than this, one plan is less work than a fix for each
_WAYS_OF_FIT = (Remedy.ROUTER, Remedy.PIN, Remedy.BUDGET, Remedy.DESCRIPTIONS)


def fixes(session: Session, skill: Skill) -> Sequence[Fix]:
    view = session.view
    by_router = partial(_by_router, session, skill)
    return view.cached((Fix, skill.key, tuple(view.pinned_skills)), lambda: list(fixes_for(view, skill, by_router)))


def _by_router(session: Session, skill: Skill) -> Fix | None:
    """Returns the fix that turns the router on, or that pins the skill if it is on already."""
    view = session.view
    entry = view.catalog.by_file[skill.file]
    if not is_cut(entry) or not can_be_offered(view, entry):
        return None
    if router_is_active(view):
        return _by_pin(session, skill)

    plan = plan_router(session, view)
    if plan.is_empty or plan.cautions:  # a caution says that the agent would not run the hooks
        return None
    when = "as each conversation starts" if skill in view.pinned_skills else "whenever a request matches it"
    return Fix(
        kind=Remedy.ROUTER,
        action=f"Turn the router on, which gives the model its description {when}.",
        price=f"No skill is given up. A prompt that matches costs about {PROMPT_TOKENS} tokens more.",
        plan=plan,
        command=["router", "on", "--agent", view.agent.id],
    )


def _by_pin(session: Session, skill: Skill) -> Fix | None:
    view = session.view
    if skill in view.pinned_skills:
        return None
    return Fix(
        kind=Remedy.PIN,
        action="Pin it, so that the router gives its description in every conversation, whatever the request.",
        price="No other skill loses its description.",
        plan=plan_pinning(session, [skill], EVERYWHERE),
        command=["pin", typed_name(view, skill)],
    )


def smaller_steps(session: Session, fit: Fit) -> list[tuple[Skill, Fix]]:
    """Returns fixes for the skills that a fit cannot help, and for the cut ones if they are few.

    A pin that the router brings needs none.
    """
    view = session.view
    brought = pins_in_start_note(view) if router_is_active(view) else []
    others = [skill for skill in fit.goal.skills if skill not in fit.blocked and skill not in brought]
    cut = [skill for skill in others if _lacks_description(view, skill)]
    skills = list(fit.blocked)
    if len(cut) <= _FEW:
        skills += cut
    found = []
    for skill in skills:
        found += [(skill, fix) for fix in fixes(session, skill) if fix.kind not in _WAYS_OF_FIT]
    return found


def _lacks_description(view: View, skill: Skill) -> bool:
    entry = view.catalog.by_file.get(skill.file)
    return entry is None or is_cut(entry)


def apply_fix(session: Session, key: SkillKey, kind: Remedy, consent: Consent = AT_ONCE) -> Outcome:
    def make_plan(view: View) -> Plan:
        skill = view.inventory.subject(key)
        offered = fixes(session, skill) if isinstance(skill, Skill) else ()
        for fix in offered:
            if fix.kind == kind and fix.plan:
                return fix.plan
        raise RefusalError("That fix no longer works, so nothing was changed.")

    if kind is Remedy.PIN:
        prepare_pins(session, consent)
    outcome = change(session, make_plan, consent)
    if outcome.number and kind is Remedy.ROUTER:
        return outcome._replace(missed=(*outcome.missed, *missed_hooks(session, session.view, ROUTER)))
    return outcome
