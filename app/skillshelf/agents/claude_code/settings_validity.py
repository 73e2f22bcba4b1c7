"""What the client demands of a settings file. The keys are in `settings_keys.toml`."""

import operator
import tomllib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from skillshelf.agents.claude_code.json_files import is_number, mapping, sequence

_TYPES: dict[str, Callable[[Any], bool]] = {
    "true or false": lambda value: isinstance(value, bool),
    "text": lambda value: isinstance(value, str),
    "a number": is_number,
    "a whole number": lambda value: is_number(value) and value == int(value),
    "a list": lambda value: isinstance(value, list),
    "null": lambda value: value is None,
    "a map": lambda value: isinstance(value, dict),
}
_BOUNDS = {"above": ("above", operator.gt), "least": ("at least", operator.ge), "most": ("at most", operator.le)}

# A fault in a hook that can block a tool voids the file, and so does such a hook outside `hooks`.
_BLOCKING_EVENTS = ("PreToolUse", "PermissionRequest")
_HOOK_NEEDS = {
    "command": ("command",),
    "prompt": ("prompt",),
    "agent": ("prompt",),
    "http": ("url",),
    "mcp_tool": ("server", "tool"),
}


@dataclass
class _Key:
    types: list[str] = field(default_factory=list)
    choices: list[str] = field(default_factory=list)
    bounds: dict[str, float] = field(default_factory=dict)
    required: list[str] = field(default_factory=list)
    inner: dict[str, "_Key"] = field(default_factory=dict)

    def at(self, path: str) -> "_Key":
        key = self
        for name in path.split("."):
            key = key.inner.setdefault(name, _Key())
        return key

    def unmet_demand(self, value: Any) -> str:
        if not self.types or (value is None and "null" in self.types):
            return ""
        if self.choices and value not in self.choices:
            return f"be {'one of ' * (len(self.choices) > 1)}{', '.join(self.choices)}"
        typed = any(_TYPES[name](value) for name in self.types)
        if not typed or not all(_BOUNDS[name][1](value, bound) for name, bound in self.bounds.items()):
            bounds = " and ".join(f"{_BOUNDS[name][0]} {bound}" for name, bound in self.bounds.items())
            return f"be {', or '.join(name for name in self.types if name != 'null')} {bounds}".strip()
        by_type = _HOOK_NEEDS.get(str(mapping(value).get("type")), ()) if "type" in self.required else ()
        return next((f"have “{name}”" for name in (*self.required, *by_type) if name not in value), "")


@cache
def _known_keys() -> _Key:
    tables, root = tomllib.loads(Path(__file__).with_name("settings_keys.toml").read_text("utf-8")), _Key()
    for name, paths in tables["types"].items():
        for path in paths:
            root.at(path).types.append(name)
    for table in ("choices", "bounds", "required"):
        for path, demand in tables[table].items():
            setattr(root.at(path), table, demand)
    return root


def _faults(values: Any, known: _Key, path: str) -> Iterator[str]:
    for name, value in mapping(values).items() or enumerate(sequence(values)):
        if key := known.inner.get(str(name)) or known.inner.get("*"):
            place = f"{path}[{name}]" if isinstance(name, int) else f"{path}.{name}".removeprefix(".")
            if demand := key.unmet_demand(value):
                yield f"{place} must {demand}."
            yield from _faults(value, key, place)


def invalid_value(values: dict[str, Any]) -> str:
    """Why the client would ignore a settings file with these values; empty if it would not."""
    if event := next((event for event in _BLOCKING_EVENTS if values.get(event)), ""):
        return f"{event} must be inside “hooks”."
    if any("hooks" in mapping(item) for item in sequence(values.get("hooks"))):
        return "hooks must be a map of events."
    return next(_faults(values, _known_keys(), ""), "") if values else ""
