"""What stands between a listed skill and its start, and the switches that the client passes over."""

import re
from collections.abc import Iterator
from contextlib import suppress
from fnmatch import fnmatchcase

from skillshelf.agents.claude_code.json_files import mapping, sequence
from skillshelf.agents.claude_code.loadout import ClaudeLoadout
from skillshelf.agents.claude_code.runs import what_it_runs
from skillshelf.model.checks import Obstacle
from skillshelf.model.errors import UnreadableError
from skillshelf.model.placement import Placement

_RULE = re.compile(r"(\w+)(?:\((.*)\))?", re.DOTALL)
_BETWEEN_COMMANDS = re.compile(r"&&|\|\|?|[;\n]")
_QUOTED = re.compile(r"'[^']*'|\"[^\"]*\"")
# The usual ones among those that the client runs unasked. Its own list is longer, and depends on their arguments.
_READ_ONLY = re.compile(
    r"(?:cat|cd|cut|date|echo|false|find|grep|head|ls|printf|pwd|sort|tail|test|tr|true|uname|uniq|wc|which|whoami"
    r"|git (?:branch|diff|log|ls-files|remote|rev-parse|show|status)|node --version)(?:\s|$)"
)


def _rules(loadout: ClaudeLoadout, kind: str) -> Iterator[tuple[str, str]]:
    """Each with its file. The lists of all files add up."""
    for file, values in loadout.settings.layers.items():
        rules = sequence(mapping(values.get("permissions")).get(kind))
        yield from ((rule, file) for rule in rules if isinstance(rule, str))


def _pattern(rule: str, tool: str) -> str | None:
    """None for a rule about another tool."""
    found = _RULE.fullmatch(rule)
    return None if not found or found[1] != tool else "*" if found[2] is None else found[2]


def _names(placement: Placement) -> set[str]:
    bare = placement.name.partition(":")[2] if placement.source.plugin else ""
    return {placement.name, placement.alias, bare} - {""}


def denial(loadout: ClaudeLoadout, placement: Placement) -> Obstacle | None:
    for rule, file in _rules(loadout, "deny"):
        pattern = (_pattern(rule, "Skill") or "").removeprefix("/").removeprefix("skill:")
        is_prefix = pattern == "*" or pattern.endswith((":*", " *"))
        if any(name.startswith(pattern[:-2]) if is_prefix else name == pattern for name in _names(placement)):
            where = loadout.workspace.shorten(file)
            explanation = f"permissions.deny in {where} holds {rule}, so each call by the model is refused."
            return Obstacle(explanation, f"Remove {rule} from permissions.deny in {where}.")
    return None


def ignored_switch(loadout: ClaudeLoadout, placement: Placement) -> Obstacle | None:
    settings, shorten, plugin = loadout.settings, loadout.workspace.shorten, placement.source.plugin
    fix = "Switch it off with skillshelf, which uses a way that works, or remove that entry."
    for name in sorted(_names(placement) & settings.overrides.keys()):
        reaches_one = any(other.name == name and not other.source.plugin for other in loadout.placements)
        if (
            settings.overrides[name] != "on"
            and not reaches_one
            and (plugin or placement.name not in settings.overrides)
        ):
            where = shorten(settings.origins["skillOverrides", name])
            cause = "does not reach a plugin's skills" if plugin else f"goes by the folder's name, {placement.name}"
            return Obstacle(f"{where} sets “{name}” to {settings.overrides[name]}, but skillOverrides {cause}.", fix)
    key, value = (plugin, "false") if plugin else (placement.name, '"(?:off|name-only|user-invocable-only)"')
    for path, cause in loadout.problems:
        if path in loadout.places.settings_files and path not in settings.layers:
            with suppress(UnreadableError):
                if re.search(rf'"{re.escape(key)}"\s*:\s*{value}', loadout.disk.content(path).decode(errors="replace")):
                    explanation = f"{shorten(path)} has a switch for “{key}”, but the file is not used. {cause}"
                    return Obstacle(explanation, f"Mend {shorten(path)}.")
    return None


def failing_start(loadout: ClaudeLoadout, placement: Placement, has_failed: bool) -> Obstacle | None:
    layers = loadout.settings.layers.values()
    shell = [values["disableSkillShellExecution"] for values in layers if "disableSkillShellExecution" in values]
    if not placement.path or shell[-1:] == [True]:
        return None
    try:
        runs = what_it_runs(loadout.disk, placement.file)
    except UnreadableError:
        return None
    rules = [*runs.tools, *(rule for rule, _ in _rules(loadout, "allow"))]
    allowed = [pattern for rule in rules if (pattern := _pattern(rule, "Bash"))]
    asking = [command for command in runs.substitutions if not _is_allowed(command, allowed)]
    modes = [mode for values in layers if (mode := mapping(values.get("permissions")).get("defaultMode"))]
    if asking and (has_failed or modes[-1:] != ["bypassPermissions"]):
        return Obstacle(
            f"Claude Code runs the substitution !`{asking[0][:200]}` as the skill loads, even inside a code block. "
            "Neither allowed-tools nor permissions.allow covers it. Unless it is approved, the skill does not start.",
            "If it is only an example, put a space after the !. If it is meant to run, add it to allowed-tools.",
        )
    if has_failed and runs.substitutions:
        commands = ", ".join(f"!`{command[:200]}`" for command in runs.substitutions[:3])
        return Obstacle(
            f"If a substitution is refused or exits with an error, the skill does not start. It has {commands}.",
            "Run each in the project's folder, and mend or remove the one that fails.",
        )
    return None


def _is_allowed(command: str, patterns: list[str]) -> bool:
    """A pattern that ends in a wildcard also covers the command without arguments."""
    patterns = [re.sub(r":\*$", " *", pattern).replace("[", "[[]") for pattern in patterns]
    patterns += [pattern.removesuffix(" *") for pattern in patterns]

    def is_covered(part: str) -> bool:
        return any(fnmatchcase(part, pattern) for pattern in patterns)

    unquoted = _QUOTED.sub(lambda quoted: _BETWEEN_COMMANDS.sub(" ", quoted[0]), command)
    parts = filter(None, map(str.strip, _BETWEEN_COMMANDS.split(unquoted)))
    return command in patterns or all(is_covered(p) or (_READ_ONLY.match(p) and "$(" not in p) for p in parts)
