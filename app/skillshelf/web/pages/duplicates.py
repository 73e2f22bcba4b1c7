from collections.abc import Callable, Mapping
from functools import partial

from fastapi import APIRouter
from fastapi.responses import HTMLResponse

from skillshelf.actions.switching import keep_copy, keep_one_of_each
from skillshelf.analysis.duplicates import Cluster, Kinship, find_duplicates
from skillshelf.analysis.search.rows import row_for
from skillshelf.web.page import CurrentPage, GoneError, Page, Section, Text, confirmed

router = APIRouter()
_CLUSTERS_ON_PAGE = 20
_COPIES_ON_PAGE = 8
_FILTERS: Mapping[str, tuple[str, Callable[[Cluster], bool]]] = {
    "": ("All", lambda _: True),
    "spare": ("With a spare copy", lambda cluster: bool(cluster.verdicts.spare)),
    "identical": ("Identical", lambda cluster: cluster.kind is Kinship.IDENTICAL),
    "similar": ("Similar", lambda cluster: cluster.kind is Kinship.SIMILAR),
    "same-name": ("Same name", lambda cluster: cluster.kind is Kinship.SAME_NAME),
}


@router.get("/duplicates")
def duplicates(page: CurrentPage, q: str = "", show: str = "") -> HTMLResponse:
    found = find_duplicates(page.view)
    wanted, search = _FILTERS.get(show, _FILTERS[""])[1], q.strip().casefold()
    clusters = [c for c in found.clusters if wanted(c) and any(search in s.name.casefold() for s in c.skills)]
    return page.render(
        "duplicates.html",
        found=found,
        clusters=page.slice(clusters, _CLUSTERS_ON_PAGE),
        search=q,
        show=show,
        filters=[(name, label) for name, (label, _) in _FILTERS.items()],
        most_copies=_COPIES_ON_PAGE,
        row_for=partial(row_for, page.view),
    )


@router.get("/duplicates/{cluster_id}")
def comparison(page: CurrentPage, cluster_id: str, keep: str = "") -> HTMLResponse:
    cluster = find_duplicates(page.view).by_id.get(cluster_id)
    if cluster is None:
        raise GoneError(page, "Nothing to compare", "Those skills are no longer duplicates.")
    if kept := next((skill for skill in cluster.skills if skill.id == keep and skill.enabled), None):
        cluster = cluster.keeping(kept)
    return page.render(
        "duplicates_comparison.html",
        cluster=cluster,
        copies=page.slice(cluster.skills[1:], _COPIES_ON_PAGE),
        row_for=partial(row_for, page.view),
    )


@router.post("/duplicates/keep")
def keep(page: CurrentPage, skill: Text = "", cluster: Text = "", shown: Text = "") -> HTMLResponse:
    """With no skill, one of each. The plan is always shown first, as the next cluster moves up under the pointer."""
    if not skill:
        return page.answer(keep_one_of_each(page, confirmed(shown)))
    return page.answer(keep_copy(page, page.skill(skill).key, cluster, confirmed(shown)), skill=skill, cluster=cluster)


def copies_section(page: Page) -> Section:
    skill = page.shown_skill
    clusters = find_duplicates(page.view).of(skill)
    return {"skill": skill, "clusters": clusters, "most_copies": _COPIES_ON_PAGE} if clusters else None
