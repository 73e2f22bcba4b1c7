"""Why doesn't it fire? The first obstacle between a skill's file and the model's choice, and one way past it."""

from skillshelf.analysis.diagnosis.listed import diagnose_listed
from skillshelf.analysis.diagnosis.result import Diagnosis
from skillshelf.analysis.diagnosis.unlisted import diagnose_unlisted
from skillshelf.analysis.view import View
from skillshelf.model.checks import Advice
from skillshelf.model.inventory import Skill


def diagnose(view: View, skill: Skill) -> Diagnosis:
    advice = view.agent.part(Advice) or Advice()
    if entry := view.catalog.by_file.get(skill.file):
        return diagnose_listed(view, skill, entry, advice)
    return diagnose_unlisted(view, skill, advice)
