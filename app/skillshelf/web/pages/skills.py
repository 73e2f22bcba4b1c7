from collections.abc import Sequence

from fastapi import APIRouter
from fastapi.responses import HTMLResponse

from skillshelf.analysis.rows import FILTERS, SORTS, Query, Row, select_rows
from skillshelf.analysis.uses import no_use_seen, sentence_case
from skillshelf.analysis.view import View
from skillshelf.model.placement import State
from skillshelf.web.layout import Tab
from skillshelf.web.page import CurrentPage

router = APIRouter()
TAB = Tab(20, "Skills", "/skills")
_PAGE_SIZE = 50


@router.get("/skills")
def skills(
    page: CurrentPage, q: str = "", show: str = "", source: str = "", sort: str = "", group: str = ""
) -> HTMLResponse:
    query = Query(q, show, source, sort, bool(group))
    rows = select_rows(page.view, query)
    labels = {name: option.label for name, option in FILTERS.items()}
    labels["no-use"] = sentence_case(no_use_seen(page.view.usage.since(page.view.agent.id)))
    shown = page.slice(rows, _PAGE_SIZE)
    return page.render(
        "skills.html",
        query=query,
        others=page.view.other_agents,
        rows=shown,
        common_reasons=_common_reasons(page.view, shown.items),
        every_id=" ".join(row.skill.id for row in rows),
        sources=sorted({p.source.label for skill in page.view.inventory.skills for p in skill.placements}),
        filters=labels.items(),
        no_use_seen=no_use_seen,
        sorts=[(name, option.label) for name, option in SORTS.items()],
    )


def _common_reasons(view: View, rows: Sequence[Row]) -> Sequence[str]:
    """Those that are about the agent and not the skill, to be said once."""
    if view.catalog.known and not view.catalog.names_only:
        return ()
    state = State.NAME_ONLY if view.catalog.known else State.LOADED
    return sorted({row.placement.reason for row in rows if row.in_agent and row.placement.state is state} - {""})
