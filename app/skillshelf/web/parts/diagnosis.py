"""Prepares a diagnosis for templates/parts/diagnosis.html."""

from typing import NamedTuple

from skillshelf.actions.session import Session
from skillshelf.analysis.diagnosis.result import Cause, Diagnosis
from skillshelf.analysis.routing import can_be_offered, installed_hooks, is_cut, pins_in_start_note, router_is_active
from skillshelf.model.inventory import Skill
from skillshelf.model.notes import ROUTER

_SEEN_BY_THE_MODEL = (Cause.IN_USE, Cause.VISIBLE, Cause.NEVER_CHOSEN)
_CUT_FROM_THE_CATALOG = (Cause.BUDGET, Cause.NAME_ONLY)  # the router mends no other cause


class Routing(NamedTuple):
    """What the router does, or would do, for a skill whose description is cut."""

    is_active: bool
    at_start: bool  # as the skill is pinned; otherwise only with a request that matches


class ShownDiagnosis(NamedTuple):
    diagnosis: Diagnosis
    skill_id: str
    is_in_use: bool
    advice_label: str
    offers_fixes: bool
    offers_trial: bool
    routing: Routing | None

    @property
    def is_routed(self) -> bool:
        return self.routing is not None and self.routing.is_active


def shown_diagnosis(session: Session, skill: Skill, diagnosis: Diagnosis) -> ShownDiagnosis:
    """Returns the diagnosis with what to offer next. Nothing is offered for a file outside the agents' folders."""
    view = session.view
    has_page = skill.id in view.inventory.by_id
    is_seen = diagnosis.cause in _SEEN_BY_THE_MODEL
    return ShownDiagnosis(
        diagnosis=diagnosis,
        skill_id=skill.id,
        is_in_use=diagnosis.cause is Cause.IN_USE,
        advice_label=_advice_label(diagnosis),
        offers_fixes=has_page and not is_seen,
        offers_trial=has_page and is_seen,
        routing=_routing(session, skill) if diagnosis.cause in _CUT_FROM_THE_CATALOG else None,
    )


def _routing(session: Session, skill: Skill) -> Routing | None:
    """Returns None if the router is off, or the skill does not need it, or it cannot bring the skill."""
    view = session.view
    if not installed_hooks(view, ROUTER):  # it is then among the fixes
        return None
    entry = view.catalog.by_file.get(skill.file)
    if entry is None or not is_cut(entry) or not can_be_offered(view, entry):
        return None
    return Routing(
        is_active=router_is_active(view),
        at_start=skill in pins_in_start_note(view),
    )


def _advice_label(diagnosis: Diagnosis) -> str:
    if diagnosis.cause is Cause.IN_USE:
        return "Tip"
    if diagnosis.shortfall:
        return "Plan"
    return "Fix"
