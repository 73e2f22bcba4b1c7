"""The client's config files, as far as they bear on skills."""

from fnmatch import fnmatchcase
from typing import Any, NamedTuple

from skillshelf.agents.opencode.places import config_files
from skillshelf.formats.jsonc import read_jsonc, strings_at, value_at
from skillshelf.model.disk import Disk
from skillshelf.model.loadout import Problem, Workspace


class Rule(NamedTuple):
    pattern: str
    action: str
    file: str


class Settings(NamedTuple):
    rules: list[Rule]  # later wins
    paths: list[str]
    has_urls: bool

    def denial(self, name: str) -> Rule | None:
        rule = next((rule for rule in reversed(self.rules) if _matches(name, rule.pattern)), None)
        return rule if rule and rule.action == "deny" else None


def read_settings(disk: Disk, workspace: Workspace, problems: list[Problem]) -> Settings:
    # Files merge key by key, so a rule that a later file repeats keeps its first position.
    permissions: dict[str, dict[str, Rule]] = {}
    paths, has_urls = [], False
    for file in config_files(disk, workspace):
        config = read_jsonc(disk, file, problems)
        for tool, value in _by_pattern(config.get("permission")).items():
            rules = {pattern: Rule(pattern, str(action), file) for pattern, action in _by_pattern(value).items()}
            permissions[tool] = permissions.get(tool, {}) | rules if isinstance(value, dict) else rules
        if value_at(config, "skills", "paths") is not None:
            paths = strings_at(config, "skills", "paths")
        has_urls = has_urls or bool(strings_at(config, "skills", "urls"))
    in_order = [rule for tool, rules in permissions.items() if _matches("skill", tool) for rule in rules.values()]
    return Settings(in_order, paths, has_urls)


def _by_pattern(value: Any) -> dict[str, Any]:
    """A bare action stands for every name."""
    return value if isinstance(value, dict) else {"*": value} if isinstance(value, str) else {}


def _matches(name: str, pattern: str) -> bool:
    """Only `*` and `?` are special."""
    return fnmatchcase(name, pattern.replace("[", "[[]")) if "*" in pattern or "?" in pattern else name == pattern
