"""Frontmatter as the client parses it: YAML 1.2, with one repair and a second try."""

import re
from typing import Any, NamedTuple

from skillshelf.formats.frontmatter import Fences, join_escaped_pairs, split_fences
from skillshelf.formats.yaml_tree import InvalidYamlError, Plain, YamlLimitError, parse_yaml

_FENCES = Fences(re.compile(r"---\s*\n"), re.compile("---"))  # the next three dashes anywhere, even within a line
_KEY_AND_VALUE = re.compile(r"([A-Za-z_-]+):\s+(.+)")
_NEEDS_QUOTES = re.compile(r"[{}\[\]*&#!|>%@`]|: ")
_LEADING_TABS = re.compile(r"^\t+", re.MULTILINE)
_NUMBER = re.compile(r"[-+]?(?:\.[0-9]+|[0-9]+(?:\.[0-9]*)?)(?:[eE][-+]?[0-9]+)?|0x[0-9a-fA-F]{1,200}|0o[0-7]{1,200}")
_WORDS = {
    spelling: value
    for word, value in {"": None, "~": None, "null": None, "true": True, "false": False}.items()
    for spelling in (word, word.title(), word.upper())
} | {
    sign + "." + spelling: float(sign + spelling)
    for sign in ("", "+", "-")
    for spelling in ("inf", "Inf", "INF", *(() if sign else ("nan", "NaN", "NAN")))
}


class Frontmatter(NamedTuple):
    fields: dict[str, Any]
    body: str
    error: str = ""  # why the client got no fields from it


def read_frontmatter(text: str) -> Frontmatter:
    if not (parts := split_fences(text, _FENCES)):
        return Frontmatter({}, text)
    block, body = parts[0].replace("\r\n", "\n"), parts[1]
    try:
        try:
            value = _parse(block)
        except YamlLimitError:
            raise
        except InvalidYamlError:
            value = _parse(_repaired(block))
    except InvalidYamlError as error:
        return Frontmatter({}, body, str(error))
    return Frontmatter(value if isinstance(value, dict) else {}, body)


def _parse(block: str) -> Any:
    tree = parse_yaml(join_escaped_pairs(block))
    if tree.flush_line:
        raise InvalidYamlError(f"line {tree.flush_line} continues a value but is not indented")
    return _typed(tree.value)


def _typed(node: Any) -> Any:
    if isinstance(node, dict):
        fields = {key: _typed(value) for key, value in node.items()}
        merged = fields.pop("<<", [])
        bases = [base for base in (merged if isinstance(merged, list) else [merged]) if isinstance(base, dict)]
        return {key: value for base in reversed(bases) for key, value in base.items()} | fields
    if isinstance(node, list):
        return [_typed(item) for item in node]
    if not isinstance(node, Plain):
        return node
    if _NUMBER.fullmatch(node):
        return float(int(node, 0)) if node[1:2] in ("x", "o") else float(node)
    return _WORDS.get(node, str(node))


def _repaired(block: str) -> str:
    lines = []
    for line in block.split("\n"):
        found = _KEY_AND_VALUE.fullmatch(line)
        if found and _NEEDS_QUOTES.search(found[2]) and not _is_wrapped(found[2]):
            escaped = found[2].replace("\\", "\\\\").replace('"', '\\"')
            line = f'{found[1]}: "{escaped}"'
        lines.append(line)
    return _LEADING_TABS.sub(lambda tabs: "  " * len(tabs[0]), "\n".join(lines))


def _is_wrapped(value: str) -> bool:
    if value[0] in "\"'":
        return value[-1] == value[0]
    try:
        return value[0] + value[-1] == "[]" and isinstance(parse_yaml(value).value, list)
    except InvalidYamlError:
        return False
