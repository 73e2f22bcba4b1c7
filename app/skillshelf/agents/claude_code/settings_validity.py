"""Checks a settings file as the client does. The keys are in `settings_keys.toml`."""

import operator
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from skillshelf.agents.claude_code.client import read_data_file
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
_BOUND_TESTS = {"above": operator.gt, "least": operator.ge, "most": operator.le}
_BOUND_WORDS = {"above": "above", "least": "at least", "most": "at most"}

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
    """Holds what the client demands of one key, and of the keys inside it. `*` stands for any key or item."""

    types: list[str] = field(default_factory=list)
    choices: list[str] = field(default_factory=list)
    bounds: dict[str, float] = field(default_factory=dict)
    required: list[str] = field(default_factory=list)
    inner: dict[str, "_Key"] = field(default_factory=dict)

    def at(self, path: str) -> "_Key":
        """Returns the key at a dotted path, and adds it if it is new."""
        key = self
        for name in path.split("."):
            key = key.inner.setdefault(name, _Key())
        return key

    def unmet_demand(self, value: Any) -> str:
        """Returns the first demand that the value fails, in words that follow "must", or an empty text."""
        is_allowed_null = value is None and "null" in self.types
        if not self.types or is_allowed_null:
            return ""
        if self.choices and value not in self.choices:
            return self._choices_in_words()
        if not self._has_type_and_size(value):
            return self._types_in_words()
        for name in self._required_in(value):
            if name not in value:
                return f"have “{name}”"
        return ""

    def _has_type_and_size(self, value: Any) -> bool:
        if not any(_TYPES[name](value) for name in self.types):
            return False
        return all(_BOUND_TESTS[name](value, bound) for name, bound in self.bounds.items())

    def _required_in(self, value: Any) -> list[str]:
        """Returns the keys that the value must have. Those of a hook depend on its type."""
        if "type" not in self.required:
            return self.required
        hook_type = str(mapping(value).get("type"))
        return [*self.required, *_HOOK_NEEDS.get(hook_type, ())]

    def _choices_in_words(self) -> str:
        if len(self.choices) == 1:
            return f"be {self.choices[0]}"
        return f"be one of {', '.join(self.choices)}"

    def _types_in_words(self) -> str:
        types = ", or ".join(name for name in self.types if name != "null")
        bounds = " and ".join(f"{_BOUND_WORDS[name]} {bound}" for name, bound in self.bounds.items())
        return f"be {types} {bounds}".strip()


def invalid_value(values: dict[str, Any], accepted: Collection[str] = ()) -> str:
    """Returns why the client would ignore a settings file with these values, or an empty text.

    `accepted` holds the faults that the user's client is known not to mind.
    """
    return next((fault for fault in faults_in(values) if fault not in accepted), "")


def faults_in(values: dict[str, Any]) -> Iterator[str]:
    """Yields a sentence for each value for which the checked version of the client ignores a settings file."""
    if not values:
        return
    for event in _BLOCKING_EVENTS:
        if values.get(event):
            yield f"{event} must be inside “hooks”."
    if any("hooks" in mapping(item) for item in sequence(values.get("hooks"))):
        yield "hooks must be a map of events."
    yield from _faults(values, _known_keys(), path="")


@cache
def _known_keys() -> _Key:
    """Returns the tree of every key that the client checks."""
    tables = read_data_file("settings_keys.toml")
    root = _Key()
    for type_name, paths in tables["types"].items():
        for path in paths:
            root.at(path).types.append(type_name)
    for path, choices in tables["choices"].items():
        root.at(path).choices = choices
    for path, bounds in tables["bounds"].items():
        root.at(path).bounds = bounds
    for path, required in tables["required"].items():
        root.at(path).required = required
    return root


def _faults(container: Any, known: _Key, path: str) -> Iterator[str]:
    """Yields a sentence for each wrong value in a map or a list, at any depth."""
    for name, place, value in _members(container, path):
        key = known.inner.get(name) or known.inner.get("*")
        if not key:
            continue
        if demand := key.unmet_demand(value):
            yield f"{place} must {demand}."
        yield from _faults(value, key, place)


def _members(container: Any, path: str) -> Iterator[tuple[str, str, Any]]:
    """Yields the name, the whole path and the value of each member of a map or a list."""
    for name, value in mapping(container).items():
        yield name, f"{path}.{name}".removeprefix("."), value
    for index, value in enumerate(sequence(container)):
        yield str(index), f"{path}[{index}]", value
