"""Reads the client's JSON files as strictly as it does."""

import codecs
import json
from typing import Any, NoReturn

from skillshelf.model.agent_setup import Problem
from skillshelf.model.disk import Disk, Kind
from skillshelf.model.errors import UnreadableError


def settings_text(content: bytes) -> str:
    """Decodes a settings file. Of the client's files only these may be UTF-16, as Windows PowerShell writes it."""
    encoding = "utf-16" if content.startswith(codecs.BOM_UTF16_LE) else "utf-8-sig"
    return content.decode(encoding, "replace")


def parse_object(content: bytes, is_settings: bool = False) -> dict[str, Any]:
    """Returns the JSON object in a file, or raises `UnreadableError`. A blank file is an empty object."""
    text = settings_text(content) if is_settings else content.decode("utf-8-sig", "replace")
    try:
        value = json.loads(text.strip() or "{}", parse_constant=_refuse)
    except json.JSONDecodeError as error:
        raise UnreadableError(
            f"It is not valid JSON at line {error.lineno}, column {error.colno}: {error.msg}. "
            "Comments and trailing commas are not allowed."
        ) from error
    except (ValueError, RecursionError) as error:
        raise UnreadableError(f"It is not valid JSON: {error}.") from error
    if not isinstance(value, dict):
        raise UnreadableError("It is not a JSON object.")
    return value


def _refuse(word: str) -> NoReturn:
    raise ValueError(f"{word} is not a JSON value")


def read_object(disk: Disk, path: str, problems: list[Problem], is_settings: bool = False) -> dict[str, Any] | None:
    """Returns None if the file is missing or broken. A broken one is added to the problems."""
    if disk.kind(path) is Kind.MISSING:
        return None
    try:
        return parse_object(disk.content(path), is_settings)
    except UnreadableError as error:
        problems.append(Problem(path, f"Claude Code ignores this whole file. {error}"))
        return None


def mapping(value: Any) -> dict[str, Any]:
    """Returns the value if it is a map, and otherwise an empty one."""
    return value if isinstance(value, dict) else {}


def sequence(value: Any) -> list[Any]:
    """Returns the value if it is a list, and otherwise an empty one."""
    return value if isinstance(value, list) else []


def is_number(value: Any) -> bool:
    """Returns whether the value is a number that is safe to calculate with."""
    return isinstance(value, int | float) and not isinstance(value, bool) and abs(value) < 1e300
