"""Reads one config.toml. Whatever is wrong in it stops the client from starting."""

from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from skillshelf.agents.codex.client import user_config
from skillshelf.formats import toml_text
from skillshelf.model.agent_setup import Problem, Workspace
from skillshelf.model.disk import Disk, Kind
from skillshelf.model.errors import UnreadableError

Table = dict[str, Any]


class _Requirement(NamedTuple):
    """Says what the client demands of one setting."""

    is_met: Callable[[Any], bool]
    wording: str  # completes a sentence that starts with the setting's name


def _is_whole_number(value: Any) -> bool:
    return type(value) is int  # a bool would pass isinstance


def _is_above_zero(value: Any) -> bool:
    return _is_whole_number(value) and value > 0


def _is_list_of_strings(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) for item in value)


def _is_list_of_skill_rules(value: Any) -> bool:
    return isinstance(value, list) and all(_is_skill_rule(entry) for entry in value)


def _is_skill_rule(entry: Any) -> bool:
    return (
        isinstance(entry, dict)
        and isinstance(entry.get("enabled"), bool)
        and isinstance(entry.get("name", ""), str)
        and isinstance(entry.get("path", ""), str)
    )


_TEXT = _Requirement(lambda value: isinstance(value, str), "must be a string")
_BOOLEAN = _Requirement(lambda value: isinstance(value, bool), "must be true or false")
_TABLE = _Requirement(lambda value: isinstance(value, dict), "must be a table")
_TRUST_LEVEL = _Requirement(lambda value: value in ("trusted", "untrusted"), "must be trusted or untrusted")
_UNSUPPORTED = _Requirement(lambda value: False, "is no longer supported")

# These are the keys that bear on skills. `*` stands for any key of a table.
# A table comes before its keys, so that it is known to be one when they are looked up.
_REQUIREMENTS = {
    "model": _TEXT,
    "model_catalog_json": _TEXT,
    "model_context_window": _Requirement(_is_whole_number, "must be a whole number"),
    "profile": _UNSUPPORTED,
    "project_root_markers": _Requirement(_is_list_of_strings, "must be a list of strings"),
    "features": _TABLE,
    "features.omit_skill_descriptions": _BOOLEAN,
    "features.compress_skill_paths": _BOOLEAN,
    "features.plugins": _BOOLEAN,
    "plugins": _TABLE,
    "plugins.*": _TABLE,
    "plugins.*.enabled": _BOOLEAN,
    "projects": _TABLE,
    "projects.*": _TABLE,
    "projects.*.trust_level": _TRUST_LEVEL,
    "skills": _TABLE,
    "skills.bundled": _TABLE,
    "skills.bundled.enabled": _BOOLEAN,
    "skills.include_instructions": _BOOLEAN,
    "skills.max_context_tokens": _Requirement(_is_above_zero, "must be a whole number above 0"),
    "skills.config": _Requirement(
        _is_list_of_skill_rules,
        "needs enabled = true or false in every entry, and a string as its name or path",
    ),
}


def read_config_file(disk: Disk, path: str, problems: list[Problem]) -> Table:
    """Returns the file's usable values, which callers share and must not change. Its faults go to the problems."""
    if disk.kind(path) is Kind.MISSING:
        return {}
    try:
        table, faults = _values_and_faults(disk.content(path))
    except UnreadableError as error:
        table = {}
        faults = [str(error)]
    for fault in faults:
        problems.append(Problem(path, f"Codex will not start until this is mended. {fault}"))
    return table


def recorded_folders(disk: Disk, workspace: Workspace) -> list[str]:
    """Returns each folder that the user chose to trust, or not to."""
    table = read_config_file(disk, user_config(workspace), problems=[])
    return list(table.get("projects", ()))


@lru_cache(maxsize=16)  # every simulation loads the config again, and it can hold thousands of rules
def _values_and_faults(content: bytes) -> tuple[Table, list[str]]:
    """Returns the values less those that the client refuses, and a sentence on each of those."""
    table = _parse(content)
    faults = []
    for pattern, requirement in _REQUIREMENTS.items():
        matches = list(_matches(table, pattern.split("."), above=()))
        for holder, keys in matches:
            key = keys[-1]
            if not requirement.is_met(holder[key]):
                faults.append(f"{'.'.join(keys)} {requirement.wording}.")
                del holder[key]
    return table, faults


def _parse(content: bytes) -> Table:
    try:
        return toml_text.parse(content.decode("utf-8-sig"))
    except (ValueError, RecursionError) as error:
        raise UnreadableError(f"It is not valid TOML: {error}.") from error


def _matches(table: Table, pattern: list[str], above: tuple[str, ...]) -> Iterator[tuple[Table, tuple[str, ...]]]:
    """Yields, for each setting that the pattern matches, the table that holds it and its keys from the top."""
    first, *rest = pattern
    if first == "*":
        matching_keys = list(table)
    elif first in table:
        matching_keys = [first]
    else:
        return
    for key in matching_keys:
        keys = (*above, key)
        if rest:
            yield from _matches(table[key], rest, keys)
        else:
            yield table, keys
