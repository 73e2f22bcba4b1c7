"""Settings in JSON with comments."""

import json
import re
from typing import Any

from skillshelf.skills.agent import Problem
from skillshelf.skills.disk import Disk, Kind
from skillshelf.skills.errors import UnreadableError

# An unclosed string or comment runs to the end, so that no input is scanned twice.
_STRING = r'("(?:[^"\\]|\\.)*+"?)'
_COMMENT = re.compile(_STRING + r"|//[^\n]*|/\*.*?(?:\*/|\Z)", re.DOTALL)
_TRAILING_COMMA = re.compile(_STRING + r"|,(?=\s*+[\]}])", re.DOTALL)


def parse_jsonc(content: bytes, trailing_commas: bool = True) -> dict[str, Any]:
    """Raises `UnreadableError`."""
    text = _COMMENT.sub(_blanked, content.decode("utf-8-sig", "replace"))
    if trailing_commas:
        text = _TRAILING_COMMA.sub(_blanked, text)
    try:
        value = json.loads(text) if text.strip() else {}
    except (ValueError, RecursionError) as error:
        raise UnreadableError(f"It is not valid JSON: {error}.") from error
    if not isinstance(value, dict):
        raise UnreadableError("It is not a JSON object.")
    return value


def _blanked(found: re.Match[str]) -> str:
    """Spaces of the same shape, so that an error names the right line and column."""
    return found[1] or re.sub(r"[^\n]", " ", found[0])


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
