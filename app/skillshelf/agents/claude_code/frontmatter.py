"""Parses frontmatter as the client does: YAML 1.2, with one repair and a second try."""

import math
import re
from typing import Any, NamedTuple

from skillshelf.agents.claude_code.json_files import mapping
from skillshelf.formats.frontmatter import Fences, join_escaped_pairs, split_fences
from skillshelf.formats.yaml_tree import InvalidYamlError, Plain, YamlLimitError, parse_yaml

_FENCES = Fences(re.compile(r"---\s*\n"), re.compile("---"))  # the next three dashes anywhere, even within a line
_KEY_AND_VALUE = re.compile(r"([A-Za-z_-]+):\s+(.+)")
_NEEDS_QUOTES = re.compile(r"[{}\[\]*&#!|>%@`]|: ")
_LEADING_TABS = re.compile(r"^\t+", re.MULTILINE)
_NUMBER = re.compile(r"[-+]?(?:\.[0-9]+|[0-9]+(?:\.[0-9]*)?)(?:[eE][-+]?[0-9]+)?|0x[0-9a-fA-F]{1,200}|0o[0-7]{1,200}")
_WORDS = {
    **dict.fromkeys(("", "~", "null", "Null", "NULL"), None),
    **dict.fromkeys(("true", "True", "TRUE"), True),
    **dict.fromkeys(("false", "False", "FALSE"), False),
    **dict.fromkeys((".inf", ".Inf", ".INF", "+.inf", "+.Inf", "+.INF"), math.inf),
    **dict.fromkeys(("-.inf", "-.Inf", "-.INF"), -math.inf),
    **dict.fromkeys((".nan", ".NaN", ".NAN"), math.nan),
}


class Frontmatter(NamedTuple):
    """Holds a file as the client splits it."""

    fields: dict[str, Any]
    body: str
    error: str = ""  # why the client got no fields from it


def read_frontmatter(text: str) -> Frontmatter:
    """Returns the fields and the body. Frontmatter that is missing, broken or not a map gives no fields."""
    parts = split_fences(text, _FENCES)
    if not parts:
        return Frontmatter({}, text)
    block, body = parts
    try:
        value = _parse_or_repair(block.replace("\r\n", "\n"))
    except InvalidYamlError as error:
        return Frontmatter({}, body, str(error))
    return Frontmatter(mapping(value), body)


def _parse_or_repair(block: str) -> Any:
    try:
        return _parse(block)
    except YamlLimitError:
        raise  # no repair makes it smaller
    except InvalidYamlError:
        return _parse(_repaired(block))


def _parse(block: str) -> Any:
    tree = parse_yaml(join_escaped_pairs(block))
    if tree.flush_line:
        raise InvalidYamlError(f"line {tree.flush_line} continues a value but is not indented")
    return _typed(tree.value)


def _typed(node: Any) -> Any:
    """Returns the tree with each unquoted scalar as the number, boolean, null or text that it spells."""
    if isinstance(node, dict):
        return _with_merges({key: _typed(value) for key, value in node.items()})
    if isinstance(node, list):
        return [_typed(item) for item in node]
    if not isinstance(node, Plain):
        return node
    if not _NUMBER.fullmatch(node):
        return _WORDS.get(node, str(node))
    if node.startswith(("0x", "0o")):
        return float(int(node, 0))
    return float(node)


def _with_merges(fields: dict[str, Any]) -> dict[str, Any]:
    """Applies the merge key `<<`. A map's own keys win, and then those of an earlier base."""
    bases = fields.pop("<<", [])
    if not isinstance(bases, list):
        bases = [bases]
    inherited: dict[str, Any] = {}
    for base in reversed(bases):
        inherited |= mapping(base)
    return inherited | fields


def _repaired(block: str) -> str:
    """Returns the block with quotes around its risky values, and with spaces for its leading tabs."""
    quoted = "\n".join(map(_with_quoted_value, block.split("\n")))
    return _LEADING_TABS.sub(lambda tabs: "  " * len(tabs[0]), quoted)


def _with_quoted_value(line: str) -> str:
    found = _KEY_AND_VALUE.fullmatch(line)
    if not found:
        return line
    key, value = found.groups()
    if not _NEEDS_QUOTES.search(value) or _is_wrapped(value):
        return line
    escaped = value.replace("\\", "\\\\").replace('"', '\\"')
    return f'{key}: "{escaped}"'


def _is_wrapped(value: str) -> bool:
    """Returns whether the value is in quotes already, or is a valid list in brackets."""
    if value.startswith(('"', "'")):
        return value[-1] == value[0]
    if not (value.startswith("[") and value.endswith("]")):
        return False
    try:
        return isinstance(parse_yaml(value).value, list)
    except InvalidYamlError:
        return False
