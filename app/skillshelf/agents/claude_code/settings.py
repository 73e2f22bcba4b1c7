"""The settings that bear on the catalog, merged as the client merges them."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from skillshelf.agents.claude_code.fields import is_true
from skillshelf.agents.claude_code.javascript import to_string
from skillshelf.agents.claude_code.json_files import mapping, read_object
from skillshelf.agents.claude_code.places import Places
from skillshelf.agents.claude_code.policy import Policy
from skillshelf.agents.claude_code.settings_validity import invalid_value
from skillshelf.formats.jsonc import strings_at
from skillshelf.model.agent_setup import Problem
from skillshelf.model.disk import Disk, Kind

NO_BUNDLED_SKILLS = "CLAUDE_CODE_DISABLE_BUNDLED_SKILLS"
_RULE = re.compile(r"(\w+)(?:\((.*)\))?", re.DOTALL)
_MERGED = frozenset(
    {"skillOverrides", "enabledPlugins", "skillListingBudgetFraction", "skillListingMaxDescChars", "model", "env",
     "cleanupPeriodDays", "disableBundledSkills", "disableWorkflows", "enableWorkflows"}
)  # fmt: skip


class PermissionRule(NamedTuple):
    rule: str
    file: str

    def pattern(self, tool: str) -> str | None:
        """None for a rule about another tool."""
        found = _RULE.fullmatch(self.rule)
        return None if not found or found[1] != tool else "*" if found[2] is None else found[2]


@dataclass(frozen=True)
class Settings:
    values: Mapping[str, Any]
    environment: Mapping[str, str]
    origins: Mapping[tuple[str, str], str]  # the file that decided each key of each map; under "" for a plain value
    layers: dict[str, dict[str, Any]]  # by file, later wins; without the files that the client ignores
    managed: tuple[str, ...]  # the files among them that the organisation sets
    policy: Policy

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
        return not (self.values.get("disableBundledSkills") or is_true(self.environment.get(NO_BUNDLED_SKILLS)))

    def is_on(self, key: str) -> bool:
        """By the last file that has the key."""
        return next((values[key] for values in reversed(self.layers.values()) if key in values), None) is True

    def rules(self, kind: str) -> list[PermissionRule]:
        """Those that allow, ask or deny. The files' lists add up."""
        layers = (layer for layer in self.layers.items() if layer[0] in self.managed or not self.policy.own_rules_only)
        return [PermissionRule(r, file) for file, values in layers for r in strings_at(values, "permissions", kind)]


def read_settings(disk: Disk, places: Places, environment: Mapping[str, str], problems: list[Problem]) -> Settings:
    merged: dict[str, Any] = {}
    origins: dict[tuple[str, str], str] = {}
    layers, managed = {}, {}
    for path in places.added_settings:
        if (added := read_object(disk, path, problems, is_settings=True)) and not invalid_value(added):
            merged.setdefault("enabledPlugins", {}).update(added.get("enabledPlugins", {}))
    for path in places.settings_files:
        values = {} if disk.kind(path) is Kind.MISSING else read_object(disk, path, problems, is_settings=True)
        if values is None:
            continue
        if path in places.managed_settings:  # of these the client drops only what is wrong
            managed[path] = values
            values = {key: value for key, value in values.items() if not invalid_value({key: value})}
        if cause := invalid_value(values):
            problems.append(Problem(path, f"Claude Code ignores this whole file, because {cause}"))
            continue
        layers[path] = values
        for key in _MERGED & values.keys():
            if (value := values[key]) is None:
                continue
            merged[key] = merged.get(key, {}) | value if isinstance(value, dict) else value
            origins |= {(key, name): path for name in (value if isinstance(value, dict) else ("",))}
    from_files = {name: to_string(value) for name, value in merged.pop("env", {}).items()}
    return Settings(merged, {**environment, **from_files}, origins, layers, tuple(managed), Policy(managed))
