"""Finds the deny rules that refuse a listed skill, and the switches that the client passes over."""

import re

from skillshelf.agents.claude_code.loading import ClaudeSetup
from skillshelf.agents.claude_code.settings import PermissionRule
from skillshelf.formats.encoding import decoded
from skillshelf.model.checks import Obstacle
from skillshelf.model.errors import UnreadableError
from skillshelf.model.placement import Placement


def denial(setup: ClaudeSetup, placement: Placement) -> Obstacle | None:
    """Returns the first `Skill(…)` rule that denies the skill under any of its names."""
    for permission in setup.settings.denied_skills:
        if any(covers(permission, name) for name in _names(placement)):
            rule = permission.rule
            where = setup.workspace.shorten(permission.file)
            explanation = f"permissions.deny in {where} holds {rule}, so each call by the model is refused."
            return Obstacle(explanation, f"Remove {rule} from permissions.deny in {where}.")
    return None


def ignored_switch(setup: ClaudeSetup, placement: Placement) -> Obstacle | None:
    """Returns a setting that was meant to switch the skill off, and does not."""
    return _override_that_misses(setup, placement) or _switch_in_ignored_file(setup, placement)


def _names(placement: Placement) -> set[str]:
    """Returns the skill's name, its alias, and for a plugin's skill its name without the prefix."""
    names = {placement.name, placement.alias}
    if placement.source.plugin:
        names.add(placement.name.partition(":")[2])
    return names - {""}


def covers(permission: PermissionRule, name: str) -> bool:
    """Returns whether the rule is one for the Skill tool that matches this name."""
    pattern = permission.pattern("Skill") or ""
    pattern = pattern.removeprefix("/").removeprefix("skill:")
    if pattern == "*":
        return True
    if pattern.endswith((":*", " *")):
        return name.startswith(pattern[:-2])
    return name == pattern


def _override_that_misses(setup: ClaudeSetup, placement: Placement) -> Obstacle | None:
    """Returns an entry of skillOverrides that names a plugin's skill, or names a skill by its alias."""
    overrides = setup.settings.overrides
    if placement.source.plugin:
        cause = "does not reach a plugin's skills"
    elif placement.name in overrides:
        return None
    else:
        cause = f"goes by the folder's name, {placement.name}"
    for name in sorted(_names(placement) & overrides.keys()):
        reaches_another = any(other.name == name and not other.source.plugin for other in setup.placements)
        if overrides[name] == "on" or reaches_another:
            continue
        where = setup.workspace.shorten(setup.settings.origins["skillOverrides", name])
        return Obstacle(
            f"{where} sets “{name}” to {overrides[name]}, but skillOverrides {cause}.",
            "Switch it off with skillshelf, which uses a way that works, or remove that entry.",
        )
    return None


def _switch_in_ignored_file(setup: ClaudeSetup, placement: Placement) -> Obstacle | None:
    """Returns a broken settings file whose text switches off the skill or its plugin."""
    if placement.source.plugin:
        key = placement.source.plugin
        value = "false"
    else:
        key = placement.name
        value = '"(?:off|name-only|user-invocable-only)"'
    for path, cause in setup.problems:
        is_ignored_settings = path in setup.places.settings_files and path not in setup.settings.layers
        if not is_ignored_settings:
            continue
        try:
            text = decoded(setup.disk.content(path))
        except UnreadableError:
            continue
        if re.search(rf'"{re.escape(key)}"\s*:\s*{value}', text):
            where = setup.workspace.shorten(path)
            return Obstacle(f"{where} has a switch for “{key}”, but the file is not used. {cause}", f"Mend {where}.")
    return None
