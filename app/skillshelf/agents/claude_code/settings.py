"""The settings that bear on the catalog, merged as the client merges them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from skillshelf.agents.claude_code.javascript import to_string
from skillshelf.agents.claude_code.json_files import is_number, mapping, read_object
from skillshelf.agents.claude_code.places import Places
from skillshelf.model.disk import Disk, Kind
from skillshelf.model.loadout import Problem

OVERRIDES = ("on", "name-only", "user-invocable-only", "off")
_PERMISSION_MODES = ("default", "manual", "acceptEdits", "plan", "auto", "dontAsk", "bypassPermissions")


def _is(*kinds: type) -> Callable[[Any], bool]:
    return lambda value: isinstance(value, kinds)


def _map_of(valid: Callable[[Any], bool]) -> Callable[[Any], bool]:
    return lambda value: isinstance(value, dict) and all(map(valid, value.values()))


def _valid_permissions(value: Any) -> bool:
    lists = ("allow", "deny", "ask", "additionalDirectories")
    return (
        isinstance(value, dict)
        and all(isinstance(value.get(key, []), list) for key in lists)
        and value.get("defaultMode", "default") in _PERMISSION_MODES
    )


# The keys seen to void a whole file when their value is wrong, and what each must be.
_RULES: dict[str, tuple[Callable[[Any], bool], str]] = {
    "skillOverrides": (_map_of(lambda state: state in OVERRIDES), f"a map of names to {', '.join(OVERRIDES)}"),
    "enabledPlugins": (_map_of(_is(bool, list)), "a map of plugins to true or false"),
    "skillListingBudgetFraction": (lambda v: is_number(v) and 0 < v <= 1, "a number above 0 and at most 1"),
    "skillListingMaxDescChars": (lambda v: is_number(v) and v > 0 and v == int(v), "a whole number above 0"),
    "permissions": (_valid_permissions, "a map of lists of rules, with a known defaultMode"),
    "cleanupPeriodDays": (is_number, "a number"),
    **dict.fromkeys(("model", "outputStyle"), (_is(str), "text")),
    **dict.fromkeys(("env", "statusLine"), (_is(dict), "a map")),
    **dict.fromkeys(
        ("disableBundledSkills", "includeCoAuthoredBy", "alwaysThinkingEnabled"), (_is(bool), "true or false")
    ),
}


@dataclass(frozen=True)
class Settings:
    values: Mapping[str, Any]
    environment: Mapping[str, str]
    origins: Mapping[tuple[str, str], str]  # the file that decided each key of each map
    layers: dict[str, dict[str, Any]]  # by file, later wins; without the files that the client ignores

    @property
    def overrides(self) -> Mapping[str, str]:
        return mapping(self.values.get("skillOverrides"))

    @property
    def plugins(self) -> Mapping[str, Any]:
        return mapping(self.values.get("enabledPlugins"))

    @property
    def fraction(self) -> float:
        return float(self.values.get("skillListingBudgetFraction", 0.01))

    @property
    def description_cap(self) -> int:
        return int(self.values.get("skillListingMaxDescChars", 1536))

    @property
    def bundled_skills(self) -> bool:
        return not self.values.get("disableBundledSkills", False)


def invalid_value(values: Mapping[str, Any]) -> str:
    """Why the client would ignore a settings file with these values; empty if it would not."""
    wrong = (
        f"{key} must be {what}." for key, (valid, what) in _RULES.items() if key in values and not valid(values[key])
    )
    return next(wrong, "")


def read_settings(disk: Disk, places: Places, environment: Mapping[str, str], problems: list[Problem]) -> Settings:
    merged: dict[str, Any] = {}
    origins: dict[tuple[str, str], str] = {}
    layers = {}
    for path in places.settings_files:
        values = {} if disk.kind(path) is Kind.MISSING else read_object(disk, path, problems)
        if values is None:
            continue
        if cause := invalid_value(values):
            problems.append(Problem(path, f"Claude Code ignores this whole file, because {cause}"))
            continue
        layers[path] = values
        for key in _RULES.keys() & values.keys():
            value = values[key]
            merged[key] = merged.get(key, {}) | value if isinstance(value, dict) else value
            origins |= {(key, name): path for name in mapping(value)}
    from_files = {name: to_string(value) for name, value in merged.pop("env", {}).items()}
    return Settings(merged, {**environment, **from_files}, origins, layers)
