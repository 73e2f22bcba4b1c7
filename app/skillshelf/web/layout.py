"""How a page module takes its place among the others."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

if TYPE_CHECKING:
    from skillshelf.web.page import Page


class Tab(NamedTuple):
    """A module's `TAB` is its link in the header."""

    order: int
    label: str
    path: str
    under: str = ""  # the path of the main page that it belongs to, if it is not one


class Section(NamedTuple):
    """A module's `SECTIONS` are shown on pages that it does not own. A context of None hides one."""

    slot: Literal["notices", "overview-top", "overview", "skill"]
    order: int
    template: str
    context: Callable[["Page"], Mapping[str, Any] | None]
