"""Causes for a skill that has no entry in the catalog."""

import os
import shlex

from skillshelf.analysis.diagnosis.result import Cause, Diagnosis
from skillshelf.analysis.findings.misreading import misreading
from skillshelf.analysis.findings.skill import Examiner
from skillshelf.analysis.findings.texts import FAULT_TEXTS, Severity
from skillshelf.analysis.view import View
from skillshelf.disk.walk import SKILL_FILE
from skillshelf.model.checks import Fault
from skillshelf.model.inventory import Skill
from skillshelf.model.placement import Placement, SourceKind, State, is_switchable

# The cause, its headline, and the fix where nothing more exact is known.
_BY_STATE = {
    State.OFF: (Cause.OFF, "It is switched off.", "Switch it on."),
    State.NOT_LOADED: (
        Cause.NOT_LOADED,
        "{agent} does not load it.",
        "Put it in a folder of its own, directly in {folder}.",
    ),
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
        "{agent} finds it, but whether its model sees it cannot be predicted.",
        "Give it a description, and a name that no other skill has. Then ask {agent} to list its skills.",
    ),
}
_BY_KIND = {
    SourceKind.LEFTOVER: "Install or update the plugin that it belongs to.",
    SourceKind.SYNCED: "Sign in to {agent} with the account that holds it.",
    SourceKind.PLUGIN: "Have the plugin installed and on for this project, or copy the skill's folder into {folder}.",
}


def diagnose_unlisted(view: View, skill: Skill) -> Diagnosis:
    shorten = view.inventory.workspace.shorten
    folder = shorten(view.agent.checks.personal_folder(view.inventory.workspace)) or "a folder that it reads"
    # The inventory holds no placements of an agent that was chosen without being on this machine.
    placement = skill.placement(view.agent.id) or next((p for p in view.setup.placements if p.file == skill.file), None)
    if placement is None:
        return _out_of_reach(view, skill, folder)
    if command := _plugin_command(view, placement):
        fix = f"Switch the plugin on: {shlex.join(['skillshelf', *command])}"
        return Diagnosis(Cause.NOT_LOADED, "Its plugin is off.", placement.reason, fix, command=command)
    # An agent may leave out a skill whose frontmatter it failed to read.
    misread = misreading(view.inventory, placement) if placement.state is State.MANUAL_ONLY else None
    if misread and misread.written and misread.fault in (Fault.INVALID_YAML, Fault.NO_FRONTMATTER):
        explanation = f"{misread.cause} {placement.reason}"
        return Diagnosis(Cause.MISREAD, "Its description is misread.", explanation, misread.fix, misread.written)
    cause, headline, general_fix = _BY_STATE[placement.state]
    if placement.state is State.NOT_LOADED:
        general_fix = _BY_KIND.get(placement.source.kind, general_fix)
    words = {"agent": view.agent.title, "folder": folder, "file": shorten(skill.file)}
    fix = view.agent.checks.fix(view.setup, placement) or _file_fix(view, placement) or general_fix.format_map(words)
    return Diagnosis(cause, headline.format_map(words), placement.reason, fix)


def _plugin_command(view: View, placement: Placement) -> tuple[str, ...]:
    plugin = placement.source.plugin
    if placement.state is not State.NOT_LOADED or not plugin or not is_switchable(placement):
        return ()
    has_switch = plugin in view.inventory.switches(view.agent.id).plugins
    return (
        ("enable", "--plugin", plugin) if has_switch and view.agent.checks.is_switched_off(view.setup, plugin) else ()
    )


def _out_of_reach(view: View, skill: Skill, folder: str) -> Diagnosis:
    title, elsewhere = view.agent.title, skill.placements[0]
    owner = view.inventory.agents[elsewhere.agent].title
    if not skill.has_file or skill.built_in:
        explanation, fix = f"It comes with {owner}.", f"Use it in {owner}."
    else:
        explanation = f"{title} does not look where it is: {view.inventory.workspace.shorten(elsewhere.path)}."
        if os.path.basename(elsewhere.path) != SKILL_FILE:
            fix = f"Copy it to NAME/{SKILL_FILE} in {folder}."
        else:
            # A link would break when the plugin is updated, or the skill switched on.
            may_move = elsewhere.source.plugin or elsewhere.parked or elsewhere.source.kind is SourceKind.LEFTOVER
            fix = f"{'Copy' if may_move else 'Link'} its folder into {folder}."
    return Diagnosis(Cause.NOT_LOADED, f"{title} does not load it.", explanation, fix)


def _file_fix(view: View, placement: Placement) -> str:
    """The findings' fix, where they can trace the failure to a fault in the file."""
    if placement.state not in (State.NOT_LOADED, State.REJECTED) or placement.source.kind is SourceKind.LEFTOVER:
        return ""
    if not placement.path or view.agent not in view.inventory.present:
        return ""
    findings = Examiner(view.inventory).file_findings(placement.path, failed=[placement])
    faults = (found.fault for found in findings if found.severity is Severity.ERROR)
    return next((FAULT_TEXTS[fault].fix for fault in faults if fault not in (Fault.NOT_LOADED, Fault.REJECTED)), "")
