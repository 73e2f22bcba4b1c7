"""YAML as the client reads it: with libyaml, into fields of fixed types."""

import re
from typing import Any

from skillshelf.skills.yaml_tree import InvalidYamlError, Plain, parse_yaml

_CONTROL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x84\x86-\x9f\ufffe\uffff]")
_OTHER_LINE_ENDS = re.compile("[\x85\u2028\u2029]")
_LEADING_MARK = re.compile("^\ufeff", re.MULTILINE)  # the client skips a byte-order mark, but counts it as indentation
_NULLS = ("", "~", "null", "Null", "NULL")


def parse_value(text: str) -> tuple[Any, list[str]]:
    """The document and its repeated top-level keys. This and the functions below raise `InvalidYamlError`."""
    if found := _CONTROL.search(text):
        raise InvalidYamlError(f"it holds the control character U+{ord(found[0]):04X}")
    tree = parse_yaml(_LEADING_MARK.sub(" ", _OTHER_LINE_ENDS.sub("\n", text)))
    return tree.value, tree.repeated_keys


def parse_fields(text: str, known: tuple[str, ...]) -> dict[str, Any]:
    value, repeated = parse_value(text)
    if twice := next((key for key in repeated if key in known), None):
        raise InvalidYamlError(f"{twice} is given twice")
    return as_map(value, "it")


def is_null(value: Any) -> bool:
    return value is None or (isinstance(value, Plain) and value in _NULLS)


def as_text(value: Any, what: str) -> str:
    """Any scalar counts as text, just as it is written."""
    if is_null(value):
        return ""
    if not isinstance(value, str):
        raise InvalidYamlError(f"{what} is a list or a map, where text is needed")
    return str(value)


def as_map(value: Any, what: str) -> dict[str, Any]:
    if isinstance(value, dict):
        return value
    if is_null(value) and not value:
        return {}
    raise InvalidYamlError(f"{what} is not a map of keys and values")


def as_list(value: Any, what: str) -> list[Any]:
    if isinstance(value, list):
        return value
    if is_null(value) and not value:
        return []
    raise InvalidYamlError(f"{what} is not a list")
