"""Finds the first obstacle between a skill's file and the model's choice of it, and one way past that obstacle."""

from skillshelf.analysis.diagnosis.elsewhere import diagnose_elsewhere, is_elsewhere
from skillshelf.analysis.diagnosis.listed import diagnose_listed
from skillshelf.analysis.diagnosis.result import Cause, Diagnosis
from skillshelf.analysis.diagnosis.unlisted import diagnose_unlisted
from skillshelf.analysis.view import View
from skillshelf.model.inventory import Skill
from skillshelf.model.placement import ACTIVE


def diagnose(view: View, skill: Skill) -> Diagnosis:
    """Returns why the skill does not fire in the view's agent, or that nothing holds it back."""
    if is_elsewhere(skill):
        return diagnose_elsewhere(view, skill)

    diagnosis = _diagnose_in_inventory(view, skill)
    hook = view.usage.of(skill).hook
    if hook and hook not in diagnosis.explanation:
        explanation = f"{diagnosis.explanation} {hook} loads it at each start all the same."
        return diagnosis._replace(explanation=explanation)
    return diagnosis


def _diagnose_in_inventory(view: View, skill: Skill) -> Diagnosis:
    """Looks for a deny rule first, as that blocks a skill whether or not the catalog lists it."""
    entry = view.catalog.by_file.get(skill.file)
    placement = entry.placement if entry else skill.placement(view.agent.id)
    if placement and placement.state in ACTIVE:
        denial = view.agent.checks.denial(view.setup, placement)
        if denial:
            return Diagnosis(
                cause=Cause.DENIED,
                headline="A deny rule blocks it.",
                explanation=denial.explanation,
                fix=denial.fix,
            )

    if entry:
        return diagnose_listed(view, skill, entry)
    return diagnose_unlisted(view, skill)
