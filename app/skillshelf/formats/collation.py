"""Sorts names in the order of JavaScript's `localeCompare`, which several agents use."""

from collections.abc import Callable, Iterable
from functools import cache, lru_cache
from typing import Any, TypeVar

Item = TypeVar("Item")

_ASCII_ORDER = " _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$0123456789abcdefghijklmnopqrstuvwxyz"
# Maps each character to one whose code has the same rank, so that plain string comparison does the rest.
_WEIGHTS = str.maketrans({character: chr(ord(" ") + rank) for rank, character in enumerate(_ASCII_ORDER)})


def collated(items: Iterable[Item], name: Callable[[Item], str]) -> list[Item]:
    """Returns the items in the order of their names."""
    items = list(items)
    names = list(map(name, items))
    # The Unicode table takes longer to load than a whole catalog takes to build.
    key_of = _ascii_key if "".join(names).isascii() else _unicode_key
    keys = list(map(key_of, names))
    order = sorted(range(len(items)), key=keys.__getitem__)
    return [items[index] for index in order]


@lru_cache(maxsize=20_000)
def _ascii_key(name: str) -> Any:
    """Returns a key that sorts by the characters whatever their case, and then puts lower case first."""
    without_case = name.lower().translate(_WEIGHTS)
    return f"{without_case}\0{name.swapcase()}"


@lru_cache(maxsize=20_000)
def _unicode_key(name: str) -> Any:
    return _collator().sort_key(name)


@cache
def _collator() -> Any:
    import pyuca

    return pyuca.Collator()
