"""Reads settings in JSON with comments, and takes values from them without trusting their shape."""

import json
import re
from collections.abc import Iterator
from typing import Any, NoReturn

from skillshelf.model.agent_setup import Problem
from skillshelf.model.disk import Disk, Kind
from skillshelf.model.errors import UnreadableError

# Both patterns also match each string, as group 1, so that nothing inside a string is taken for syntax.
# An unclosed string or comment runs to the end, so that no input is scanned twice.
_STRING = r'("(?:[^"\\]|\\.)*+"?)'
COMMENT = re.compile(_STRING + r"|//[^\r\n]*|/\*.*?(?:\*/|\Z)", re.DOTALL)
TRAILING_COMMA = re.compile(_STRING + r"|,(?=\s*+[\]}])", re.DOTALL)


def blank(pattern: re.Pattern[str], text: str) -> str:
    """Returns the text with spaces in place of each match outside a string. Every line and column stays."""
    return pattern.sub(_blank_unless_string, text)


def _blank_unless_string(found: re.Match[str]) -> str:
    if string := found[1]:
        return string
    return re.sub(r"[^\r\n]", " ", found[0])


def parse_object(text: str, comments: bool, trailing_commas: bool) -> dict[str, Any]:
    """Returns the JSON object in the text, or an empty one for no text. Raises `ValueError` or `RecursionError`."""
    if comments:
        text = blank(COMMENT, text)
    if trailing_commas:
        text = blank(TRAILING_COMMA, text)
    if not text.strip():
        return {}
    values = json.loads(text, parse_constant=_refuse_constant)
    if not isinstance(values, dict):
        raise ValueError("it is not an object")
    return values


def _refuse_constant(word: str) -> NoReturn:
    """Refuses NaN and Infinity, which Python's parser would accept."""
    raise ValueError(f"{word} is not a JSON value")


def parse_jsonc(content: bytes, trailing_commas: bool = True) -> dict[str, Any]:
    """Returns the JSON object in a file's bytes. Raises `UnreadableError`."""
    text = content.decode("utf-8-sig", "replace")
    try:
        return parse_object(text, comments=True, trailing_commas=trailing_commas)
    except (ValueError, RecursionError) as error:
        raise UnreadableError(f"It is not valid JSON: {error}.") from error


def read_jsonc(disk: Disk, path: str, problems: list[Problem], trailing_commas: bool = True) -> dict[str, Any]:
    """Returns a file's values, or none if it is missing or broken. A broken file is added to the problems."""
    if disk.kind(path) is Kind.MISSING:
        return {}
    try:
        return parse_jsonc(disk.content(path), trailing_commas)
    except UnreadableError as error:
        problems.append(Problem(path, f"{error} The preview leaves this file out."))
        return {}


def value_at(value: Any, *keys: str) -> Any:
    """Returns the value under the nested keys, or None if they lead nowhere."""
    for key in keys:
        if not isinstance(value, dict):
            return None
        value = value.get(key)
    return value


def strings_at(value: Any, *keys: str) -> list[str]:
    """Returns the strings of the list under the nested keys, less any with a NUL, which no path can hold."""
    items = value_at(value, *keys)
    if not isinstance(items, list):
        return []
    return [item for item in items if isinstance(item, str) and "\0" not in item]


def texts_in(value: Any) -> Iterator[str]:
    """Yields every string among the values, at any depth."""
    waiting = [value]
    while waiting:
        match waiting.pop():
            case str(text):
                yield text
            case dict(inner):
                waiting += inner.values()
            case list(items):
                waiting += items
