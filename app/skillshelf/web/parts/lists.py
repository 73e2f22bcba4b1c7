"""Cuts long lists and texts down to what a page shows."""

from collections.abc import Iterable, Sequence
from typing import Generic, NamedTuple, TypeVar

Item = TypeVar("Item")
Options = Sequence[tuple[str, str]]  # the value and the label of each choice in a <select>
_WORTH_CLIPPING = 1.1  # a text that is barely too long is shorter than its clipped form with the remark


class Slice(NamedTuple, Generic[Item]):
    """One page of a long list."""

    items: Sequence[Item]
    number: int  # of this page, from 1
    last: int  # the number of the last page
    total: int  # items on all the pages
    previous_url: str  # empty on the first page
    next_url: str  # empty on the last


class Excerpt(NamedTuple, Generic[Item]):
    """The start of a list whose rest is only counted."""

    items: Sequence[Item]
    more: int


class Clipped(NamedTuple):
    """The start of a text whose rest is only counted."""

    text: str
    more: int  # characters


def excerpt(items: Sequence[Item], most: int) -> Excerpt[Item]:
    """Returns the first items, and how many follow them."""
    return Excerpt(items[:most], max(0, len(items) - most))


def clip(text: str, most: int) -> Clipped:
    """Returns about that many characters of the text, and how many follow them."""
    if len(text) <= most * _WORTH_CLIPPING:
        return Clipped(text, 0)
    return Clipped(text[:most], len(text) - most)


def options_with(known: Iterable[str], chosen: str) -> Options:
    """Returns options that are their own labels. A chosen one that is not known is added, so that it shows."""
    values = list(known)
    if chosen and chosen not in values:
        values.append(chosen)
    return [(value, value) for value in values]
