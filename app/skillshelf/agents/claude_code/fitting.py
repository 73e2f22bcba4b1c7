"""How the client cuts its catalog to the budget."""

from collections.abc import Mapping, Sequence
from functools import lru_cache

from skillshelf.agents.claude_code.client import BuiltIn
from skillshelf.model.catalog import Catalog, Entry, Window
from skillshelf.model.placement import Placement, SourceKind, State
from skillshelf.model.wording import DAY

_NEWLINE = 1
_HALF_LIFE = 7 * DAY


def width(text: str) -> int:
    """In terminal columns."""
    return len(text) if text.isascii() else _unicode_width(text)


@lru_cache(maxsize=20_000)
def _unicode_width(text: str) -> int:
    from wcwidth import width as columns  # slow to import, and many catalogs are plain ASCII

    return columns(text)


def whole_entry(placement: Placement, built_ins: Mapping[str, BuiltIn], cap: int) -> Entry:
    """The entry as it is sent when everything fits."""
    bare = _bare_line(placement)
    bare_cost = width(bare) + _NEWLINE
    if placement.state is State.NAME_ONLY:
        return Entry(placement, State.NAME_ONLY, bare, "", bare_cost, bare_cost, bare_cost)
    built_in = built_ins[placement.name] if placement.source.kind is SourceKind.BUILT_IN else None
    if built_in and not built_in.text:
        columns = min(built_in.width - len(f"{bare}: "), cap)
        line = f"{bare}: [built-in text, {columns:,} columns]"
    else:
        columns, line = width(placement.text), f"{bare}: {placement.text}"
    cost = bare_cost + len(": ") + columns
    return Entry(
        placement, State.DESCRIBED, line, placement.text, cost, bare_cost, cost, bool(built_in and built_in.protected)
    )


def _bare_line(placement: Placement) -> str:
    """An entry cut for the budget keeps its alias; one set to name-only does not."""
    has_alias = placement.alias and placement.state is not State.NAME_ONLY
    return f"- {placement.name} ({placement.alias})" if has_alias else f"- {placement.name}"


def rank(placement: Placement, now: float) -> float:
    if placement.last_used is None:
        return 0
    age = max(now - placement.last_used, -100 * _HALF_LIFE)  # a clock far ahead must not overflow
    return placement.uses * max(float(0.5 ** (age / _HALF_LIFE)), 0.1)


def fit(whole: Sequence[Entry], window: Window, now: float) -> Catalog:
    """Names are never dropped, so the result can be over the budget."""
    entries = list(whole)
    room = (window.budget or 0) + _NEWLINE  # the last entry has none
    if sum(entry.cost for entry in entries) > room:
        room -= sum(entry.cost if entry.protected else entry.bare_cost for entry in entries)
        for index in sorted(range(len(entries)), key=lambda index: -rank(entries[index].placement, now)):
            entry = entries[index]
            if entry.protected or entry.state is State.NAME_ONLY:
                continue
            if entry.cost - entry.bare_cost <= room:
                room -= entry.cost - entry.bare_cost
            else:
                placement, bare_cost = entry.placement, entry.bare_cost
                entries[index] = Entry(
                    placement, State.NAME_ONLY, _bare_line(placement), "", bare_cost, bare_cost, entry.full_cost
                )
    return Catalog(window, tuple(entries), overhead=-_NEWLINE)
