"""Prepares a diagnosis for templates/parts/diagnosis.html."""

from typing import NamedTuple

from skillshelf.analysis.diagnosis.result import Cause, Diagnosis
from skillshelf.analysis.view import View
from skillshelf.model.inventory import Skill

_SEEN_BY_THE_MODEL = (Cause.IN_USE, Cause.VISIBLE, Cause.NEVER_CHOSEN)


class ShownDiagnosis(NamedTuple):
    diagnosis: Diagnosis
    skill_id: str
    is_in_use: bool
    advice_label: str
    offers_fixes: bool
    offers_trial: bool


def shown_diagnosis(view: View, skill: Skill, diagnosis: Diagnosis) -> ShownDiagnosis:
    """Returns the diagnosis with what to offer next. Nothing is offered for a file outside the agents' folders."""
    has_page = skill.id in view.inventory.by_id
    is_seen = diagnosis.cause in _SEEN_BY_THE_MODEL
    return ShownDiagnosis(
        diagnosis=diagnosis,
        skill_id=skill.id,
        is_in_use=diagnosis.cause is Cause.IN_USE,
        advice_label=_advice_label(diagnosis),
        offers_fixes=has_page and not is_seen,
        offers_trial=has_page and is_seen,
    )


def _advice_label(diagnosis: Diagnosis) -> str:
    if diagnosis.cause is Cause.IN_USE:
        return "Tip"
    if diagnosis.shortfall:
        return "Plan"
    return "Fix"
