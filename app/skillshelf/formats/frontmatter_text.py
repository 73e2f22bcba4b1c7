"""Sets one value in frontmatter, and leaves every other character as it is."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import yaml

from skillshelf.formats.frontmatter import USUAL_FENCES, Fences, split_fences
from skillshelf.formats.yaml_tree import InvalidYamlError, parse_yaml
from skillshelf.model.errors import RefusalError

# As its author sees it, though no agent reads frontmatter that comes after a blank line.
_FENCES = Fences(re.compile(r"\ufeff?\s*---[ \t]*\r?\n"), USUAL_FENCES.closing)
_KEY = re.compile(r"""(?P<indent> *)(["']?)(?P<key>[^\s#:"'\[{-][^:#"']*?)\2[ \t]*:(?=\s|$)[ \t]*""")
_LINE = re.compile(r"[^\r\n]+")
_NOT_ASCII = re.compile(r"[^\t\r\n -~]")
_HEADER_COMMENT = re.compile(r"[|>][-+0-9]*([ \t]+#[^\r\n]*)")
# Some agent takes each of these for a line end or for damage. One ends the frontmatter at any three dashes.
_ESCAPED = re.compile(r'["\\\x00-\x1f\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]|(?<=--)-')
_SHORT_ESCAPES = {'"': '\\"', "\\": "\\\\", "\n": "\\n", "\t": "\\t"}


class Field(NamedTuple):
    """Where a key and its value are written."""

    key: str
    line: int  # where the key's line starts
    start: int
    end: int


def quoted(text: str) -> str:
    """The one form in which every agent reads any text alike."""
    return '"' + _ESCAPED.sub(lambda found: _SHORT_ESCAPES.get(found[0], f"\\u{ord(found[0]):04x}"), text) + '"'


def block_range(text: str) -> tuple[int, int] | None:
    """What lies between the fences; None if the text opens with none. Refuses one that is never closed."""
    if not (opening := _FENCES.opening.match(text)):
        return None
    if not (parts := split_fences(text, _FENCES)):
        raise RefusalError("No line of --- closes its frontmatter, so it is not clear where that ends.")
    return opening.end(), opening.end() + len(parts[0])


def fields_by_line(block: str) -> list[Field]:
    """For YAML that may be invalid. A value runs on until the next key that is no deeper, less comments at its end."""
    fields: list[Field] = []
    indent = None
    for line in _LINE.finditer(block):
        key = _KEY.match(line[0])
        if key and (indent is None or len(key["indent"]) <= indent):
            indent, start = len(key["indent"]), line.start() + key.end()
            fields.append(Field(key["key"], line.start(), start, max(start, line.start() + len(line[0].rstrip()))))
        elif fields and line[0].strip()[:1] not in ("", "#"):
            fields[-1] = fields[-1]._replace(end=line.start() + len(line[0].rstrip()))
    return fields


def with_value(text: str, key: str, value: str) -> str:
    """A missing key goes first in the frontmatter, which is made if there is none."""
    newline = "\r\n" if text.partition("\n")[0].endswith("\r") else "\n"
    if not (found := block_range(text)):
        mark = "\ufeff" * text.startswith("\ufeff")
        return f"{mark}---{newline}{key}: {quoted(value)}{newline}---{newline}{text.removeprefix(mark)}"
    block = text[found[0] : found[1]]
    if not (spans := _value_spans(block, key)):
        first = next(filter(None, map(_KEY.match, _LINE.findall(block))), None)
        block = f"{first['indent'] if first else ''}{key}: {quoted(value)}{newline}{block}"
    for start, end in reversed(spans):
        comment = header[1] if (header := _HEADER_COMMENT.match(block, start)) else ""
        rest = block[end:]
        if (tail := re.match(r"[ \t]+(#[^\r\n]+)", rest)) and tail[1].strip() in value:
            rest = rest[tail.end() :]  # it was the end of the text, and is now inside the quotes
        gap = " " * block[:start].endswith(":")
        block = f"{block[:start]}{gap}{quoted(value)}{comment}{' ' * rest.startswith('#')}{rest}"
    return text[: found[0]] + block + text[found[1] :]


def _value_spans(block: str, key: str) -> list[tuple[int, int]]:
    try:
        return list(_parsed_spans(block, key))
    except InvalidYamlError:
        return [_span_alone(block, field) for field in fields_by_line(block) if field.key == key]


def _span_alone(block: str, field: Field) -> tuple[int, int]:
    try:
        start, end = next(_parsed_spans(block[field.line : field.end], field.key))
    except (InvalidYamlError, StopIteration):
        comment = re.search(r"  +# [^\n]*\Z", block[field.start : field.end])
        return field.start, field.start + comment.start() if comment else field.end
    return field.line + start, field.line + end


def _parsed_spans(block: str, key: str) -> Iterator[tuple[int, int]]:
    parse_yaml(block)  # for its limits
    try:
        root = yaml.compose(_NOT_ASCII.sub("x", block), Loader=yaml.CBaseLoader)  # only the places matter
    except yaml.YAMLError as error:
        raise InvalidYamlError(str(error)) from error
    for name, node in root.value if isinstance(root, yaml.MappingNode) else ():
        if name.value != key:
            continue
        start, end = node.start_mark.index, node.end_mark.index
        if start < name.end_mark.index or not (isinstance(node, yaml.ScalarNode) or node.flow_style):
            # The marks of an alias are its anchor's, and those of a list take in the comments after it.
            yield from (
                (block.index(":", name.end_mark.index) + 1, field.end)
                for field in fields_by_line(block)
                if field.line <= name.start_mark.index < field.start
            )
        else:
            yield start, start + len(block[start:end].rstrip())
