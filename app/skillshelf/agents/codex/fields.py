"""Reads the fields that the client takes from a SKILL.md, or says why it rejects the file."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from skillshelf.agents.codex.typed_yaml import as_map, as_text, parse_document, parse_fields
from skillshelf.formats.frontmatter import Fences, split_fences
from skillshelf.formats.yaml_tree import InvalidYamlError, YamlLimitError
from skillshelf.model.disk import Reader

NAME_LIMIT = 64
_SPACE = r"[^\S\x1c-\x1f]"  # Python's idea of white space is wider than the client's
_SPACES = re.compile(f"{_SPACE}+")
_FENCE = re.compile(r"^[^\S\n\x1c-\x1f]*---[^\S\n\x1c-\x1f]*$", re.MULTILINE)
_FENCES = Fences(opening=_FENCE, closing=_FENCE)
_KEY = re.compile(r"[^:]*:(?:\s+|$)")
_COMMENT = re.compile(r"(?:^|\s)#")
_BLOCK_MARKS = ("|", ">")
_QUOTES = ("'", '"')
_RISKY_STARTS = ("[", "{", "@", "`")


class Fields(NamedTuple):
    """Holds what the client reads from one file."""

    name: str = ""  # empty if none is declared
    description: str = ""
    error: str = ""  # a sentence on why the file is rejected


def one_line(text: str) -> str:
    """Returns the text with each run of white space as one space, and none at its ends."""
    return _SPACES.sub(" ", text).strip(" ")


def read_fields(content: bytes) -> Fields:
    try:
        text = content.decode("utf-8")
    except UnicodeDecodeError as error:
        return Fields(error=f"It is not UTF-8: byte {error.start + 1:,} is invalid. Save it as UTF-8.")

    parts = split_fences(text, _FENCES)
    if not parts:
        return Fields(error=_why_no_frontmatter(text))
    block, _ = parts  # it keeps the first line's end, so that errors give the file's line numbers

    try:
        fields = _parse_or_repair(block.replace("\r\n", "\n"))
    except YamlLimitError as error:
        return Fields(error=f"Its frontmatter is past skillshelf's limits, so Codex may differ: {error}.")
    except InvalidYamlError as error:
        return Fields(error=f"Codex cannot read its frontmatter: {error}.")

    if not fields.description:
        return fields._replace(error="It has no description, which Codex requires.")
    return fields


def _why_no_frontmatter(text: str) -> str:
    if _FENCE.match(text):
        return "Its frontmatter has no closing --- line."
    if text.startswith("\ufeff"):
        return "It starts with a byte-order mark, which hides its frontmatter from Codex. Save it as UTF-8 without one."
    if text.startswith("---\r"):
        return "Its lines end in CR alone, and Codex needs LF or CRLF."
    return "Its first line is not ---, so it has no frontmatter."


def _parse_or_repair(block: str) -> Fields:
    """Parses the frontmatter, with a second try after the client's repair. If both fail, the first error is raised."""
    try:
        return _parse(block)
    except YamlLimitError:
        raise
    except InvalidYamlError as error:
        try:
            return _parse("\n".join(_repaired_lines(block)))
        except InvalidYamlError:
            raise error from None


def _parse(block: str) -> Fields:
    fields = parse_fields(block, known=("name", "description", "metadata"))
    # The catalog does not use the short description, but one of the wrong type rejects the file.
    metadata = as_map(fields.get("metadata"), "metadata")
    as_text(metadata.get("short-description"), "metadata.short-description")
    name = as_text(fields.get("name"), "name")
    description = as_text(fields.get("description"), "description")
    return Fields(name=one_line(name), description=one_line(description))


def _repaired_lines(block: str) -> Iterator[str]:
    """Yields the lines, with quotes around the one-line values that people most often leave bare."""
    scalar_indent = None  # of the key whose block scalar, opened by | or >, is being passed over
    for line in block.split("\n"):
        indent = len(line) - len(line.lstrip(" "))
        is_blank = not line.strip()
        if scalar_indent is not None and (indent > scalar_indent or is_blank):
            yield line
            continue

        key, value, comment = _split_line(line)
        scalar_indent = indent if value.startswith(_BLOCK_MARKS) else None
        if _needs_quotes(value):
            escaped = value.replace("'", "''")
            yield f"{key}'{escaped}'{comment}"
        else:
            yield line


def _split_line(line: str) -> tuple[str, str, str]:
    """Returns all that is before a line's value, the value, and all that is after it. Without a key it has no value."""
    key = _KEY.match(line)
    if not key or line.lstrip().startswith(":"):
        return line, "", ""
    rest = line[key.end() :]
    value = _COMMENT.split(rest, maxsplit=1)[0].rstrip()
    return key[0], value, rest.removeprefix(value)


def _needs_quotes(value: str) -> bool:
    if value.startswith(_BLOCK_MARKS + _QUOTES):
        return False
    if re.search(r":\s", value):
        return True
    return value.startswith(_RISKY_STARTS) and not _is_valid_yaml(value)


def _is_valid_yaml(text: str) -> bool:
    try:
        parse_document(text)
    except InvalidYamlError:
        return False
    return True


FIELDS = Reader("codex fields", Fields, read_fields)
