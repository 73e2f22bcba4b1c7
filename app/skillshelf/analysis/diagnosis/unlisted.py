"""Causes for a skill that has no entry in the catalog."""

import os

from skillshelf.analysis.diagnosis.result import Cause, Diagnosis
from skillshelf.analysis.findings.causes import CAUSES
from skillshelf.analysis.findings.facts import FACTS
from skillshelf.analysis.findings.misreading import misreading
from skillshelf.analysis.view import View
from skillshelf.skills.advice import Advice
from skillshelf.skills.disk import Kind
from skillshelf.skills.errors import UnreadableError
from skillshelf.skills.faults import Fault
from skillshelf.skills.inventory import Skill
from skillshelf.skills.placement import Placement, Scope, State
from skillshelf.skills.walk import SKILL_FILE

# The cause, its headline, and the fix where nothing more exact is known.
_BY_STATE = {
    State.OFF: (Cause.OFF, "It is switched off.", "Switch it on."),
    State.NOT_LOADED: (Cause.NOT_LOADED, "{agent} does not load it.", "Put it in a folder of its own in {folder}."),
    State.REJECTED: (Cause.REJECTED, "{agent} rejects its file.", "Correct that in {file}."),
    State.SHADOWED: (
        Cause.SHADOWED,
        "Another skill shadows it.",
        "Rename one of the two, or switch off the one that you do not want.",
    ),
    State.MANUAL_ONLY: (Cause.MANUAL_ONLY, "It is manual only: the model is not told of it.", "Call it by its name."),
    State.WAITING: (Cause.WAITING, "It is waiting for a path.", "Work on a file that matches."),
    State.LOADED: (
        Cause.UNKNOWN,
        "{agent} finds it, but what its model sees cannot be predicted.",
        "Ask {agent} to list its skills, and compare.",
    ),
}
_BY_SCOPE = {
    Scope.LEFTOVER: "Install or update the plugin that it belongs to. This copy is never read.",
    Scope.SYNCED: "Sign in to {agent} with the account that holds it.",
    Scope.PLUGIN: "Have the plugin installed and on for this project, or copy the skill's folder into {folder}.",
}


def diagnose_unlisted(view: View, skill: Skill, advice: Advice) -> Diagnosis:
    placement = skill.placement(view.agent.id)
    if placement is None:
        return _out_of_reach(view, skill)
    # An agent may leave out a skill whose description it failed to read.
    if not placement.description or placement.state is State.MANUAL_ONLY:
        misread = misreading(view.inventory, placement)
        if misread and misread.written and misread.fault in (Fault.INVALID_YAML, Fault.NO_FRONTMATTER):
            explanation = f"{misread.cause} {placement.reason}"
            return Diagnosis(Cause.MISREAD, "Its description is misread.", explanation, misread.fix, misread.written)
    cause, headline, general_fix = _BY_STATE[placement.state]
    if placement.state is State.NOT_LOADED:
        general_fix = _BY_SCOPE.get(placement.source.scope, general_fix)
    words = {"agent": view.agent.title, "folder": _own_folder(view), "file": _shorten(view, skill.file)}
    fix = advice.fix(view.loadout, placement) or _file_fix(view, placement) or general_fix.format_map(words)
    return Diagnosis(cause, headline.format_map(words), placement.reason, fix)


def _out_of_reach(view: View, skill: Skill) -> Diagnosis:
    title, elsewhere = view.agent.title, skill.placements[0]
    owner = view.inventory.agents[elsewhere.agent].title
    if skill.built_in:
        explanation, fix = f"It is built into {owner}.", f"Use it in {owner}."
    else:
        explanation = f"{title} does not look where it is: {_shorten(view, elsewhere.path)}."
        fix = f"Link its folder into {_own_folder(view)}."
        if os.path.basename(elsewhere.path) != SKILL_FILE:
            fix = f"Copy it to NAME/{SKILL_FILE} in {_own_folder(view)}."
    return Diagnosis(Cause.NOT_LOADED, f"{title} does not load it.", explanation, fix)


def _file_fix(view: View, placement: Placement) -> str:
    """For a fault in the file itself, which is the same fault whichever agent meets it."""
    if placement.state not in (State.NOT_LOADED, State.REJECTED) or placement.source.scope is Scope.LEFTOVER:
        return ""
    disk, name = view.inventory.disk, os.path.basename(placement.path)
    if disk.kind(placement.file) in (Kind.MISSING, Kind.LINK):
        return CAUSES[Fault.BROKEN_LINK].fix
    if name != SKILL_FILE and name.lower() == SKILL_FILE.lower():
        return CAUSES[Fault.FILE_NAME].fix
    try:
        faults = disk.read(placement.file, FACTS).faults
    except UnreadableError:
        return f"Make it a regular file that you may read, of at most {FACTS.limit:,} bytes."
    if placement.state is State.REJECTED:
        return next((CAUSES[fault].fix for fault in Fault if fault in faults and fault in _REJECTABLE), "")
    return ""


_REJECTABLE = (Fault.ENCODING, Fault.NO_FRONTMATTER, Fault.INVALID_YAML, Fault.BYTE_ORDER_MARK, Fault.NO_DESCRIPTION)


def _own_folder(view: View) -> str:
    """A folder of the user's from which this agent is seen to load skills."""
    for placement in view.loadout.placements:
        source = placement.source
        if source.scope is Scope.PERSONAL and source.root and placement.path.endswith(SKILL_FILE):
            return _shorten(view, source.root)
    return f"{view.agent.title}'s skills folder"


def _shorten(view: View, path: str) -> str:
    return view.inventory.workspace.shorten(path)
