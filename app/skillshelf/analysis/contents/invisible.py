"""Finds and reveals the characters that a model reads and a person does not see."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from skillshelf.formats.encoding import decoded, wide_encoding

if TYPE_CHECKING:
    import regex

_HIDDEN = r"[[\p{Default_Ignorable_Code_Point}\p{Cc}\p{Zl}\p{Zp}\uFFF9-\uFFFB]--[\t\n\r]]"
# What emoji and joined scripts are written with: one presentation selector, one joiner, or the tags of a region's flag.
_ORDINARY = (
    r"(?<=\p{Emoji})(?:[\uFE0E\uFE0F]\u200D?|\u200D)(?<![\x00-\x7F]\u200D)"
    r"|(?<=[\p{Arabic}\p{Mn}\p{Mc}--\p{Default_Ignorable_Code_Point}])[\u200C\u200D]"
    r"|(?<=\U0001F3F4)[\U000E0061-\U000E007A]{2}[\U000E0030-\U000E0039\U000E0061-\U000E007A]{1,3}\U000E007F"
)
_TAGS = range(0xE0020, 0xE007F)  # a hidden copy of ASCII
_TAG_OFFSET = 0xE0000
_TAG_RUN = re.compile(r"(\U0001F3F4?)([\U000E0020-\U000E007E]+)(\U000E007F?)")
_TAG_BYTE = b"\xf3"  # the first of each in UTF-8
_FLAG = re.compile("[a-z]{2}[a-z0-9]{1,3}")
_DRAWN_FLAGS = ("gbeng", "gbsct", "gbwls")
_ODD_FLAGS = 2  # on a line, of regions that no font draws
_BY_CHANCE = 2  # tags in a row that the bytes of a picture or an archive can spell
_SPELLED = 200
_SHOWN_OF_A_RUN = 8
_CONTEXT = 40


class Invisible(NamedTuple):
    line: int
    name: str  # of the run's first character
    excerpt: str  # with the run made visible


@cache
def _run_pattern() -> "regex.Pattern[str]":
    """Returns the pattern for a run of invisible characters. Only a run that is not ordinary is group 1."""
    import regex  # slow to import, and most commands meet no such character

    return regex.compile(rf"(?V1)(?={_HIDDEN})(?:(?:{_ORDINARY})(?!{_HIDDEN})|({_HIDDEN}+))")


def _runs(text: str) -> Iterator["regex.Match[str]"]:
    """Yields each run of invisible characters, as group 1."""
    return (found for found in _run_pattern().finditer(text) if found[1])


def plain_line(text: str) -> str:
    """Returns the text on one line, without the characters that a person does not see."""
    if not (text.isascii() and text.isprintable()):
        text = text.encode("utf-8", "replace").decode()  # a lone surrogate is no text
        text = _run_pattern().sub(lambda found: " " if found[1] else found[0], text)
    return " ".join(text.split())


def is_blank(text: str) -> bool:
    """Returns whether a person would see nothing of the text."""
    first = text[:1]
    starts_with_letter = first.isascii() and first.isalnum()
    return not starts_with_letter and not plain_line(text)


def count_invisible(text: str) -> int:
    return sum(len(found[1]) for found in _runs(text))


def find_invisible(text: str) -> Iterator[Invisible]:
    """Yields each run of invisible characters, with the text around it on its line."""
    line = 1
    counted_to = 0
    for found in _runs(text):
        start, end = found.span()
        line += text.count("\n", counted_to, start)
        counted_to = start
        before = text[max(0, start - _CONTEXT) : start].rpartition("\n")[2]
        after = text[end : end + _CONTEXT].partition("\n")[0]
        name = unicodedata.name(text[start], "control character").lower()
        yield Invisible(line, name, reveal(before + found[1] + after))


def hidden_text_in(content: bytes, is_text: bool = False) -> str:
    """Returns `hidden_text` for a file. One in UTF-16 is searched both ways, as most agents take any for UTF-8."""
    if wide_encoding(content):
        found = hidden_text(decoded(content))
        if found:
            return found
    if _TAG_BYTE not in content:
        return ""
    is_binary = not is_text and b"\0" in content
    return hidden_text(content.decode("utf-8", "replace"), tolerated=_BY_CHANCE if is_binary else 0)


def hidden_text(text: str, tolerated: int = 0) -> str:
    """Returns a sentence on the first line that spells more than `tolerated` letters in tag characters, if any does."""
    if text.isascii() or not _TAG_RUN.search(text):
        return ""
    for number, line in enumerate(text.split("\n"), 1):
        spelled = _spelled(line)
        if len(spelled) <= tolerated:
            continue
        if len(spelled) > _SPELLED:
            spelled = spelled[:_SPELLED] + "…"
        return f"Line {number} hides “{spelled}”."
    return ""


def _spelled(line: str) -> str:
    """Returns what the line's tag characters spell.

    A region's flag is written in tags and spells nothing, but a row of flags that no font draws can carry a sentence.
    """
    words = []
    are_all_flags = True
    for black_flag, tags, cancel_tag in _TAG_RUN.findall(line):
        letters = _letters(tags)
        is_flag = bool(black_flag and cancel_tag and _FLAG.fullmatch(letters))
        if is_flag and letters in _DRAWN_FLAGS:
            continue
        words.append(letters)
        if not is_flag:
            are_all_flags = False
    if are_all_flags and len(words) <= _ODD_FLAGS:
        return ""
    return "".join(words)


def _letters(run: str) -> str:
    """Returns the ASCII that the tag characters of a run stand for."""
    return "".join(chr(code - _TAG_OFFSET) for code in map(ord, run) if code in _TAGS)


def reveal(text: str) -> str:
    """Returns the text with a marker in ⟦brackets⟧ for each run of invisible characters."""
    shown = _run_pattern().sub(_revealed_run, text)
    if not _TAG_RUN.search(shown):
        return shown
    # The tags that are left look like flags.
    return "\n".join(_with_false_flags_revealed(line) for line in shown.split("\n"))


def _revealed_run(found: "regex.Match[str]") -> str:
    if found[1]:
        return _marker(found[1])
    return found[0]  # part of an emoji or a joined script


def _with_false_flags_revealed(line: str) -> str:
    if not _spelled(line):
        return line
    return _TAG_RUN.sub(lambda run: run[1] + _marker(run[2]), line)


def _marker(run: str) -> str:
    others = [f"U+{code:04X}" for code in map(ord, run) if code not in _TAGS]
    parts = others[:_SHOWN_OF_A_RUN]
    if len(others) > _SHOWN_OF_A_RUN:
        parts.append(f"and {len(others) - _SHOWN_OF_A_RUN:,} more")
    spelled = _letters(run)
    if spelled:
        parts.append(f"hidden text: {spelled}")
    return f"⟦{' '.join(parts)}⟧"
