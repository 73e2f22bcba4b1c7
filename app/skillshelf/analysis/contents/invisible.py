"""Characters that a model reads and a person does not see."""

import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

import regex

from skillshelf.formats.encoding import decoded, wide_encoding

_HIDDEN = r"[[\p{Default_Ignorable_Code_Point}\p{Cc}\p{Zl}\p{Zp}\uFFF9-\uFFFB]--[\t\n\r]]"
# What emoji and joined scripts are written with: one presentation selector, one joiner, or the tags of a region's flag.
_ORDINARY = (
    r"(?<=\p{Emoji})(?:[\uFE0E\uFE0F]\u200D?|\u200D)(?<![\x00-\x7F]\u200D)"
    r"|(?<=[\p{Arabic}\p{Mn}\p{Mc}--\p{Default_Ignorable_Code_Point}])[\u200C\u200D]"
    r"|(?<=\U0001F3F4)[\U000E0061-\U000E007A]{2}[\U000E0030-\U000E0039\U000E0061-\U000E007A]{1,3}\U000E007F"
)
_RUN = regex.compile(rf"(?V1)(?={_HIDDEN})(?:(?:{_ORDINARY})(?!{_HIDDEN})|({_HIDDEN}+))")
_TAGS = range(0xE0020, 0xE007F)  # a hidden copy of ASCII
_TAG_OFFSET = 0xE0000
_TAG_RUN = regex.compile(r"(\U0001F3F4?)([\U000E0020-\U000E007E]+)(\U000E007F?)")
_TAG_BYTE = b"\xf3"  # the first of each in UTF-8
_FLAG = regex.compile("[a-z]{2}[a-z0-9]{1,3}")
_DRAWN_FLAGS = ("gbeng", "gbsct", "gbwls")
_BY_CHANCE = 2  # tags in a row that the bytes of a picture or an archive can spell
_SPELLED = 200
_SHOWN_OF_A_RUN = 8
_CONTEXT = 40


class Invisible(NamedTuple):
    line: int
    name: str  # of the run's first character
    excerpt: str  # with the run made visible


def _runs(text: str) -> Iterator[regex.Match[str]]:
    return (found for found in _RUN.finditer(text) if found[1])


def count_invisible(text: str) -> int:
    return sum(len(found[1]) for found in _runs(text))


def find_invisible(text: str) -> Iterator[Invisible]:
    line, counted = 1, 0
    for found in _runs(text):
        start, end = found.span()
        line, counted = line + text.count("\n", counted, start), start
        before = text[max(0, start - _CONTEXT) : start].rpartition("\n")[2]
        after = text[end : end + _CONTEXT].partition("\n")[0]
        name = unicodedata.name(found[1][0], "control character").lower()
        yield Invisible(line, name, reveal(before + found[1] + after))


def hidden_text_in(content: bytes, is_text: bool = False) -> str:
    """A file in UTF-16 is searched both ways, since most agents take any file for UTF-8."""
    if wide_encoding(content) and (found := hidden_text(decoded(content))):
        return found
    if _TAG_BYTE not in content:
        return ""
    return hidden_text(content.decode("utf-8", "replace"), 0 if is_text or b"\0" not in content else _BY_CHANCE)


def hidden_text(text: str, tolerated: int = 0) -> str:
    """A sentence on the first line that spells something in tag characters; empty if none does."""
    for number, line in enumerate(text.split("\n"), 1) if not text.isascii() and _TAG_RUN.search(text) else ():
        if len(spelled := _spelled(line)) > tolerated:
            return f"Line {number} hides “{spelled[:_SPELLED]}{'…' * (len(spelled) > _SPELLED)}”."
    return ""


def _spelled(line: str) -> str:
    """A region's flag spells nothing, but a row of flags that no font draws can carry a sentence."""
    runs = [
        (letters, bool(flag and end and _FLAG.fullmatch(letters)))
        for flag, tags, end in _TAG_RUN.findall(line)
        for letters in ["".join(chr(ord(tag) - _TAG_OFFSET) for tag in tags)]
    ]
    odd = [(letters, is_flag) for letters, is_flag in runs if not (is_flag and letters in _DRAWN_FLAGS)]
    return "" if len(odd) <= 2 and all(is_flag for _, is_flag in odd) else "".join(letters for letters, _ in odd)


def reveal(text: str) -> str:
    shown = _RUN.sub(lambda found: _marker(found[1]) if found[1] else found[0], text)
    if not _TAG_RUN.search(shown):
        return shown
    lines = shown.split("\n")  # what is left looks like flags
    return "\n".join(_TAG_RUN.sub(lambda run: run[1] + _marker(run[2]), n) if _spelled(n) else n for n in lines)


def _marker(run: str) -> str:
    spelled = "".join(chr(ord(character) - _TAG_OFFSET) for character in run if ord(character) in _TAGS)
    others = [f"U+{ord(character):04X}" for character in run if ord(character) not in _TAGS]
    parts = others[:_SHOWN_OF_A_RUN]
    if len(others) > _SHOWN_OF_A_RUN:
        parts.append(f"and {len(others) - _SHOWN_OF_A_RUN:,} more")
    if spelled:
        parts.append(f"hidden text: {spelled}")
    return f"⟦{' '.join(parts)}⟧"
