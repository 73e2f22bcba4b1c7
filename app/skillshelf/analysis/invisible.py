"""Characters that a model reads and a person does not see."""

import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

import regex

_HIDDEN = r"[[\p{Default_Ignorable_Code_Point}\p{Cc}\p{Zl}\p{Zp}\uFFF9-\uFFFB]--[\t\n\r]]"
# What emoji and joined scripts are written with: one presentation selector, one joiner, or the tags of a region's flag.
_ORDINARY = (
    r"(?<=\p{Emoji})(?:[\uFE0E\uFE0F]\u200D?|\u200D)(?<![\x00-\x7F]\u200D)"
    r"|(?<=[\p{Arabic}\p{Mn}\p{Mc}--\p{Default_Ignorable_Code_Point}])[\u200C\u200D]"
    r"|(?<=\U0001F3F4)[\U000E0061-\U000E007A]{5}\U000E007F"
)
_RUN = regex.compile(rf"(?V1)(?={_HIDDEN})(?:(?:{_ORDINARY})(?!{_HIDDEN})|({_HIDDEN}+))")
_TAGS = range(0xE0020, 0xE007F)  # a hidden copy of ASCII
_TAG_OFFSET = 0xE0000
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


def reveal(text: str) -> str:
    return _RUN.sub(lambda found: _marker(found[1]) if found[1] else found[0], text)


def _marker(run: str) -> str:
    spelled = "".join(chr(ord(character) - _TAG_OFFSET) for character in run if ord(character) in _TAGS)
    others = [f"U+{ord(character):04X}" for character in run if ord(character) not in _TAGS]
    parts = others[:_SHOWN_OF_A_RUN]
    if len(others) > _SHOWN_OF_A_RUN:
        parts.append(f"and {len(others) - _SHOWN_OF_A_RUN:,} more")
    if spelled:
        parts.append(f"hidden text: {spelled}")
    return f"⟦{' '.join(parts)}⟧"
