"""Settings in JSON with comments."""

import json
import re
from collections.abc import Iterator
from typing import Any, NoReturn

from skillshelf.model.agent_setup import Problem
from skillshelf.model.disk import Disk, Kind
from skillshelf.model.errors import UnreadableError

# An unclosed string or comment runs to the end, so that no input is scanned twice.
_STRING = r'("(?:[^"\\]|\\.)*+"?)'
COMMENT = re.compile(_STRING + r"|//[^\r\n]*|/\*.*?(?:\*/|\Z)", re.DOTALL)
TRAILING_COMMA = re.compile(_STRING + r"|,(?=\s*+[\]}])", re.DOTALL)


def blank(pattern: re.Pattern[str], text: str) -> str:
    """Outside strings. Spaces of the same shape keep every position, line and column."""
    return pattern.sub(lambda found: found[1] or re.sub(r"[^\r\n]", " ", found[0]), text)


def parse_object(text: str, comments: bool, trailing_commas: bool) -> dict[str, Any]:
    """Raises `ValueError` or `RecursionError`."""
    text = blank(COMMENT, text) if comments else text
    text = blank(TRAILING_COMMA, text) if trailing_commas else text
    values = json.loads(text if text.strip() else "{}", parse_constant=_refuse)
    if not isinstance(values, dict):
        raise ValueError("it is not an object")
    return values


def _refuse(word: str) -> NoReturn:
    raise ValueError(f"{word} is not a JSON value")


def parse_jsonc(content: bytes, trailing_commas: bool = True) -> dict[str, Any]:
    """Raises `UnreadableError`."""
    try:
        return parse_object(content.decode("utf-8-sig", "replace"), comments=True, trailing_commas=trailing_commas)
    except (ValueError, RecursionError) as error:
        raise UnreadableError(f"It is not valid JSON: {error}.") from error


def read_jsonc(disk: Disk, path: str, problems: list[Problem], trailing_commas: bool = True) -> dict[str, Any]:
    """Empty if the file is missing or broken; a broken one is added to the problems."""
    if disk.kind(path) is Kind.MISSING:
        return {}
    try:
        return parse_jsonc(disk.content(path), trailing_commas)
    except UnreadableError as error:
        problems.append(Problem(path, f"{error} The preview leaves this file out."))
        return {}


def value_at(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def strings_at(value: Any, *keys: str) -> list[str]:
    found = value_at(value, *keys)
    return [item for item in found if isinstance(item, str) and "\0" not in item] if isinstance(found, list) else []


def texts_in(value: Any) -> Iterator[str]:
    """At any depth."""
    waiting = [value]
    while waiting:
        match waiting.pop():
            case str(text):
                yield text
            case dict(inner):
                waiting += inner.values()
            case list(items):
                waiting += items
