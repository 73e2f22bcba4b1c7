"""Why doesn't it fire? The first obstacle between a skill's file and the model's choice, and one way past it."""

from skillshelf.analysis.diagnosis.elsewhere import diagnose_elsewhere, is_elsewhere
from skillshelf.analysis.diagnosis.listed import diagnose_listed
from skillshelf.analysis.diagnosis.result import Cause, Diagnosis
from skillshelf.analysis.diagnosis.unlisted import diagnose_unlisted
from skillshelf.analysis.view import View
from skillshelf.model.inventory import Skill
from skillshelf.model.placement import ACTIVE


def diagnose(view: View, skill: Skill) -> Diagnosis:
    if is_elsewhere(skill):
        return diagnose_elsewhere(view, skill)
    diagnosis, hook = _in_inventory(view, skill), view.usage.of(skill).hook
    if hook and hook not in diagnosis.explanation:
        return diagnosis._replace(explanation=f"{diagnosis.explanation} {hook} loads it at each start all the same.")
    return diagnosis


def _in_inventory(view: View, skill: Skill) -> Diagnosis:
    entry = view.catalog.by_file.get(skill.file)
    placement = entry.placement if entry else skill.placement(view.agent.id)
    loads = placement and placement.state in ACTIVE
    if placement and loads and (denial := view.agent.checks.denial(view.setup, placement)):
        return Diagnosis(Cause.DENIED, "A deny rule blocks it.", *denial)
    return diagnose_listed(view, skill, entry) if entry else diagnose_unlisted(view, skill)
