"""The rules of the Agent Skills specification for a SKILL.md's fields."""

import unicodedata
from collections.abc import Iterator, Mapping
from typing import Any

from skillshelf.analysis.findings.causes import quoted
from skillshelf.model.checks import Fault

_NAME_LIMIT = 64
_DESCRIPTION_LIMIT = 1024
_COMPATIBILITY_LIMIT = 500


def breaches(name: str, description: str, fields: Mapping[str, Any]) -> Iterator[tuple[Fault, str]]:
    if not name:
        yield Fault.NO_NAME, _absent("name", fields)
    elif len(name) > _NAME_LIMIT:
        yield Fault.LONG_NAME, f"It has {len(name):,} characters."
    elif flaw := _flaw(_normal(name)):
        yield Fault.NAME_FORM, f"{quoted(name)} has {flaw}."
    if not description:
        yield Fault.NO_DESCRIPTION, _absent("description", fields)
    elif len(description) > _DESCRIPTION_LIMIT:
        yield Fault.LONG_DESCRIPTION, f"It has {len(description):,} characters."
    compatibility = fields.get("compatibility") or ""
    if not isinstance(compatibility, str):
        yield Fault.COMPATIBILITY, "It is a list or a map."
    elif len(compatibility.strip()) > _COMPATIBILITY_LIMIT:
        yield Fault.COMPATIBILITY, f"It has {len(compatibility.strip()):,} characters."


def name_mismatch(name: str, folder: str) -> str:
    """Empty if there is none."""
    if not name or name == folder or _normal(name) == _normal(folder):
        return ""
    return f"The name is {quoted(name)} and the folder is {quoted(folder)}."


def _normal(name: str) -> str:
    """macOS stores accented letters in folder names decomposed."""
    return unicodedata.normalize("NFC", name)


def _absent(key: str, fields: Mapping[str, Any]) -> str:
    if isinstance(fields.get(key), list | dict):
        return f"YAML reads the {key} as a list or a map. Put quotes around it."
    return f"The frontmatter has no {key}."


def _flaw(name: str) -> str:
    if name != name.lower():
        return "capital letters"
    if other := next((character for character in name if not character.isalnum() and character != "-"), ""):
        return "a space" if other.isspace() else f"the character “{other}”"
    return "" if all(name.split("-")) else "a hyphen at one end, or two in a row"
