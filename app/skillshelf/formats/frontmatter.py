"""Finds the frontmatter between two lines of dashes, and reads its fields as YAML 1.2."""

import json
import re
from typing import Any, NamedTuple

from skillshelf.formats.yaml_tree import InvalidYamlError, Plain, parse_yaml

_ESCAPED_PAIR = re.compile(r"\\u[dD][89abAB][0-9a-fA-F]{2}\\u[dD][c-fC-F][0-9a-fA-F]{2}")
_NULLS = ("", "~", "null", "Null", "NULL")
_BOOLEANS = {"true": True, "True": True, "TRUE": True, "false": False, "False": False, "FALSE": False}
_NUMBER = re.compile(
    r"0x[0-9a-fA-F]+"
    r"|0o[0-7]+"
    r"|[-+]?(?:\.[0-9]+|[0-9]+(?:\.[0-9]*)?)(?:[eE][-+]?[0-9]+)?"
    r"|[-+]?\.(?:inf|Inf|INF)"
    r"|\.(?:nan|NaN|NAN)"
)
_DATE = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}(?:[Tt ][0-9:.]{7,}(?: ?(?:Z|[-+][0-9:]+))?)?")
_LOCAL_TAG = re.compile(r"^[\w-]+:[ \t]+(?P<tag>![^!\s]\S*)", re.MULTILINE)
_SHOWN_TAG_LENGTH = 40
_CONTROLS = "\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x84\x86-\x9f"


class Fences(NamedTuple):
    """Holds what an agent takes for the start of the frontmatter, and for its end."""

    opening: re.Pattern[str] = re.compile(r"\ufeff?---[ \t]*\r?\n")
    closing: re.Pattern[str] = re.compile(r"\r?\n---[ \t]*(?:\r?\n|\Z)")


USUAL_FENCES = Fences()


def split_fences(text: str, fences: Fences = USUAL_FENCES) -> tuple[str, str] | None:
    """Returns the frontmatter and the body, or None if either fence is missing."""
    opening = fences.opening.match(text)
    if not opening:
        return None
    closing = fences.closing.search(text, opening.end() - 1)  # the two can share a line end
    if not closing:
        return None
    return text[opening.end() : closing.start()], text[closing.end() :]


def frontmatter_and_body(text: str) -> tuple[str, str]:
    """Returns the two as their author sees them, whatever blank lines come first. Without fences, all is body."""
    return split_fences(text.lstrip()) or ("", text)


def refuse_controls(text: str, also: str = "") -> None:
    """Raises `InvalidYamlError` for a character that YAML forbids, or one of `also`."""
    if control := re.search(f"[{_CONTROLS}{also}]", text):
        raise InvalidYamlError(f"it holds the control character U+{ord(control[0]):04X}")


def strict_fields(block: str) -> dict[str, Any]:
    """Returns the fields, of which anything but a mapping has none. Raises `InvalidYamlError`, for repeats too."""
    refuse_controls(block)
    tree = parse_yaml(block)
    if repeated := tree.repeated_keys + tree.nested_repeats:
        raise InvalidYamlError(f"the key {repeated[0]} appears twice")
    return tree.value if isinstance(tree.value, dict) else {}


def join_escaped_pairs(text: str) -> str:
    """Replaces each escaped surrogate pair with its character. JavaScript accepts such pairs, and libyaml does not."""
    return _ESCAPED_PAIR.sub(lambda pair: json.loads(f'"{pair[0]}"'), text)


def js_yaml_texts(block: str) -> dict[str, str | None]:
    """Returns the fields as js-yaml reads them, with None for each that is not text. Raises `InvalidYamlError`."""
    if tagged := _LOCAL_TAG.search(block):
        raise InvalidYamlError(f"the tag {tagged['tag'][:_SHOWN_TAG_LENGTH]} is unknown")
    fields = strict_fields(join_escaped_pairs(block) + "\n")
    merged = fields.get("<<")  # YAML's merge key, whose fields count where the mapping lacks its own
    if isinstance(merged, dict):
        fields = merged | fields
    return {key: _js_yaml_text(value) for key, value in fields.items()}


def _js_yaml_text(value: Any) -> str | None:
    is_date = isinstance(value, Plain) and _DATE.fullmatch(value)
    if is_date or not is_text(value):
        return None
    return str(value)


def is_text(value: Any) -> bool:
    """Returns whether a parsed value is a string to YAML 1.2, and not null, a boolean, a number or a collection."""
    if not isinstance(value, Plain):
        return isinstance(value, str)
    return not (value in _NULLS or value in _BOOLEANS or _NUMBER.fullmatch(value))


def is_null(value: Any) -> bool:
    """Returns whether a parsed value is missing, or is null to YAML 1.2."""
    return value is None or (isinstance(value, Plain) and value in _NULLS)


def as_boolean(value: Any) -> bool | None:
    """Returns what an unquoted true or false means, and None for any other value."""
    if isinstance(value, Plain):
        return _BOOLEANS.get(value)
    return None
