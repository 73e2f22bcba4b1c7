"""The dates by which an author wants a skill checked again."""

import calendar
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from typing import NamedTuple

from skillshelf.model.wording import day_label

_KEPT = 50
_SHOWN = 120  # characters on each side of a cue
_MONTHS = (
    "jan|янв", "feb|фев", "mar|мар", "apr|апр", "may|ма[йяю]", "jun|июн", "jul|июл", "aug|авг", "sep|сен", "oct|окт",
    "nov|ноя", "dec|дек",
)  # fmt: skip
_MONTH = rf"(?P<name>(?:{'|'.join(_MONTHS)})[^\W\d]{{0,6}})\.?"
_DAY, _YEAR = r"(?P<day>\d\d?)(?:st|nd|rd|th|-?го)?", r"(?P<year>20\d\d)"
_SPELLINGS = [
    re.compile(rf"{spelling}(?![-./]?\d)", re.IGNORECASE)
    for spelling in (
        rf"{_YEAR} ?[-./年] ?(?P<month>\d\d?) ?[-./月] ?{_DAY}",
        r"(?P<day>\d\d?)\.(?P<month>\d\d?)\.(?P<year>20\d\d)",
        r"(?P<day>\d\d)\.(?P<month>\d\d)\.(?P<year>\d\d)",
        r"(?P<either>\d\d?)[-/](?P<other>\d\d?)[-/](?P<year>(?:20)?\d\d)",
        rf"{_DAY}(?: of)?[ -]{_MONTH},?[ -]{_YEAR}",
        rf"{_MONTH} {_DAY},? {_YEAR}",
        rf"{_MONTH},? {_YEAR}",
        rf"{_YEAR}[-/年](?P<month>\d\d|\d(?=月))",
        rf"(?P<month>\d\d?)[./]{_YEAR}",
        rf"Q(?P<quarter>[1-4]),? {_YEAR}",
        rf"{_YEAR}[- ]?Q(?P<quarter>[1-4])",
    )
]
_BY = r"(?:by|before|after|on|in|until|due|no later than|on or before)"
# "Review commits before …" is a task and "the review on …" a record, so a plain verb takes only words like these.
_ITSELF = r"(?:this|these|it|them|the|all|again|is|skills?|rules?|sections?|lists?|guidance|facts|above|below)"
_CUE = re.compile(
    r"(?<![^\W_])(?:"
    rf"(?:re-?(?:check|verify|validate|evaluate|assess|confirm|test|review)|revisit)"
    rf"(?:[ _-][^\s:_-]{{1,30}}){{0,6}}?[ _-]?{_BY}"
    rf"|(?:review|check|verify|update|refresh|audit)(?: {_ITSELF}){{0,4}}[ _-]?{_BY}(?: by| on| date)?"
    r"|be (?:re-?)?(?:checked|reviewed|verified|visited|updated) (?:again )?(?:by|before|after|on)"
    r"|next[ _-]?(?:review|re-?check|check)(?:[ _-](?:date|due|is|on|by)){0,3}"
    r"|due for (?:a )?(?:review|re-?check)(?: on| by)?"
    r"|re-?check|revisit|expires(?: on| after)?|expiry(?: date)?"
    r"|(?:valid|good)[ _-](?:until|through|till)|stale[ _-]after"
    r"|(?:(?:пере)?провер(?:ить|ьте|ь)|пересмотр(?:еть|ите|и)|обнов(?:ить|ите)|актуализировать|сверить)"
    r"(?: \S{1,30}){0,4}? (?:до|к|после|в|не позднее|не позже)"
    r"|(?:актуал|действител)\w+ до|действует до|годен до|следующ\w+ (?:(?:пере)?проверка|пересмотр|ревизия)(?: до)?"
    r"""|下次(?:复查|审查|检查)|有效期至)[\s:：=*_`"'«“(—–-]{0,8}(?:the |end of |конца ){0,3}(?:[a-z]{3,6}day, )?""",
    re.IGNORECASE,
)
_PAST = re.compile(r"(?:last|latest|previous|initial|first|the|a|our|at|from|after)[ _-]\**$", re.IGNORECASE)
_HAS_YEAR = re.compile(r"20\d\d|\d[./-]\d\d?[./-]\d\d")
_FENCE = re.compile(r"[ \t>]{0,20}(`{3,}|~{3,})")


class Deadline(NamedTuple):
    day: str  # as 2026-08-30; the earlier reading of an ambiguous one
    line: int
    text: str
    note: str = ""  # on how it was read, where that is not plain


def find_deadlines(text: str) -> list[Deadline]:
    """The earliest first. A date in a code block is an example."""
    found: list[Deadline] = []
    fence = ""
    for number, line in enumerate(text.split("\n"), 1) if _HAS_YEAR.search(text) else ():
        if mark := _FENCE.match(line):
            fence = mark[1] if not fence else "" if mark[1].startswith(fence) else fence
        elif not fence and _HAS_YEAR.search(line):
            found += _in_line(line.replace("\xa0", " "), number)
    return sorted(found)[-_KEPT:]


def _in_line(line: str, number: int) -> Iterator[Deadline]:
    for cue in _CUE.finditer(line):
        is_past = _PAST.search(line[max(0, cue.start() - 12) : cue.start()]) and not re.search("(?i)next|due", cue[0])
        if not is_past and (read := read_date(line[cue.end() : cue.end() + 40])):
            shown = line[max(0, cue.start() - _SHOWN) : cue.end() + _SHOWN].strip()
            yield Deadline(read[0].isoformat(), number, shown, read[1])


def read_date(text: str) -> tuple[date, str] | None:
    """The date that the text starts with, and a note if it can be read in two ways."""
    found = next(filter(None, (spelling.match(text) for spelling in _SPELLINGS)), None)
    if not found or not (days := sorted(set(_readings(found.groupdict())))):
        return None
    if len(days) == 1:
        return days[0], ""
    return days[0], f"{found[0]} is ambiguous: {day_label(days[0])} or {day_label(days[1])}. The earlier one counts."


def _readings(parts: dict[str, str]) -> Iterator[date]:
    """A month or a quarter stands for its last day."""
    year = 2000 + int(parts["year"]) % 100
    if "either" in parts:
        pairs = [(int(parts["either"]), int(parts["other"])), (int(parts["other"]), int(parts["either"]))]
    else:
        named = (n for n, month in enumerate(_MONTHS, 1) if re.match(month, parts.get("name", "").lower()))
        pairs = [
            (
                next(named, 0) or int(parts.get("month", 0)) or 3 * int(parts.get("quarter", 0)),
                int(parts.get("day", -1)),
            )
        ]
    for month, day in pairs:
        with suppress(ValueError):
            yield date(year, month, day if day >= 0 else calendar.monthrange(year, month)[1])
