"""Sets one value in frontmatter, and leaves every other character as it is.

A block is the text between the two fences. A span is the start and the end of a part of it.
"""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from skillshelf.formats.frontmatter import USUAL_FENCES, Fences, split_fences
from skillshelf.formats.yaml_tree import InvalidYamlError, parse_yaml
from skillshelf.model.errors import RefusalError

if TYPE_CHECKING:
    import yaml

Span = tuple[int, int]

# Two spaces before the mark and one after it show that a comment was meant, even after a value that is not valid.
CLEAR_COMMENT = re.compile(r"  +# [^\n]*\Z")

_BYTE_ORDER_MARK = "\ufeff"
# These find the frontmatter as its author sees it, though no agent reads one that comes after a blank line.
_FENCES = Fences(re.compile(r"\ufeff?\s*---[ \t]*\r?\n"), USUAL_FENCES.closing)
_KEY = re.compile(r"""(?P<indent> *)(["']?)(?P<key>[^\s#:"'\[{-][^:#"']*?)\2[ \t]*:(?=\s|$)[ \t]*""")
_LINE = re.compile(r"[^\r\n]+")
_NOT_ASCII = re.compile(r"[^\t\r\n -~]")
_COMMENTED_BLOCK_MARK = re.compile(r"[|>][-+0-9]*(?P<comment>[ \t]+#[^\r\n]*)")
_COMMENT_AFTER_VALUE = re.compile(r"[ \t]+(?P<comment>#[^\r\n]+)")
# Some agent takes each of these for a line end or for damage. One ends the frontmatter at any three dashes.
_NEEDS_ESCAPE = re.compile(r'["\\\x00-\x1f\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]|(?<=--)-')
_SHORT_ESCAPES = {'"': '\\"', "\\": "\\\\", "\n": "\\n", "\t": "\\t"}


class Field(NamedTuple):
    """Says where a key and its value are written."""

    key: str
    line: int  # where the key's line starts
    start: int  # these two are the value's span
    end: int


def quoted(text: str) -> str:
    """Returns the text in double quotes, which is the one form in which every agent reads any text alike."""
    return '"' + _NEEDS_ESCAPE.sub(_escape, text) + '"'


def _escape(found: re.Match[str]) -> str:
    character = found[0]
    return _SHORT_ESCAPES.get(character, f"\\u{ord(character):04x}")


def block_range(text: str) -> Span | None:
    """Returns the span between the fences, or None if the text opens with none. Refuses one that is never closed."""
    opening = _FENCES.opening.match(text)
    if not opening:
        return None
    parts = split_fences(text, _FENCES)
    if not parts:
        raise RefusalError("No line of --- closes its frontmatter, so it is not clear where that ends.")
    block, _ = parts
    return opening.end(), opening.end() + len(block)


def fields_by_line(block: str) -> list[Field]:
    """Returns the outermost fields by the look of the lines, for YAML that may be invalid.

    A value runs on until the next key that is no deeper, less any blank lines and comment lines at its end.
    """
    fields: list[Field] = []
    indent = 0  # of the last field's key
    for line in _LINE.finditer(block):
        content = line[0].rstrip()
        content_end = line.start() + len(content)
        key = _KEY.match(line[0])
        if key and (not fields or len(key["indent"]) <= indent):
            indent = len(key["indent"])
            value_start = line.start() + key.end()
            value_end = max(value_start, content_end)
            fields.append(Field(key=key["key"], line=line.start(), start=value_start, end=value_end))
        elif fields and content and not content.lstrip().startswith("#"):
            fields[-1] = fields[-1]._replace(end=content_end)
    return fields


def with_value(text: str, key: str, value: str) -> str:
    """Returns a file's text with the key set. A missing key goes first in the frontmatter, which is made if need be."""
    first_line, _, _ = text.partition("\n")
    newline = "\r\n" if first_line.endswith("\r") else "\n"
    new_line = f"{key}: {quoted(value)}{newline}"

    block_span = block_range(text)
    if block_span is None:
        mark = _BYTE_ORDER_MARK if text.startswith(_BYTE_ORDER_MARK) else ""
        return f"{mark}---{newline}{new_line}---{newline}{text.removeprefix(mark)}"

    start, end = block_span
    block = text[start:end]
    if value_spans := _value_spans(block, key):
        for span in reversed(value_spans):  # so that the earlier spans stay right
            block = _with_span_replaced(block, span, value)
    else:
        block = _indent_of_first_key(block) + new_line + block
    return text[:start] + block + text[end:]


def _indent_of_first_key(block: str) -> str:
    for line in _LINE.findall(block):
        if key := _KEY.match(line):
            return key["indent"]
    return ""


def _with_span_replaced(block: str, span: Span, value: str) -> str:
    """Returns the block with the quoted value in place of the old one, whose comments stay."""
    start, end = span
    before = block[:start]
    after = block[end:]

    written = quoted(value)
    if before.endswith(":"):
        written = " " + written
    if block_mark := _COMMENTED_BLOCK_MARK.match(block, start):
        written += block_mark["comment"]

    trailing = _COMMENT_AFTER_VALUE.match(after)
    if trailing and trailing["comment"].strip() in value:
        after = after[trailing.end() :]  # it is the cut-off end of the text, which the quotes take in
    if after.startswith("#"):
        written += " "
    return before + written + after


def _value_spans(block: str, key: str) -> list[Span]:
    """Returns the span of each value of a key: by the parser, or field by field if the block is not valid."""
    try:
        return list(_parsed_spans(block, key))
    except InvalidYamlError:
        return [_span_alone(block, field) for field in fields_by_line(block) if field.key == key]


def _span_alone(block: str, field: Field) -> Span:
    """Returns the span of one field's value: by parsing that field alone, or else up to a clear comment."""
    try:
        start, end = next(_parsed_spans(block[field.line : field.end], field.key))
    except (InvalidYamlError, StopIteration):
        comment = CLEAR_COMMENT.search(block, field.start, field.end)
        return field.start, comment.start() if comment else field.end
    return field.line + start, field.line + end


def _parsed_spans(block: str, key: str) -> Iterator[Span]:
    """Yields the span of each top-level value of a key. Raises `InvalidYamlError`."""
    import yaml  # slow to import, and only an edit needs it

    root = _composed(block)
    if not isinstance(root, yaml.MappingNode):
        return
    for key_node, value_node in root.value:
        if key_node.value != key:
            continue
        start = value_node.start_mark.index
        end = value_node.end_mark.index
        is_alias = start < key_node.end_mark.index  # its marks are its anchor's
        takes_in_later_comments = not isinstance(value_node, yaml.ScalarNode) and not value_node.flow_style
        if is_alias or takes_in_later_comments:
            yield from _spans_by_line(block, key_node)
        else:
            yield start, start + len(block[start:end].rstrip())


def _composed(block: str) -> "yaml.Node | None":
    """Returns PyYAML's nodes for a block, whose positions are right and whose text may not be."""
    import yaml

    parse_yaml(block)  # for its limits
    try:
        root: yaml.Node | None = yaml.compose(_NOT_ASCII.sub("x", block), Loader=yaml.CBaseLoader)
    except yaml.YAMLError as error:
        raise InvalidYamlError(str(error)) from error
    return root


def _spans_by_line(block: str, key_node: "yaml.Node") -> Iterator[Span]:
    """Yields the span from a key's colon to where its value ends by the look of the lines."""
    for field in fields_by_line(block):
        if field.line <= key_node.start_mark.index < field.start:
            colon = block.index(":", key_node.end_mark.index)
            yield colon + 1, field.end
