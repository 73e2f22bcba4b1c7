"""Puts numbers and times into words, for pages and the command line alike."""

from collections.abc import Iterable, Sequence
from datetime import date

DAY = 86_400  # seconds
_LONGEST_NAME = 100


def count(number: int, noun: str, plural: str | None = None) -> str:
    """Returns a number with its noun, such as "1 skill" or "1,200 skills"."""
    if number == 1:
        return f"{number:,} {noun}"
    if not plural:
        plural = f"{noun}s"
    return f"{number:,} {plural}"


def window_label(tokens: int) -> str:
    """Returns the size of a context window as "1M" or "200k", or in full where that would round it."""
    if tokens >= 1_000_000 and tokens % 100_000 == 0:
        return f"{tokens / 1_000_000:g}M"
    if tokens % 1000 == 0:
        return f"{tokens // 1000}k"
    return f"{tokens:,}"


def ago(moment: float, now: float) -> str:
    """Returns "today" for the last 24 hours, and else a phrase such as "3 days ago"."""
    days = int((now - moment) // DAY)
    if days < 1:
        return "today"
    return f"{count(days, 'day')} ago"


def some(names: Iterable[str], most: int = 10, longest: int | None = _LONGEST_NAME) -> str:
    """Returns the first few distinct names and counts the rest, as in "pdf, docx and 3 more".

    Each name is cut to `longest` characters, unless that is None.
    """
    distinct = list(dict.fromkeys(names))
    shown = ", ".join(name[:longest] for name in distinct[:most])
    left_out = len(distinct) - most
    if left_out > 0:
        return f"{shown} and {left_out:,} more"
    return shown


def day_label(day: date) -> str:
    """Returns a date such as "5 Mar 2026"."""
    return f"{day.day} {day:%b %Y}"


def no_use_seen(since: float | None) -> str:
    """Returns the phrase for a skill without uses, which claims nothing about the time before the records begin."""
    if not since:
        return "no use seen yet"
    return f"no use seen since {day_label(date.fromtimestamp(since))}"


def sentence_case(text: str) -> str:
    """Returns the text with a capital first letter. Unlike `str.capitalize`, it leaves the rest alone."""
    return text[:1].upper() + text[1:]


def joined(parts: Sequence[str]) -> str:
    """Returns all the parts as in "a, b and c"."""
    *first, last = parts
    return f"{', '.join(first)} and {last}" if first else last
