"""Tells whether the commands that a skill runs as it loads keep it from starting. The client never asks about them."""

from collections.abc import Sequence

from skillshelf.agents.claude_code import bash_rules
from skillshelf.agents.claude_code.loading import ClaudeSetup
from skillshelf.agents.claude_code.runs import what_it_runs
from skillshelf.agents.claude_code.settings import PermissionRule
from skillshelf.formats.jsonc import value_at
from skillshelf.model.checks import Obstacle, WhatItRuns
from skillshelf.model.errors import UnreadableError
from skillshelf.model.placement import Placement

_LENIENT_MODES = ("auto", "bypassPermissions")
_REFUSING_MODES = ("default", "manual", "acceptEdits", "dontAsk")  # plan mode can leave it to auto mode's check
_SHOWN = 200  # characters of a command
_IF_EXAMPLE = "If it is only an example, put a space after the !. If it is meant to run,"


def failing_start(setup: ClaudeSetup, placement: Placement, has_failed: bool) -> Obstacle | None:
    """Returns why a substitution stops the skill, if one does. `has_failed` says that a logged call was stopped."""
    if not placement.path or setup.settings.is_on("disableSkillShellExecution"):
        return None
    try:
        runs = what_it_runs(setup.disk, placement.file)
    except UnreadableError:
        return None
    if denied := _held_back(setup, runs.substitutions, "deny", "So the skill does not start."):
        return denied
    mode = permission_mode(setup)
    if has_failed or mode not in _LENIENT_MODES:
        if asked := _held_back(setup, runs.substitutions, "ask", _effect(mode)):
            return asked
        if uncovered := _uncovered(setup, placement, runs, mode):
            return uncovered
    if has_failed and runs.substitutions:
        return _failed_somehow(runs.substitutions)
    return None


def permission_mode(setup: ClaudeSetup) -> str:
    """Returns the mode that the settings pick, or an empty text. A project's files cannot pick auto."""
    may_pick_auto = (setup.places.user_settings, *setup.places.managed_settings)
    for file, values in reversed(setup.settings.layers.items()):
        mode: str = value_at(values, "permissions", "defaultMode")
        if mode and (mode != "auto" or file in may_pick_auto):
            return mode
    return ""


def _held_back(setup: ClaudeSetup, commands: Sequence[str], kind: str, effect: str) -> Obstacle | None:
    """Returns the first rule of this kind, `deny` or `ask`, that applies to a command.

    Such a rule beats one that allows, and reaches a read-only command too.
    """
    for rule in setup.settings.rules(kind):
        for command in commands:
            if bash_rules.reaches(rule, command):
                where = f"permissions.{kind} in {setup.workspace.shorten(rule.file)}"
                explanation = f"{_opening(command)} {where} holds {rule.rule}. {effect}"
                return Obstacle(explanation, f"{_IF_EXAMPLE} remove {rule.rule} from {where}.")
    return None


def _uncovered(setup: ClaudeSetup, placement: Placement, runs: WhatItRuns, mode: str) -> Obstacle | None:
    """Returns the first substitution that the client would have to ask about."""
    rules = setup.settings.rules("allow")
    if setup.settings.policy.own_rules_only:
        cause = "Only managed permission rules count here, and none covers it."
        fix = "ask your administrator to allow it."
    else:
        rules += [PermissionRule(tool, placement.file) for tool in runs.tools]
        cause = "Neither allowed-tools nor permissions.allow covers it."
        fix = "add it to allowed-tools."
    accepts_edits = mode == "acceptEdits"
    for command in runs.substitutions:
        if bash_rules.is_allowed(command, rules, accepts_edits):
            continue
        if part := bash_rules.beyond_narrow_rules(command, accepts_edits):
            cause = f"It has {part}, which no rule for that command covers."
            fix = "write it without that, or move it into a script that is allowed."
        return Obstacle(f"{_opening(command)} {cause} {_effect(mode)}", f"{_IF_EXAMPLE} {fix}")
    return None


def _failed_somehow(commands: Sequence[str]) -> Obstacle:
    shown = ", ".join(f"!`{command[:_SHOWN]}`" for command in commands[:3])
    return Obstacle(
        f"If a substitution is refused or exits with an error, the skill does not start. It has {shown}.",
        "Run each in the project's folder, and mend or remove the one that fails.",
    )


def _opening(command: str) -> str:
    return (
        f"Claude Code runs the substitution !`{command[:_SHOWN]}` as the skill loads, even inside a code block, "
        "and never asks first."
    )


def _effect(mode: str) -> str:
    """Returns what becomes of a skill whose substitution needs approval, in this permission mode."""
    in_auto = "it starts, and the model is told to run the command."
    if mode in _REFUSING_MODES:
        return f"So the skill does not start, as permissions.defaultMode is {mode}. In auto mode {in_auto}"
    return (
        "So the skill does not start in manual mode, or under claude -p. "
        f"In auto mode, the default of an interactive conversation, {in_auto}"
    )
