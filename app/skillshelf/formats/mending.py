"""Rewrites a skill's file so that agents read what its author meant. Where that is open to doubt, it refuses.

A block is the text between the fences of the frontmatter. A bare value is as it is written, less the space around it
and a comment after it.
"""

import re
from collections.abc import Collection
from typing import Any, NamedTuple

from skillshelf.formats.encoding import wide_encoding
from skillshelf.formats.frontmatter import is_null, is_text
from skillshelf.formats.frontmatter_text import CLEAR_COMMENT, Field, block_range, fields_by_line, quoted
from skillshelf.formats.yaml_tree import InvalidYamlError, Plain, YamlLimitError, parse_yaml
from skillshelf.model.errors import RefusalError

_QUOTES = ("'", '"')
_BLOCK_MARKS = ("|", ">")
_FENCE = "---"  # one agent ends the frontmatter at any three dashes, even inside a value

_BLANK_START = re.compile(r"\A\s+(?=---[ \t]*\r?\n)")
_COMMENT_MARK = re.compile(r"(?:^|[ \t])#")
_COMMENT_AFTER_QUOTE = re.compile(r"""(?<=["'])[ \t]+#[^\n"']*\Z""")
_OWN_LINE_COMMENT = re.compile(r"\n\s*#")
_STRAY_KEY = re.compile(r"\n\s*[a-z_-]+:(?:\s|$)")
_CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f]")
_BLOCK_SCALAR = re.compile(r"[|>][-+0-9]*\s*\n")
_INTENDED_TAG_OR_ANCHOR = re.compile(r"""!!str |&\S+\s+["'|>]""")
_LINE_BREAK = re.compile(r"[ \t]*\r?\n\s*")
# Western text has few accented letters in a row, and they are inside words. Any other alphabet is all such bytes.
_NOT_WESTERN = re.compile(rb"[\x80-\xff]{3}|[\xc2-\xdf][\x80-\xbf]|[\x00\x81\x8d\x8f\x90\x9d]")
_ODD_IN_A_WORD = re.compile(rb"[A-Za-z][\xa1-\xac\xaf-\xb3\xb5-\xbf][A-Za-z]")


class _Reading(NamedTuple):
    """Holds what a parser makes of one field, taken alone."""

    value: Any  # None if it cannot be parsed
    valid: bool  # even a strict parser accepts it


class _Role(NamedTuple):
    """Says what a field is meant to hold."""

    is_prose: bool  # “ #”, “&” and “!” in it are text
    must_be_text: bool


class Mended:
    """Mends a file as it is made, and holds the new text with a list of what was done.

    `prose` names the fields in which “ #”, “&” and “!” are text, and `texts` those that must be read as text.
    """

    def __init__(self, content: bytes, prose: Collection[str], texts: Collection[str]) -> None:
        self.done: list[str] = []  # a phrase for each repair
        self.guess = ""  # a sentence, if the encoding had to be assumed
        self._prose = prose
        self._texts = texts

        text = self._decoded(content)
        text = self._with_fence_on_line_one(text)
        if block_span := block_range(text):
            start, end = block_span
            text = text[:start] + self._mended_block(text[start:end]) + text[end:]
        self.text = text

    def _decoded(self, content: bytes) -> str:
        wide = wide_encoding(content)
        try:
            text = content.decode(wide or "utf-8")
        except UnicodeDecodeError as error:
            if wide or not _looks_western(content):
                raise RefusalError("Its bytes do not tell its encoding. Save it as UTF-8 in your editor.") from error
            return self._decoded_as_western(content)
        if wide:
            self.done.append(f"save it as UTF-8 in place of {wide.upper()}")
        return text

    def _decoded_as_western(self, content: bytes) -> str:
        text = content.decode("cp1252")
        letters = dict.fromkeys(letter for letter in text if not letter.isascii())
        self.guess = f"is taken for Windows-1252, which gives {' '.join(letters)}. Check that in the diff."
        self.done.append("save it as UTF-8 in place of Windows-1252")
        return text

    def _with_fence_on_line_one(self, text: str) -> str:
        """Returns the text without whatever keeps an agent from seeing the opening fence."""
        if text.startswith("\ufeff"):
            self.done.append("remove the byte-order mark")
            text = text.lstrip("\ufeff")
        if text.lstrip().startswith("---\r") and "\n" not in text:
            self.done.append("end its lines in LF in place of CR")
            text = text.replace("\r", "\n")
        if _BLANK_START.match(text):
            self.done.append("remove the blank space before the frontmatter")
            text = text.lstrip()
        return text

    def _mended_block(self, block: str, nested: bool = False) -> str:
        """Returns a block with each value mended. A nested block holds the fields below one field."""
        for field in reversed(fields_by_line(block)):  # so that the earlier positions stay right
            role = _Role(
                is_prose=not nested and field.key in self._prose,
                must_be_text=not nested and field.key in self._texts,
            )
            block = block[: field.start] + self._mended_value(block, field, role) + block[field.end :]
        return block

    def _mended_value(self, block: str, field: Field, role: _Role) -> str:
        """Returns one field's value as it is to be written, which is as it was unless an agent would misread it."""
        written = block[field.start : field.end]
        reading = _read(block[field.line : field.end] + "\n", field.key)

        starts_on_next_line = written.startswith(("\r", "\n"))
        is_prose_text = role.is_prose and not isinstance(reading.value, list)
        if starts_on_next_line and not is_prose_text:
            may_hold_fields = not isinstance(reading.value, str | list)
            if may_hold_fields and (not reading.valid or _FENCE in written):
                return self._mended_block(written, nested=True)
            return written

        replacement = _quoted_if_misread(field.key, written, reading, role)
        if replacement is None:
            return written
        self.done.append(f"put the {field.key} in quotes")
        return _space_before(written) + replacement


def _looks_western(content: bytes) -> bool:
    """Returns whether bytes that are not UTF-8 can safely be taken for Windows-1252."""
    return not _NOT_WESTERN.search(content) and not _ODD_IN_A_WORD.search(content)


def _read(field_text: str, key: str) -> _Reading:
    try:
        tree = parse_yaml(field_text)
    except YamlLimitError as error:
        raise RefusalError(f"Its frontmatter is past skillshelf's limits: {error}.") from error
    except InvalidYamlError:
        return _Reading(value=None, valid=False)
    value = tree.value.get(key) if isinstance(tree.value, dict) else None
    return _Reading(value, valid=not tree.flush_line)


def _quoted_if_misread(key: str, written: str, reading: _Reading, role: _Role) -> str | None:
    """Returns the value in quotes and with its comment, or None if every agent reads it rightly as it is."""
    comment = _first_match(CLEAR_COMMENT, written)
    bare = written.removesuffix(comment).strip()
    if _is_nothing_or_alias(bare):
        return None

    parsed_as_text = isinstance(reading.value, str)
    if parsed_as_text and reading.valid and bare.startswith(_QUOTES + _BLOCK_MARKS):
        if _FENCE not in reading.value:
            return None
        return quoted(reading.value) + _first_match(_COMMENT_AFTER_QUOTE, written)

    if not _is_misread(bare, reading, role):
        return None
    if parsed_as_text and bare.startswith(_QUOTES):
        return quoted(reading.value) + comment
    return quoted(_as_a_person_reads(key, bare, role)) + comment


def _first_match(pattern: re.Pattern[str], text: str) -> str:
    found = pattern.search(text)
    return found[0] if found else ""


def _is_nothing_or_alias(bare: str) -> bool:
    if not bare or bare.startswith("# "):
        return True
    return bare.startswith("*") and len(bare.split()) == 1


def _is_misread(bare: str, reading: _Reading, role: _Role) -> bool:
    if not reading.valid or _FENCE in bare:
        return True
    if role.is_prose and _loses_words(bare):
        return True
    return role.must_be_text and _is_of_another_type(reading.value)


def _loses_words(bare: str) -> bool:
    """Returns whether YAML takes a part of the prose for an anchor, a tag or a comment."""
    if bare.startswith(("&", "!")):
        return not _INTENDED_TAG_OR_ANCHOR.match(bare)
    return bool(_COMMENT_MARK.search(bare)) and not _OWN_LINE_COMMENT.search(bare)


def _is_of_another_type(value: Any) -> bool:
    """Returns whether a value is a list, a map, a number or a boolean."""
    if isinstance(value, Plain):
        return not is_text(value) and not is_null(value)
    return isinstance(value, list | dict)


def _as_a_person_reads(key: str, bare: str, role: _Role) -> str:
    """Returns the text that a bare value stands for. Refuses one that people could read in different ways."""
    if _is_open_to_doubt(bare, role):
        raise RefusalError(f"It is not clear what its {key} is meant to be, so that needs an editor.")
    text = _LINE_BREAK.sub(" ", bare)
    if _is_wrapped_in_quotes(text):
        return text[1:-1]
    return text


def _is_open_to_doubt(bare: str, role: _Role) -> bool:
    if "\n" in bare and not role.is_prose:
        return True
    if _STRAY_KEY.search(bare) or _OWN_LINE_COMMENT.search(bare):
        return True
    if _CONTROL_CHARACTER.search(bare) or _BLOCK_SCALAR.match(bare):
        return True
    return _opens_quote_that_never_closes(bare)


def _opens_quote_that_never_closes(bare: str) -> bool:
    return bare.startswith(_QUOTES) and bare.count(bare[0]) == 1


def _is_wrapped_in_quotes(text: str) -> bool:
    """Returns whether the outer quotes wrap the text, as in "Say "hi" twice", unlike those in "Hi" or "bye"."""
    quote = text[0]
    if quote not in _QUOTES or not text.endswith(quote):
        return False
    first_quote_closes_early = re.match(rf"{quote}[^{quote}]*[^\s{quote}]{quote}\W", text)
    return not first_quote_closes_early


def _space_before(written: str) -> str:
    """Returns the space to keep before a value. One that starts its line unindented moves up to its key."""
    space = written.removesuffix(written.lstrip())
    return " " if space.endswith("\n") else space
