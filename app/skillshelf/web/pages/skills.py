"""Lists and exports the skills."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from fastapi import APIRouter
from fastapi.responses import HTMLResponse, Response

from skillshelf.analysis.budget import losses
from skillshelf.analysis.export import Format, export
from skillshelf.analysis.pack_totals import pack_names
from skillshelf.analysis.search.rows import FILTERS, SORTS, Query, Row, select_rows
from skillshelf.analysis.view import View
from skillshelf.model.placement import State
from skillshelf.model.wording import ago, no_use_seen
from skillshelf.web.page import CurrentPage, download
from skillshelf.web.parts.lists import Options, options_with
from skillshelf.web.parts.switches import Toggle, toggle_of

router = APIRouter()
_PAGE_SIZE = 50
_COLUMNS_BESIDE_WINDOWS = 6


class ListedSkill(NamedTuple):
    row: Row
    toggle: Toggle | None
    reason: str  # for its state, if that needs saying on this row
    in_other_agents: str  # the title of each other agent that finds it, with its state there
    shows_path: bool
    states: Sequence[tuple[str, State]]  # in each window, with that column's heading
    last_use: str


@router.get("/skills")
def skills(
    page: CurrentPage, q: str = "", show: str = "", source: str = "", sort: str = "", group: str = "", pack: str = ""
) -> HTMLResponse:
    view = page.view
    query = Query(
        search=q, show=show, source=source, sort=sort, grouped=bool(group), pack=pack, own="own" in page.query
    )
    matches = select_rows(view, query)
    rows = page.slice(matches, _PAGE_SIZE)
    common_reasons = _common_reasons(view, rows.items)
    return page.render(
        "skills.html",
        query=query,
        meant_for_catalog=_meant_for_catalog(view, query, len(matches)),
        shows_usage="days" in page.query,
        options=_filter_options(view, query),
        common_reasons=common_reasons,
        selection=_selection(view, matches),
        window_names=_window_names(view),
        columns=_COLUMNS_BESIDE_WINDOWS + len(view.catalogs),
        rows=rows,
        listed=[_listed_skill(view, row, common_reasons) for row in rows.items],
    )


@router.get("/export.{form}")
def export_skills(page: CurrentPage, form: Format) -> Response:
    return download(export(page.view, form), "skills", form)


def _meant_for_catalog(view: View, query: Query, matches: int) -> int | None:
    """Returns the header's number of skills, where the unfiltered list is longer and that needs explaining."""
    is_filtered = any((query.show, query.search, query.source, query.pack))
    if is_filtered or not view.catalog.known:
        return None
    in_catalog = losses(view.catalog).total
    return in_catalog if matches > in_catalog else None


def _filter_options(view: View, query: Query) -> Mapping[str, Options]:
    """Returns the choices of each <select>, by its name. There are none for `pack` if no pack is known."""
    sources: set[str] = set()
    for skill in view.inventory.skills:
        sources.update(placement.source.label for placement in skill.placements)
    packs = [(name, name) for name in pack_names(view.inventory)]
    return {
        "show": [(name, option.label) for name, option in FILTERS.items()],
        "source": [("", "All"), *options_with(sorted(sources), query.source)],
        "pack": [("", "All"), ("none", "No known pack"), *packs] if packs else [],
        "sort": [(name, option.label) for name, option in SORTS.items()],
    }


def _selection(view: View, matches: Sequence[Row]) -> Mapping[str, Any]:
    """Returns the context of the bar that switches the ticked skills. A tick can be on a skill outside the list."""
    inventory = view.inventory
    listed_ids = [row.skill.id for row in matches]
    other_ids = inventory.by_id.keys() - listed_ids
    return {
        "listed_ids": " ".join(listed_ids),
        "other_ids": " ".join(sorted(other_ids)),
        "softer_targets": inventory.switches(view.agent.id).softer,
        "has_other_agents": len(inventory.present) > 1,
        "no_use": no_use_seen(view.usage.since(view.agent.id)),
    }


def _common_reasons(view: View, rows: Sequence[Row]) -> Sequence[str]:
    """Returns the reasons that are about the agent and not one skill, which the page gives only once."""
    if not view.catalog.known:
        usual_state = State.LOADED
    elif view.catalog.names_only:
        usual_state = State.NAME_ONLY
    else:
        return ()
    reasons = {row.placement.reason for row in rows if row.in_agent and row.placement.state is usual_state}
    reasons.discard("")
    return sorted(reasons)


def _window_names(view: View) -> list[str]:
    """Returns the heading of each window's column. An agent whose catalog has no window lends its title."""
    windows = [catalog.window for catalog in view.catalogs]
    return [window.label if window.tokens else view.agent.title for window in windows]


def _listed_skill(view: View, row: Row, common_reasons: Sequence[str]) -> ListedSkill:
    skill = row.skill
    placement = row.placement
    # A parked skill gets no more words, so its row keeps its height and the next switch stays under the pointer.
    shows_reason = row.in_agent and not placement.parked and placement.reason not in common_reasons
    states = [view.state(skill, catalog) for catalog in view.catalogs]
    others = [other for other in view.other_agents if skill.placement(other.agent.id)]
    return ListedSkill(
        row=row,
        toggle=toggle_of(row),
        reason=placement.reason if shows_reason else "",
        in_other_agents=" · ".join(f"{other.agent.title}: {other.state(skill)}" for other in others),
        shows_path=bool(placement.path) and not skill.enabled and not placement.parked,
        states=list(zip(_window_names(view), states, strict=True)),
        last_use=_last_use(view, row),
    )


def _last_use(view: View, row: Row) -> str:
    if row.last_used:
        return ago(row.last_used, view.inventory.now)
    if row.usage.hook:
        return "at each start, by a hook"
    return ""
