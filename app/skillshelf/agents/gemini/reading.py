"""Reads one file as the client does: as YAML, and failing that, line by line."""

import codecs
import re

from skillshelf.disk.scan import FileVerdict, rejected
from skillshelf.formats.frontmatter import js_yaml_texts, split_fences
from skillshelf.formats.yaml_tree import InvalidYamlError, YamlLimitError
from skillshelf.model.checks import NO_FRONTMATTER
from skillshelf.model.disk import Reader

_NOT_IN_NAMES = re.compile(r'[:\\/<>*?"|]')
_WANTED_FIELD = re.compile(
    r"(?P<indent>[ \t]*)(?P<key>name|description)[ \t]*:(?P<value>.*)", re.IGNORECASE | re.DOTALL
)
_ANY_KEY = re.compile(r"(?P<indent>[ \t]*)[A-Za-z0-9_-]+[ \t]*:")
_BLOCK_MARK = re.compile(r"[>|][-+]?")


def _read(content: bytes) -> FileVerdict:
    parts = split_fences(_decoded(content))
    if not parts:
        return rejected(NO_FRONTMATTER)
    block, _ = parts
    try:
        fields = _fields(block)
    except YamlLimitError as error:
        return rejected(f"Its frontmatter was not read, as {error}.")

    name = fields.get("name")
    if name is None:
        return rejected("Its frontmatter has no name.")
    name = _NOT_IN_NAMES.sub("-", name)
    description = fields.get("description")
    if description is None:
        return rejected("Its frontmatter has no description.", name)
    return FileVerdict(name, description)


def _decoded(content: bytes) -> str:
    # Alone among the agents, this client honours a UTF-16 byte-order mark.
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return content.decode("utf-16", "replace")
    return content.decode("utf-8", "replace")


def _fields(block: str) -> dict[str, str | None]:
    """Returns the fields as YAML if that gives a name and a description, and else as they look line by line."""
    try:
        fields = js_yaml_texts(block)
    except YamlLimitError:
        raise
    except InvalidYamlError:
        return _line_by_line(block)
    if fields.get("name") is None or fields.get("description") is None:
        return _line_by_line(block)
    return fields


def _line_by_line(block: str) -> dict[str, str | None]:
    """Returns the last name and the last description that start a line, at any depth."""
    fields: dict[str, str | None] = {}
    lines = block.replace("\r\n", "\n").split("\n")
    for index, line in enumerate(lines):
        field = _WANTED_FIELD.match(line)
        if not field:
            continue
        key = field["key"].lower()
        value = field["value"].strip()
        if key == "description":
            value = _with_continuation(value, lines, start=index + 1, indent=len(field["indent"]))
        fields[key] = _unquoted(value)
    return fields


def _with_continuation(first: str, lines: list[str], start: int, indent: int) -> str:
    """Returns a value joined with the lines from `start` on that continue it. `indent` is that of its key."""
    parts = []
    if not _BLOCK_MARK.fullmatch(first):
        parts.append(first)
    for index in range(start, len(lines)):
        if _ends_value(lines[index], indent):
            break
        parts.append(lines[index].strip())
    return " ".join(part for part in parts if part)


def _ends_value(line: str, indent: int) -> bool:
    """Returns whether a line is blank, a comment, a name, a description, or another key that is no deeper."""
    content = line.lstrip(" \t")
    if not content or content.startswith("#") or _WANTED_FIELD.match(line):
        return True
    key = _ANY_KEY.match(line)
    return key is not None and len(key["indent"]) <= indent


def _unquoted(value: str) -> str:
    for quote in ('"', "'"):
        if len(value) > 1 and value.startswith(quote) and value.endswith(quote):
            return value[1:-1]
    return value


SKILL = Reader("gemini skill", FileVerdict, _read)
