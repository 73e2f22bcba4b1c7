"""YAML as the client reads it: with libyaml, into fields of fixed types."""

import re
from typing import Any

from skillshelf.formats.frontmatter import is_null, refuse_controls
from skillshelf.formats.yaml_tree import InvalidYamlError, parse_yaml

_OTHER_LINE_ENDS = re.compile("[\x85\u2028\u2029]")
_LEADING_MARK = re.compile("^\ufeff", re.MULTILINE)  # the client skips a byte-order mark, but counts it as indentation


def parse_value(text: str) -> tuple[Any, list[str]]:
    """The document and its repeated top-level keys. This and the functions below raise `InvalidYamlError`."""
    refuse_controls(text, also="\ufffe\uffff")
    tree = parse_yaml(_LEADING_MARK.sub(" ", _OTHER_LINE_ENDS.sub("\n", text)))
    return tree.value, tree.repeated_keys


def parse_fields(text: str, known: tuple[str, ...]) -> dict[str, Any]:
    value, repeated = parse_value(text)
    if twice := next((key for key in repeated if key in known), None):
        raise InvalidYamlError(f"{twice} is given twice")
    return as_map(value, "it")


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
