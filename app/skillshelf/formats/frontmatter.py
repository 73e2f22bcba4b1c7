"""Frontmatter between two lines of dashes, and its YAML 1.2 fields."""

import json
import re
from typing import Any, NamedTuple

from skillshelf.formats.yaml_tree import InvalidYamlError, Plain, parse_yaml

_ESCAPED_PAIR = re.compile(r"\\u[dD][89abAB][0-9a-fA-F]{2}\\u[dD][c-fC-F][0-9a-fA-F]{2}")
_NOT_TEXT = re.compile(
    r"|~|null|Null|NULL|true|True|TRUE|false|False|FALSE|0x[0-9a-fA-F]+|0o[0-7]+|\.(?:nan|NaN|NAN)"
    r"|[-+]?(?:(?:\.[0-9]+|[0-9]+(?:\.[0-9]*)?)(?:[eE][-+]?[0-9]+)?|\.(?:inf|Inf|INF))"
)
_DATE = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}(?:[Tt ][0-9:.]{7,}(?: ?(?:Z|[-+][0-9:]+))?)?")
_LOCAL_TAG = re.compile(r"^[\w-]+:[ \t]+(![^!\s]\S*)", re.MULTILINE)
_CONTROLS = "\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x84\x86-\x9f"


class Fences(NamedTuple):
    """What an agent takes for the start of the frontmatter, and for its end."""

    opening: re.Pattern[str] = re.compile(r"\ufeff?---[ \t]*\r?\n")
    closing: re.Pattern[str] = re.compile(r"\r?\n---[ \t]*(?:\r?\n|\Z)")


USUAL_FENCES = Fences()


def split_fences(text: str, fences: Fences = USUAL_FENCES) -> tuple[str, str] | None:
    """The frontmatter and the body; None if either fence is missing."""
    opening = fences.opening.match(text)
    closing = opening and fences.closing.search(text, opening.end() - 1)  # the two can share a line end
    return (text[opening.end() : closing.start()], text[closing.end() :]) if opening and closing else None


def refuse_controls(text: str, also: str = "") -> None:
    """Raises `InvalidYamlError` for a character that YAML forbids, or one of `also`."""
    if control := re.search(f"[{_CONTROLS}{also}]", text):
        raise InvalidYamlError(f"it holds the control character U+{ord(control[0]):04X}")


def strict_fields(block: str) -> dict[str, Any]:
    """Raises `InvalidYamlError`, for a repeated key too. A document that is no mapping has no fields."""
    refuse_controls(block)
    tree = parse_yaml(block)
    if repeated := tree.repeated_keys + tree.nested_repeats:
        raise InvalidYamlError(f"the key {repeated[0]} appears twice")
    return tree.value if isinstance(tree.value, dict) else {}


def join_escaped_pairs(text: str) -> str:
    """JSON-style writers escape an emoji as two surrogates, which JavaScript accepts and libyaml does not."""
    return _ESCAPED_PAIR.sub(lambda pair: json.loads(f'"{pair[0]}"'), text)


def js_yaml_texts(block: str) -> dict[str, str | None]:
    """The fields as the js-yaml library reads them, with None for each that is not text. Raises `InvalidYamlError`."""
    if tag := _LOCAL_TAG.search(block):
        raise InvalidYamlError(f"the tag {tag[1][:40]} is unknown")
    fields = strict_fields(join_escaped_pairs(block) + "\n")
    if isinstance(merged := fields.get("<<"), dict):
        fields = merged | fields
    return {
        key: str(value) if is_text(value) and not (isinstance(value, Plain) and _DATE.fullmatch(value)) else None
        for key, value in fields.items()
    }


def is_text(value: Any) -> bool:
    return isinstance(value, str) and not (isinstance(value, Plain) and _NOT_TEXT.fullmatch(value))


def is_null(value: Any) -> bool:
    return value is None or (isinstance(value, Plain) and value in ("", "~", "null", "Null", "NULL"))


def as_boolean(value: Any) -> bool | None:
    return (
        {"true": True, "false": False}.get(value.lower()) if isinstance(value, Plain) and not is_text(value) else None
    )
