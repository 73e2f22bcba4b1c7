"""The fields that the client takes from a SKILL.md, or why it rejects the file."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from skillshelf.agents.codex.typed_yaml import as_map, as_text, parse_fields, parse_value
from skillshelf.formats.frontmatter import Fences, split_fences
from skillshelf.formats.yaml_tree import InvalidYamlError, YamlLimitError
from skillshelf.model.disk import Reader

NAME_LIMIT = 64
_SPACE = r"[^\S\x1c-\x1f]"  # Python's idea of white space is wider than the client's
_SPACES = re.compile(f"{_SPACE}+")
_FENCE = re.compile(r"^[^\S\n\x1c-\x1f]*---[^\S\n\x1c-\x1f]*$", re.MULTILINE)
_KEY = re.compile(r"[^:]*:(?:\s+|$)")
_COMMENT = re.compile(r"(?:^|\s)#")


class Fields(NamedTuple):
    name: str = ""  # empty if none is declared
    description: str = ""
    error: str = ""  # a sentence on why the file is rejected


def one_line(text: str) -> str:
    return _SPACES.sub(" ", text).strip(" ")


def read_fields(content: bytes) -> Fields:
    try:
        text = content.decode("utf-8")
    except UnicodeDecodeError as error:
        return Fields(error=f"It is not UTF-8: byte {error.start + 1:,} is invalid. Save it as UTF-8.")
    if not (parts := split_fences(text, Fences(_FENCE, _FENCE))):
        return Fields(error=_why_no_frontmatter(text))
    try:
        # The block keeps the first line's end, so that errors give the file's line numbers.
        fields = _parse_or_repair(parts[0].replace("\r\n", "\n"))
    except YamlLimitError as error:
        return Fields(error=f"Its frontmatter is past skillshelf's limits, so Codex may differ: {error}.")
    except InvalidYamlError as error:
        return Fields(error=f"Codex cannot read its frontmatter: {error}.")
    return fields if fields.description else fields._replace(error="It has no description, which Codex requires.")


def _why_no_frontmatter(text: str) -> str:
    if _FENCE.match(text):
        return "Its frontmatter has no closing --- line."
    if text.startswith("\ufeff"):
        return "It starts with a byte-order mark, which hides its frontmatter from Codex. Save it as UTF-8 without one."
    if text.startswith("---\r"):
        return "Its lines end in CR alone, and Codex needs LF or CRLF."
    return "Its first line is not ---, so it has no frontmatter."


def _parse_or_repair(block: str) -> Fields:
    try:
        return _parse(block)
    except YamlLimitError:
        raise
    except InvalidYamlError as error:
        try:
            return _parse("\n".join(_repaired(block.split("\n"))))
        except InvalidYamlError:
            raise error from None


def _parse(block: str) -> Fields:
    fields = parse_fields(block, ("name", "description", "metadata"))
    as_text(as_map(fields.get("metadata"), "metadata").get("short-description"), "metadata.short-description")
    return Fields(*(one_line(as_text(fields.get(key), key)) for key in ("name", "description")))


def _repaired(lines: list[str]) -> Iterator[str]:
    """Quotes the one-line values that people most often leave bare."""
    block_indent = None
    for line in lines:
        indent = len(line) - len(line.lstrip(" "))
        if block_indent is not None and (indent > block_indent or not line.strip()):
            yield line
            continue
        key = _KEY.match(line)
        rest = line[key.end() :] if key and not line.lstrip().startswith(":") else ""
        value = _COMMENT.split(rest, maxsplit=1)[0].rstrip()
        block_indent = indent if value.startswith(("|", ">")) else None
        if _needs_quotes(value):
            quoted = value.replace("'", "''")
            line = f"{line[: -len(rest)]}'{quoted}'{rest[len(value) :]}"
        yield line


def _needs_quotes(value: str) -> bool:
    if value.startswith(("|", ">", "'", '"')):
        return False
    if re.search(r":\s", value):
        return True
    try:
        if value.startswith(("[", "{", "@", "`")):
            parse_value(value)
    except InvalidYamlError:
        return True
    return False


FIELDS = Reader("codex fields", Fields, read_fields)
