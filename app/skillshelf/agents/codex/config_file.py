"""One config.toml. Whatever is wrong in it stops the client from starting."""

from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any

from skillshelf.agents.codex.client import user_config
from skillshelf.formats import toml_text
from skillshelf.model.agent_setup import Problem, Workspace
from skillshelf.model.disk import Disk, Kind
from skillshelf.model.errors import UnreadableError

Table = dict[str, Any]
_Rule = tuple[Callable[[Any], bool], str]

_TEXT: _Rule = (lambda value: isinstance(value, str), "must be a string")
_BOOLEAN: _Rule = (lambda value: isinstance(value, bool), "must be true or false")
_TABLE: _Rule = (lambda value: isinstance(value, dict), "must be a table")
# The keys that bear on skills. `*` stands for any key of a table.
_RULES: dict[str, _Rule] = {
    "model": _TEXT,
    "model_catalog_json": _TEXT,
    "model_context_window": (lambda value: type(value) is int, "must be a whole number"),
    "profile": (lambda _: False, "is no longer supported"),
    "project_root_markers": (
        lambda value: isinstance(value, list) and all(isinstance(marker, str) for marker in value),
        "must be a list of strings",
    ),
    "features": _TABLE,
    "features.omit_skill_descriptions": _BOOLEAN,
    "features.compress_skill_paths": _BOOLEAN,
    "features.plugins": _BOOLEAN,
    "plugins": _TABLE,
    "plugins.*": _TABLE,
    "plugins.*.enabled": _BOOLEAN,
    "projects": _TABLE,
    "projects.*": _TABLE,
    "projects.*.trust_level": (lambda value: value in ("trusted", "untrusted"), "must be trusted or untrusted"),
    "skills": _TABLE,
    "skills.bundled": _TABLE,
    "skills.bundled.enabled": _BOOLEAN,
    "skills.include_instructions": _BOOLEAN,
    "skills.max_context_tokens": (lambda value: type(value) is int and value > 0, "must be a whole number above 0"),
    "skills.config": (
        lambda value: isinstance(value, list) and all(map(_is_entry, value)),
        "needs enabled = true or false in every entry, and a string as its name or path",
    ),
}


def _parse(content: bytes) -> Table:
    try:
        return toml_text.parse(content.decode("utf-8-sig"))
    except (ValueError, RecursionError) as error:
        raise UnreadableError(f"It is not valid TOML: {error}.") from error


def read_config_file(disk: Disk, path: str, problems: list[Problem]) -> Table:
    """The file's usable values, which callers share and must not change. Its faults are added to the problems."""
    if disk.kind(path) is Kind.MISSING:
        return {}
    try:
        table, faults = _checked(disk.content(path))
    except UnreadableError as error:
        table, faults = {}, [str(error)]
    problems += [Problem(path, f"Codex will not start until this is mended. {fault}") for fault in faults]
    return table


@lru_cache(maxsize=16)  # every what-if loads the config again, and it can hold thousands of rules
def _checked(content: bytes) -> tuple[Table, list[str]]:
    table, faults = _parse(content), []
    for pattern, (is_valid, demand) in _RULES.items():
        for holder, keys in list(_matches(table, pattern.split("."), ())):
            if not is_valid(holder[keys[-1]]):
                faults.append(f"{'.'.join(keys)} {demand}.")
                del holder[keys[-1]]
    return table, faults


def _matches(table: Table, pattern: list[str], above: tuple[str, ...]) -> Iterator[tuple[Table, tuple[str, ...]]]:
    first, *rest = pattern
    for key in table if first == "*" else table.keys() & {first}:
        if rest:
            yield from _matches(table[key], rest, (*above, key))
        else:
            yield table, (*above, key)


def _is_entry(entry: Any) -> bool:
    return (
        isinstance(entry, dict)
        and isinstance(entry.get("enabled"), bool)
        and all(isinstance(entry.get(key, ""), str) for key in ("name", "path"))
    )


def recorded_folders(disk: Disk, workspace: Workspace) -> list[str]:
    """The client records each folder that the user chose to trust, or not to."""
    return list(read_config_file(disk, user_config(workspace), problems=[]).get("projects", ()))
