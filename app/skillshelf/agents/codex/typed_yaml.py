"""Reads YAML as the client does: with libyaml, into fields of fixed types.

Each function raises `InvalidYamlError` for what the client refuses. `what` names the value in that error.
"""

import re
from typing import Any

from skillshelf.formats.frontmatter import is_null, refuse_controls
from skillshelf.formats.yaml_tree import InvalidYamlError, Tree, parse_yaml

_OTHER_LINE_ENDS = re.compile("[\x85\u2028\u2029]")
_LEADING_MARK = re.compile("^\ufeff", re.MULTILINE)  # the client skips a byte-order mark, but counts it as indentation


def parse_document(text: str) -> Tree:
    refuse_controls(text, also="\ufffe\uffff")
    text = _OTHER_LINE_ENDS.sub("\n", text)
    text = _LEADING_MARK.sub(" ", text)
    return parse_yaml(text)


def parse_fields(text: str, known: tuple[str, ...]) -> dict[str, Any]:
    """Returns the top-level fields. Only one that the client does not know may be given twice."""
    tree = parse_document(text)
    for key in tree.repeated_keys:
        if key in known:
            raise InvalidYamlError(f"{key} is given twice")
    return as_map(tree.value, "it")


def as_text(value: Any, what: str) -> str:
    """Returns any scalar just as it is written, and nothing for null."""
    if is_null(value):
        return ""
    if not isinstance(value, str):
        raise InvalidYamlError(f"{what} is a list or a map, where text is needed")
    return str(value)


def as_map(value: Any, what: str) -> dict[str, Any]:
    if isinstance(value, dict):
        return value
    if _is_left_out(value):
        return {}
    raise InvalidYamlError(f"{what} is not a map of keys and values")


def as_list(value: Any, what: str) -> list[Any]:
    if isinstance(value, list):
        return value
    if _is_left_out(value):
        return []
    raise InvalidYamlError(f"{what} is not a list")


def _is_left_out(value: Any) -> bool:
    """Returns whether nothing is written. A written `null` or `~` does not pass for an empty map or list."""
    return is_null(value) and not value
