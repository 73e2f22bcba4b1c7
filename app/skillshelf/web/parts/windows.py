"""Prepares the card of one window, with its bar, for templates/parts/budget_bar.html."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from skillshelf.analysis.budget import Fullness, Losses, fullness, losses, split
from skillshelf.model.catalog import Catalog, Window

_LABEL_FLIPS_AT = 60  # percent; further right, the budget's label would leave the bar


class Segment(NamedTuple):
    """One part of a bar. Its start and width are in percent of the track."""

    kind: str  # picks its colour
    label: str
    size: int  # in the window's unit
    start: float
    width: float


class BudgetMark(NamedTuple):
    """The line on a bar where the budget ends. Both numbers are in percent of the track."""

    position: float
    excess: float  # of what is sent, past the line
    label_goes_left: bool


class Bar(NamedTuple):
    window: Window
    segments: Sequence[Segment]
    mark: BudgetMark | None  # None without a budget


class WindowCard(NamedTuple):
    catalog: Catalog
    losses: Losses
    loss_phrase: str
    fullness: Fullness
    bar: Bar


def percent(part: float, whole: float) -> float:
    """Returns a share, rounded for use as a length in SVG."""
    return round(100 * part / (whole or 1), 2)


def shared_scale(catalogs: Iterable[Catalog]) -> int:
    """Returns the size that fills a track, so that bars which stand side by side can be compared."""
    return max(max(catalog.needed, catalog.window.budget or 1) for catalog in catalogs)


def loss_phrase(loss: Losses) -> str:
    """Returns the words that follow the number of cut skills, such as "lose their description"."""
    extent = "all or part of " if loss.shortened else ""
    if loss.lost == 1:
        return f"loses {extent}its description"
    return f"lose {extent}their description"


def window_card(catalog: Catalog, scale: int) -> WindowCard:
    loss = losses(catalog)
    return WindowCard(
        catalog=catalog,
        losses=loss,
        loss_phrase=loss_phrase(loss),
        fullness=fullness(catalog),
        bar=_bar(catalog, scale),
    )


def _bar(catalog: Catalog, scale: int) -> Bar:
    sizes = split(catalog)
    budget = catalog.window.budget
    parts = [
        ("built-in", "Built-ins", sizes.built_ins),
        ("names", "Names", sizes.names),
        ("text", "Descriptions", sizes.descriptions),
    ]
    if budget and (sizes.cut or not catalog.names_only):
        parts.append(("cut", "Not sent", sizes.cut))

    segments = []
    filled = 0
    for kind, label, size in parts:
        segments.append(Segment(kind, label, size, start=percent(filled, scale), width=percent(size, scale)))
        filled += max(0, size)

    if not budget:
        return Bar(catalog.window, segments, mark=None)
    position = percent(budget, scale)
    mark = BudgetMark(position, excess=percent(sizes.over, scale), label_goes_left=position > _LABEL_FLIPS_AT)
    return Bar(catalog.window, segments, mark)
