"""The deny rules that refuse a listed skill, and the switches that the client passes over."""

import re
from contextlib import suppress

from skillshelf.agents.claude_code.loading import ClaudeSetup
from skillshelf.formats.encoding import decoded
from skillshelf.model.checks import Obstacle
from skillshelf.model.errors import UnreadableError
from skillshelf.model.placement import Placement


def _names(placement: Placement) -> set[str]:
    bare = placement.name.partition(":")[2] if placement.source.plugin else ""
    return {placement.name, placement.alias, bare} - {""}


def denial(setup: ClaudeSetup, placement: Placement) -> Obstacle | None:
    for permission in setup.settings.rules("deny"):
        rule, file = permission
        pattern = (permission.pattern("Skill") or "").removeprefix("/").removeprefix("skill:")
        is_prefix = pattern == "*" or pattern.endswith((":*", " *"))
        if any(name.startswith(pattern[:-2]) if is_prefix else name == pattern for name in _names(placement)):
            where = setup.workspace.shorten(file)
            explanation = f"permissions.deny in {where} holds {rule}, so each call by the model is refused."
            return Obstacle(explanation, f"Remove {rule} from permissions.deny in {where}.")
    return None


def ignored_switch(setup: ClaudeSetup, placement: Placement) -> Obstacle | None:
    settings, shorten, plugin = setup.settings, setup.workspace.shorten, placement.source.plugin
    fix = "Switch it off with skillshelf, which uses a way that works, or remove that entry."
    for name in sorted(_names(placement) & settings.overrides.keys()):
        reaches_one = any(other.name == name and not other.source.plugin for other in setup.placements)
        if (
            settings.overrides[name] != "on"
            and not reaches_one
            and (plugin or placement.name not in settings.overrides)
        ):
            where = shorten(settings.origins["skillOverrides", name])
            cause = "does not reach a plugin's skills" if plugin else f"goes by the folder's name, {placement.name}"
            return Obstacle(f"{where} sets “{name}” to {settings.overrides[name]}, but skillOverrides {cause}.", fix)
    key, value = (plugin, "false") if plugin else (placement.name, '"(?:off|name-only|user-invocable-only)"')
    for path, cause in setup.problems:
        if path in setup.places.settings_files and path not in settings.layers:
            with suppress(UnreadableError):
                if re.search(rf'"{re.escape(key)}"\s*:\s*{value}', decoded(setup.disk.content(path))):
                    explanation = f"{shorten(path)} has a switch for “{key}”, but the file is not used. {cause}"
                    return Obstacle(explanation, f"Mend {shorten(path)}.")
    return None
