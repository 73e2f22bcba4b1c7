"""Diagnoses a skill that has no entry in the catalog."""

import os
import shlex
from typing import NamedTuple

from skillshelf.analysis.diagnosis.result import Cause, Diagnosis
from skillshelf.analysis.findings.misreading import misreading
from skillshelf.analysis.findings.skill import Examiner
from skillshelf.analysis.findings.texts import FAULT_TEXTS, Severity
from skillshelf.analysis.view import View
from skillshelf.disk.walk import SKILL_FILE
from skillshelf.model.checks import Fault
from skillshelf.model.inventory import Skill
from skillshelf.model.placement import Placement, SourceKind, State, is_switchable


class _Advice(NamedTuple):
    """Holds what is said of a state. `_fill` fills in the blanks of its sentences."""

    cause: Cause
    headline: str
    fix: str  # used where nothing more exact is known


_ADVICE_BY_STATE = {
    State.OFF: _Advice(
        cause=Cause.OFF,
        headline="It is switched off.",
        fix="Switch it on.",
    ),
    State.NOT_LOADED: _Advice(
        cause=Cause.NOT_LOADED,
        headline="{agent} does not load it.",
        fix="Put it in a folder of its own, directly in {folder}.",
    ),
    State.REJECTED: _Advice(
        cause=Cause.REJECTED,
        headline="{agent} rejects its file.",
        fix="Correct that in {file}.",
    ),
    State.SHADOWED: _Advice(
        cause=Cause.SHADOWED,
        headline="Another skill shadows it.",
        fix="Rename one of the two, or switch off the one that you do not want.",
    ),
    State.MANUAL_ONLY: _Advice(
        cause=Cause.MANUAL_ONLY,
        headline="It is manual only: the model is not told of it.",
        fix="Call it by its name.",
    ),
    State.WAITING: _Advice(
        cause=Cause.WAITING,
        headline="It is waiting for a path.",
        fix="Work on a file that matches.",
    ),
    State.LOADED: _Advice(
        cause=Cause.UNKNOWN,
        headline="{agent} finds it, but whether its model sees it cannot be predicted.",
        fix="Give it a description, and a name that no other skill has. Then ask {agent} to list its skills.",
    ),
}
_NOT_LOADED_FIX_BY_SOURCE = {
    SourceKind.LEFTOVER: "Install or update the plugin that it belongs to.",
    SourceKind.SYNCED: "Sign in to {agent} with the account that holds it.",
    SourceKind.PLUGIN: "Have the plugin installed and on for this project, or copy the skill's folder into {folder}.",
}


def diagnose_unlisted(view: View, skill: Skill) -> Diagnosis:
    """Returns why the agent leaves the skill out of its catalog."""
    placement = _placement_in_agent(view, skill)
    if placement is None:
        return _out_of_reach(view, skill)
    if plugin_off := _plugin_off(view, placement):
        return plugin_off
    if misread := _left_out_as_misread(view, placement):
        return misread

    advice = _ADVICE_BY_STATE[placement.state]
    return Diagnosis(
        cause=advice.cause,
        headline=_fill(advice.headline, view, skill),
        explanation=placement.reason,
        fix=_most_exact_fix(view, skill, placement),
    )


def personal_folder_label(view: View) -> str:
    """Returns how a fix names the folder for the user's own skills in the view's agent."""
    workspace = view.inventory.workspace
    folder = view.agent.checks.personal_folder(workspace)
    return workspace.shorten(folder) or "a folder that it reads"


def _fill(sentence: str, view: View, skill: Skill) -> str:
    return sentence.format(
        agent=view.agent.title,
        folder=personal_folder_label(view),
        file=view.inventory.workspace.shorten(skill.file),
    )


def _placement_in_agent(view: View, skill: Skill) -> Placement | None:
    if placement := skill.placement(view.agent.id):
        return placement
    # The inventory holds no placements of an agent that was chosen without being on this machine.
    for placement in view.setup.placements:
        if placement.file == skill.file:
            return placement
    return None


def _out_of_reach(view: View, skill: Skill) -> Diagnosis:
    """Explains a skill that only other agents reach."""
    title = view.agent.title
    placement = skill.placements[0]
    owner = view.inventory.agents[placement.agent]
    if not skill.has_file or skill.built_in:
        explanation = f"It comes with {owner.title}."
        fix = f"Use it in {owner.title}."
    elif diagnosis := not_linkable(view):
        return diagnosis
    elif owner.checks.out_of_reach:
        explanation = f"{owner.title} keeps it in its own folder. {placement.reason}"
        fix = f"Use it in {owner.title}, or copy its folder into {personal_folder_label(view)}."
    else:
        explanation = f"{title} does not look where it is: {view.inventory.workspace.shorten(placement.path)}."
        fix = _copy_or_link(placement, personal_folder_label(view))
        return not_reached(view, explanation, fix)
    return Diagnosis(Cause.NOT_LOADED, f"{title} does not load it.", explanation, fix)


def not_linkable(view: View) -> Diagnosis | None:
    """Explains any skill from elsewhere, for an agent that has no folder to put one in."""
    obstacle = view.agent.checks.out_of_reach
    if obstacle is None:
        return None
    return Diagnosis(Cause.NOT_LOADED, f"{view.agent.title} does not have it.", obstacle.explanation, obstacle.fix)


def not_reached(view: View, explanation: str, fix: str) -> Diagnosis:
    """Returns the diagnosis of a file outside the agent's folders. It denies nothing that a plugin could change."""
    title = view.agent.title
    if doubt := view.agent.checks.unknown_reach(view.setup):
        return Diagnosis(Cause.UNKNOWN, f"{title} may not load it.", f"{explanation} {doubt}", fix)
    return Diagnosis(Cause.NOT_LOADED, f"{title} does not load it.", explanation, fix)


def _copy_or_link(placement: Placement, folder: str) -> str:
    """Returns the sentence on how to bring another agent's skill into the folder."""
    if os.path.basename(placement.path) != SKILL_FILE:
        return f"Copy it to NAME/{SKILL_FILE} in {folder}."
    # A link would break when the plugin is updated, or the skill switched on.
    may_move = placement.source.plugin or placement.parked or placement.source.kind is SourceKind.LEFTOVER
    if may_move:
        return f"Copy its folder into {folder}."
    return f"Link its folder into {folder}."


def _plugin_off(view: View, placement: Placement) -> Diagnosis | None:
    """Explains a skill that would load if its plugin were switched on."""
    plugin = placement.source.plugin
    if not plugin or placement.state is not State.NOT_LOADED or not is_switchable(placement):
        return None
    has_switch = plugin in view.inventory.switches(view.agent.id).plugins
    if not has_switch or not view.agent.checks.is_switched_off(view.setup, plugin):
        return None

    command = ("enable", "--plugin", plugin)
    return Diagnosis(
        cause=Cause.NOT_LOADED,
        headline="Its plugin is off.",
        explanation=placement.reason,
        fix=f"Switch the plugin on: skillshelf {shlex.join(command)}",
        command=command,
    )


def _left_out_as_misread(view: View, placement: Placement) -> Diagnosis | None:
    """Explains a skill that is manual only because the agent failed to read its frontmatter."""
    if placement.state is not State.MANUAL_ONLY:
        return None
    misread = misreading(view.inventory, placement)
    if misread is None:
        return None
    has_lost_frontmatter = misread.written and misread.fault in (Fault.INVALID_YAML, Fault.NO_FRONTMATTER)
    if not has_lost_frontmatter and misread.fault is not Fault.LINK_AS_FILE:
        return None
    return Diagnosis(
        cause=Cause.MISREAD,
        headline="Its description is misread.",
        explanation=f"{misread.cause} {placement.reason}",
        fix=misread.fix,
        lost_text=misread.written,
    )


def _most_exact_fix(view: View, skill: Skill, placement: Placement) -> str:
    """Returns the agent's own fix, or else that for a fault in the file, or else the general one for the state."""
    if agent_fix := view.agent.checks.fix(view.setup, placement):
        return agent_fix
    if file_fix := _fix_for_fault_in_file(view, placement):
        return file_fix

    general_fix = _ADVICE_BY_STATE[placement.state].fix
    if placement.state is State.NOT_LOADED:
        general_fix = _NOT_LOADED_FIX_BY_SOURCE.get(placement.source.kind, general_fix)
    return _fill(general_fix, view, skill)


def _fix_for_fault_in_file(view: View, placement: Placement) -> str:
    """Returns the findings' fix if they can trace a failure to load to a fault in the file, and else ""."""
    failed_to_load = placement.state in (State.NOT_LOADED, State.REJECTED)
    if not failed_to_load or placement.source.kind is SourceKind.LEFTOVER:
        return ""
    if not placement.path or view.agent not in view.inventory.present:
        return ""

    for finding in Examiner(view.inventory).file_findings(placement.path, failed=[placement]):
        names_cause = finding.fault not in (Fault.NOT_LOADED, Fault.REJECTED)
        if finding.severity is Severity.ERROR and names_cause:
            return FAULT_TEXTS[finding.fault].fix
    return ""
