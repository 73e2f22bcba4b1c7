"""Reads the settings that bear on the catalog, and merges them as the client does."""

import re
from collections import ChainMap
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, cast

from skillshelf.agents.claude_code.client import CLIENT
from skillshelf.agents.claude_code.fields import is_true
from skillshelf.agents.claude_code.javascript import to_string
from skillshelf.agents.claude_code.json_files import mapping, read_object
from skillshelf.agents.claude_code.observations import Observations
from skillshelf.agents.claude_code.places import Places
from skillshelf.agents.claude_code.policy import Policy
from skillshelf.agents.claude_code.settings_validity import faults_in, invalid_value
from skillshelf.formats.jsonc import strings_at
from skillshelf.model.agent_setup import Problem
from skillshelf.model.disk import Disk, Kind

NO_BUNDLED_SKILLS = "CLAUDE_CODE_DISABLE_BUNDLED_SKILLS"
DEFAULT_DESCRIPTION_CAP = 1536
_RULE = re.compile(r"(?P<tool>\w+)(?:\((?P<pattern>.*)\))?", re.DOTALL)
_MERGED_KEYS = frozenset(
    {
        "skillOverrides",
        "enabledPlugins",
        "skillListingBudgetFraction",
        "skillListingMaxDescChars",
        "model",
        "env",
        "cleanupPeriodDays",
        "disableBundledSkills",
        "disableWorkflows",
        "enableWorkflows",
    }
)


class PermissionRule(NamedTuple):
    """Holds a rule such as `Bash(git log:*)`, and the file that sets it."""

    rule: str
    file: str

    def pattern(self, tool: str) -> str | None:
        """Returns what is in the brackets, `*` for the bare tool, or None for a rule about another tool."""
        found = _RULE.fullmatch(self.rule)
        if not found or found["tool"] != tool:
            return None
        if found["pattern"] is None:
            return "*"
        return found["pattern"]


@dataclass(frozen=True)
class Settings:
    """Holds the merged settings, and the files that they come from."""

    values: Mapping[str, Any]
    environment: Mapping[str, str]
    origins: Mapping[tuple[str, str], str]  # the file that decided each key of each map; under "" for a plain value
    layers: dict[str, dict[str, Any]]  # by file, later wins; without the files that the client ignores
    managed: tuple[str, ...]  # the files among them that the organisation sets
    policy: Policy
    shared_file: str = ""  # the project's settings.json, which a team commits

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
        return int(self.values.get("skillListingMaxDescChars", DEFAULT_DESCRIPTION_CAP))

    @property
    def bundled_skills(self) -> bool:
        if self.values.get("disableBundledSkills"):
            return False
        return not is_true(self.environment.get(NO_BUNDLED_SKILLS))

    def is_on(self, key: str) -> bool:
        """Returns whether a safeguard, `disableAllHooks` or `disableSkillShellExecution`, is on.

        The last file that sets it decides. `null` sets nothing, and the project's shared file cannot lift it.
        """
        for file, values in reversed(self.layers.items()):
            value = values.get(key)
            if value is True:
                return True
            if value is False and file != self.shared_file:
                return False
        return False

    @cached_property
    def denied_skills(self) -> list[PermissionRule]:
        """Returns the deny rules for the Skill tool. Every entry is held against them, and most users have none."""
        return [rule for rule in self.rules("deny") if rule.pattern("Skill") is not None]

    def rules(self, kind: str) -> list[PermissionRule]:
        """Returns the rules that `allow`, `ask` or `deny`. The lists of all the files add up."""
        rules = []
        for file, values in self.layers.items():
            if self.policy.own_rules_only and file not in self.managed:
                continue
            rules += [PermissionRule(rule, file) for rule in strings_at(values, "permissions", kind)]
        return rules


def read_settings(
    disk: Disk,
    places: Places,
    environment: Mapping[str, str],
    problems: list[Problem],
    observations: Observations,
) -> Settings:
    """Returns the settings of one project. Each file that the client ignores is added to the problems."""
    merged = _from_added_folders(disk, places, problems)
    layers, managed = _read_layers(disk, places, problems, observations)
    origins: dict[tuple[str, str], str] = {}
    for path, values in layers.items():
        for key in _MERGED_KEYS & values.keys():
            value = values[key]
            if isinstance(value, dict):
                merged[key] = merged.get(key, {}) | value
                origins |= {(key, name): path for name in value}
            elif value is not None:
                merged[key] = value
                origins[key, ""] = path
    variables = {name: to_string(value) for name, value in merged.pop("env", {}).items()}
    return Settings(
        values=merged,
        environment=ChainMap(variables, cast(dict[str, str], environment)),  # no copy: the hooks note what is read
        origins=origins,
        layers=layers,
        managed=tuple(managed),
        policy=Policy(managed),
        shared_file=places.shared_settings,
    )


def _from_added_folders(disk: Disk, places: Places, problems: list[Problem]) -> dict[str, Any]:
    """Returns the one setting that an added folder can give, `enabledPlugins`."""
    settings: dict[str, Any] = {}
    for path in places.added_settings:
        values = read_object(disk, path, problems, is_settings=True)
        if values and not invalid_value(values):
            settings.setdefault("enabledPlugins", {}).update(values.get("enabledPlugins", {}))
    return settings


def _read_layers(
    disk: Disk, places: Places, problems: list[Problem], observations: Observations
) -> tuple[dict[str, dict[str, Any]], dict[str, dict[str, Any]]]:
    """Returns, by file, the values that the client takes, and the managed files just as they are written.

    A missing file is an empty layer, as a switch may come to write it. The managed files are also kept whole, as the
    policy counts a restriction with a wrong value at its strictest.
    """
    layers = {}
    managed = {}
    for path in places.settings_files:
        is_missing = disk.kind(path) is Kind.MISSING
        values = {} if is_missing else read_object(disk, path, problems, is_settings=True)
        if values is None:  # it could not be read, and is among the problems
            continue
        if path in places.managed_settings:
            managed[path] = values
            # Of a managed file the client drops only what is wrong.
            values = {key: value for key, value in values.items() if not invalid_value({key: value})}
        accepted = observations.accepted_faults.get(path, ())
        if cause := invalid_value(values, accepted):
            problems.append(Problem(path, _why_ignored(cause, observations.newer_version)))
        else:
            layers[path] = _understood(values) if accepted else values
    return layers, managed


def _why_ignored(cause: str, newer_version: str) -> str:
    if not newer_version:
        return f"Claude Code ignores this whole file, because {cause}"
    return (
        f"Claude Code {CLIENT.version} ignores this whole file, because {cause} "
        f"Your version, {newer_version}, may accept it. The preview leaves the file out until a log shows it in use."
    )


def _understood(values: dict[str, Any]) -> dict[str, Any]:
    """Returns the settings without the values whose meaning is not known here. A map keeps its other members."""
    understood = {}
    for key, value in values.items():
        if isinstance(value, dict):
            value = {name: member for name, member in value.items() if not _has_unknown_value(key, name, member)}
        if not invalid_value({key: value}):
            understood[key] = value
    return understood


def _has_unknown_value(key: str, name: str, member: Any) -> bool:
    """Returns whether one member of a map is at fault itself, as against the map for lacking the others."""
    return any(fault.startswith(f"{key}.{name}") for fault in faults_in({key: {name: member}}))
