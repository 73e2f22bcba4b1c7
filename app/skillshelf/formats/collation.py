"""Names in the order that JavaScript's `localeCompare` gives, which several agents use."""

from collections.abc import Callable, Iterable
from functools import cache, lru_cache
from typing import Any, TypeVar

Item = TypeVar("Item")

_ASCII_ORDER = " _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$0123456789abcdefghijklmnopqrstuvwxyz"
_WEIGHTS = str.maketrans({character: chr(32 + weight) for weight, character in enumerate(_ASCII_ORDER)})


def collated(items: Iterable[Item], name: Callable[[Item], str]) -> list[Item]:
    items = list(items)
    # The Unicode table takes longer to load than a whole catalog takes to build.
    names = list(map(name, items))
    keys = list(map(_ascii_key if "".join(names).isascii() else _unicode_key, names))
    return [items[index] for index in sorted(range(len(items)), key=keys.__getitem__)]


@lru_cache(maxsize=20_000)
def _ascii_key(name: str) -> Any:
    return f"{name.lower().translate(_WEIGHTS)}\0{name.swapcase()}"


@lru_cache(maxsize=20_000)
def _unicode_key(name: str) -> Any:
    return _collator().sort_key(name)


@cache
def _collator() -> Any:
    import pyuca

    return pyuca.Collator()
