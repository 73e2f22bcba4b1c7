"""Diagnoses a skill whose way into the agent was never completed: by git, by an installer or by a plugin's update."""

import os

from skillshelf.analysis.diagnosis.result import Cause, Diagnosis
from skillshelf.analysis.findings.link_files import link_files_of, stands_for_link
from skillshelf.analysis.findings.texts import FAULT_TEXTS
from skillshelf.analysis.packs.locks import missing_skills
from skillshelf.analysis.view import View
from skillshelf.model.checks import Fault
from skillshelf.model.disk import Kind, is_within
from skillshelf.model.inventory import Skill
from skillshelf.model.placement import State


def diagnose_absent(view: View, skill: Skill) -> Diagnosis | None:
    """Returns what is missing, or None if the skill's cause is another."""
    if not skill.has_file or view.state(skill) is not State.NOT_LOADED:
        return None
    return _only_in_lock(view, skill) or _only_in_marketplace(view, skill) or _behind_link_file(view, skill)


def _only_in_lock(view: View, skill: Skill) -> Diagnosis | None:
    inventory = view.inventory
    if inventory.disk.kind(skill.file) is not Kind.MISSING:
        return None
    for missing in missing_skills(inventory):
        if inventory.disk.resolve(missing.path) != skill.file:
            continue
        lock = inventory.workspace.shorten(missing.lock)
        folder = inventory.workspace.shorten(os.path.dirname(missing.path))
        return Diagnosis(
            cause=Cause.NOT_LOADED,
            headline="It is not installed.",
            explanation=f"{lock} lists it, but it is neither at {folder} nor where an agent here looks.",
            fix=missing.fix,
        )
    return None


def _only_in_marketplace(view: View, skill: Skill) -> Diagnosis | None:
    placement = skill.placement(view.agent.id)
    if placement is None:
        return None
    outdated = view.agent.checks.outdated_copy(view.setup, placement)
    if outdated is None:
        return None
    return Diagnosis(Cause.NOT_LOADED, "Its plugin is out of date.", outdated.explanation, outdated.fix)


def _behind_link_file(view: View, skill: Skill) -> Diagnosis | None:
    for link_file in link_files_of(view.inventory, view.agent.id):
        if not is_within(skill.file, link_file.folder):
            continue
        path = view.inventory.workspace.shorten(link_file.path)
        return Diagnosis(
            cause=Cause.NOT_LOADED,
            headline=f"{view.agent.title} does not load it.",
            explanation=f"{path} should be a link to it, but is a text file. {stands_for_link(link_file.text)}",
            fix=FAULT_TEXTS[Fault.LINK_AS_FILE].fix,
        )
    return None
