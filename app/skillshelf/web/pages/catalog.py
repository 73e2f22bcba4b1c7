"""Shows the catalog as the model reads it, with a column for each window."""

from collections.abc import Sequence
from typing import NamedTuple

from fastapi import APIRouter
from fastapi.responses import HTMLResponse, PlainTextResponse

from skillshelf.actions.looking import unlisted_matches
from skillshelf.analysis.search.lookup import without_mark
from skillshelf.analysis.view import View
from skillshelf.model.catalog import Catalog, Entry
from skillshelf.model.placement import State
from skillshelf.web.page import CurrentPage, Page
from skillshelf.web.parts.lists import Options, excerpt
from skillshelf.web.parts.routing import example_request, shown_notes

router = APIRouter()
_PAGE_SIZE = 100
_UNLISTED_SHOWN = 5
Line = tuple[Entry, ...]  # one skill's entry in each window


class Cell(NamedTuple):
    """One entry in one window. Its text is split around the skill's name, which becomes a link."""

    window: str  # its label
    name: str
    url: str
    holds_name: bool  # if not, the whole line is in `after_name`
    before_name: str
    after_name: str
    tag: str
    is_dropped: bool
    lost_text: str


@router.get("/catalog")
def catalog_page(page: CurrentPage, q: str = "", show: str = "", request: str = "") -> HTMLResponse:
    """Shows the lines that hold `q` and pass `show`, and beside them the router's notes for `request`."""
    view = page.view
    lines = page.slice(_select_lines(view, q, show), _PAGE_SIZE)
    unlisted = unlisted_matches(view, q) if view.catalog.known else ()

    heads = []
    tails = []
    is_unfiltered = not q and not show
    if is_unfiltered and lines.number == 1 and view.catalog.head:
        heads = [(catalog.window.label, catalog.head) for catalog in view.catalogs]
    if is_unfiltered and lines.number == lines.last and view.catalog.tail:
        tails = [(catalog.window.label, (catalog.names_line + catalog.tail).strip()) for catalog in view.catalogs]

    return page.render(
        "catalog.html",
        search=q,
        show=show,
        filters=_filters(view),
        unlisted=excerpt(unlisted, _UNLISTED_SHOWN),
        unlisted_total=len(unlisted),
        has_columns=len(view.catalogs) > 1,
        sizes=[(catalog.window, _size(catalog)) for catalog in view.catalogs],
        heads=heads,
        lines=lines,
        rows=[_cells(page, line) for line in lines.items],
        tails=tails,
        request=request,
        notes=shown_notes(page, request.strip()) if view.catalog.own else None,
        example=example_request(page),
    )


@router.get("/catalog.txt")
def catalog_text(page: CurrentPage) -> PlainTextResponse:
    return PlainTextResponse(page.view.catalog.text.encode("utf-8", "replace"))


def _filters(view: View) -> Options:
    options = [("", "Every line"), ("lost", "Lines that lose text")]
    if len(view.catalogs) > 1:
        options.append(("different", "Lines that differ"))
    return options


def _select_lines(view: View, typed: str, show: str) -> Sequence[Line]:
    """Returns the lines that hold the typed text and pass the filter named by `show`."""
    search = without_mark(typed).casefold()
    lines: list[Line] = list(zip(*(catalog.entries for catalog in view.catalogs), strict=True))
    if search:
        lines = [line for line in lines if search in _searched_text(line[0])]
    if show == "lost":
        return [line for line in lines if _loses_text(line)]
    if show == "different":
        return [line for line in lines if _differs_between_windows(line)]
    return lines


def _searched_text(entry: Entry) -> str:
    placement = entry.placement
    return f"{placement.name} {placement.alias} {placement.description} {entry.line}".casefold()


def _loses_text(line: Line) -> bool:
    return any(entry.cost < entry.full_cost or entry.lost_text for entry in line)


def _differs_between_windows(line: Line) -> bool:
    return len({entry.line for entry in line}) > 1


def _size(catalog: Catalog) -> str:
    """Returns how much of its budget a catalog takes, such as "5,800 of 6,000 characters"."""
    window = catalog.window
    if window.budget is None:
        return f"{catalog.used:,} {window.unit}, with no budget"
    if not window.budget:
        return f"{catalog.used:,} {window.unit}"
    return f"{catalog.used:,} of {window.budget:,} {window.unit}"


def _cells(page: Page, line: Line) -> list[Cell]:
    return [_cell(page, catalog, entry) for catalog, entry in zip(page.view.catalogs, line, strict=True)]


def _cell(page: Page, catalog: Catalog, entry: Entry) -> Cell:
    name = entry.placement.name
    skill = page.view.inventory.by_file.get(entry.placement.file)
    holds_name = bool(name) and name in entry.line
    before_name = ""
    after_name = entry.line
    if holds_name:
        before_name, _, after_name = entry.line.partition(name)
    return Cell(
        window=catalog.window.label,
        name=name,
        url=page.url(f"/skills/{skill.id}") if skill else page.url("/", why=name),
        holds_name=holds_name,
        before_name=before_name,
        after_name=after_name,
        tag=_tag(page.view, entry),
        is_dropped=entry.state is State.DROPPED,
        lost_text=_lost_text(entry),
    )


def _tag(view: View, entry: Entry) -> str:
    if entry.contested:
        return "name conflict"
    if entry.state is State.NAME_ONLY and view.catalog.names_lead:
        return "named in the last line"
    return ""


def _lost_text(entry: Entry) -> str:
    """Returns what the entry loses. Only the agent has a built-in's text, so a placeholder stands for that."""
    if not entry.lost_text and entry.cost < entry.full_cost:
        return "[built-in text]"
    return entry.lost_text
