"""Why doesn't it fire? The first obstacle between a skill's file and the model's choice, and one way past it."""

from skillshelf.analysis.diagnosis.listed import diagnose_listed
from skillshelf.analysis.diagnosis.result import Diagnosis
from skillshelf.analysis.diagnosis.unlisted import diagnose_unlisted
from skillshelf.analysis.view import View
from skillshelf.model.inventory import Skill


def diagnose(view: View, skill: Skill) -> Diagnosis:
    if entry := view.catalog.by_file.get(skill.file):
        return diagnose_listed(view, skill, entry)
    return diagnose_unlisted(view, skill)
