"""How numbers and times read, on pages and on the command line alike."""

from collections.abc import Iterable
from datetime import date

DAY = 86_400


def count(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def window_label(tokens: int) -> str:
    if tokens % 100_000 == 0 and tokens >= 1_000_000:
        return f"{tokens / 1_000_000:g}M"
    return f"{tokens // 1000}k" if tokens % 1000 == 0 else f"{tokens:,}"


def ago(moment: float, now: float) -> str:
    days = int((now - moment) // DAY)
    return "today" if days < 1 else f"{count(days, 'day')} ago"


def some(names: Iterable[str], most: int = 10) -> str:
    names = list(dict.fromkeys(names))
    return ", ".join(name[:100] for name in names[:most]) + (f" and {len(names) - most:,} more" if names[most:] else "")


def day_label(day: date) -> str:
    return f"{day.day} {day:%b %Y}"


def no_use_seen(since: float | None) -> str:
    return f"no use seen since {day_label(date.fromtimestamp(since))}" if since else "no use seen yet"


def sentence_case(text: str) -> str:
    return text[:1].upper() + text[1:]
