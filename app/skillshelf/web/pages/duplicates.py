"""Lists the clusters of duplicates, compares the copies in one, and switches off those that can go."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from fastapi import APIRouter
from fastapi.responses import HTMLResponse

from skillshelf.actions.switching import keep_copy, keep_one_of_each
from skillshelf.analysis.duplicates import Cluster, Duplicates, Kinship, find_duplicates
from skillshelf.analysis.duplicates.cluster import Advice
from skillshelf.analysis.duplicates.differences import OtherFiles
from skillshelf.analysis.search.rows import Row, row_for
from skillshelf.analysis.view import View
from skillshelf.model.inventory import Skill
from skillshelf.model.placement import State
from skillshelf.model.wording import count
from skillshelf.web.page import CurrentPage, GoneError, Page, Section, Text, confirmed
from skillshelf.web.parts.diffs import DiffLine, diff_lines
from skillshelf.web.parts.lists import Excerpt, excerpt
from skillshelf.web.parts.switches import Toggle, toggle_of

router = APIRouter()
_CLUSTERS_ON_PAGE = 20
_COPIES_ON_PAGE = 8
_HELD_BACK_SHOWN = 10
_FILES_IN_LIST = 5
_FILES_IN_COMPARISON = 100
_ADVICE_SENTENCES = {
    "keep": "This is the copy to keep.",
    "spare": "This copy is spare.",
    "near copy": "This is a near copy.",
    "needed": "This copy is needed.",
}


class Filter(NamedTuple):
    label: str
    accepts: Callable[[Cluster], bool]


_FILTERS: Mapping[str, Filter] = {
    "": Filter("All", lambda _: True),
    "spare": Filter("With a spare copy", lambda cluster: bool(cluster.spare)),
    "near": Filter("With a near copy", lambda cluster: bool(_near_copies(cluster))),
    "identical": Filter("Identical", lambda cluster: cluster.kind is Kinship.IDENTICAL),
    "similar": Filter("Similar", lambda cluster: cluster.kind is Kinship.SIMILAR),
    "same-name": Filter("Same name", lambda cluster: cluster.kind is Kinship.SAME_NAME),
}


class Member(NamedTuple):
    """One copy in a cluster, beside the copy to keep."""

    row: Row
    toggle: Toggle | None
    relation: str  # to the copy to keep; empty for that one
    description: str  # only where the copies share nothing but a name
    advice: Advice
    other_files: OtherFiles | None  # None unless they differ from those of the copy to keep
    file_lists: Sequence[tuple[str, Excerpt[str]]]  # those files, under a label for each way to differ
    states: Sequence[tuple[str, State]]  # in each agent that finds it; the agent is named if there are several
    cost: str
    keeps_at_once: bool  # its button asks for the plan
    keeps_after_comparison: bool  # its button leads to the comparison first


class ListedCluster(NamedTuple):
    cluster: Cluster
    outlook: str
    members: Excerpt[Member]


class Identical(NamedTuple):
    """The copies that have the same text as one that stays."""

    spare: int  # those whose other files are the same too, which can go off together
    saving: str
    held_back: Excerpt[tuple[str, str]]  # the name of each of the rest, and the link to its comparison


class Compared(NamedTuple):
    member: Member
    diff: Sequence[DiffLine]
    note: str


@router.get("/duplicates")
def duplicates(page: CurrentPage, q: str = "", show: str = "") -> HTMLResponse:
    found = find_duplicates(page.view)
    clusters = page.slice(_select_clusters(found, q, show), _CLUSTERS_ON_PAGE)
    return page.render(
        "duplicates.html",
        found=found,
        identical=_identical(page, found),
        search=q,
        show=show,
        filters=[(name, option.label) for name, option in _FILTERS.items()],
        clusters=clusters,
        listed=[_listed_cluster(page.view, cluster) for cluster in clusters.items],
    )


def _select_clusters(found: Duplicates, typed: str, show: str) -> list[Cluster]:
    chosen_filter = _FILTERS.get(show, _FILTERS[""])
    search = typed.strip().casefold()
    clusters = []
    for cluster in found.clusters:
        if chosen_filter.accepts(cluster) and any(search in skill.name.casefold() for skill in cluster.skills):
            clusters.append(cluster)
    return clusters


def _identical(page: Page, found: Duplicates) -> Identical | None:
    if not found.identical:
        return None
    held_back = excerpt([copy for copy in found.identical if not copy.exact], _HELD_BACK_SHOWN)
    links = []
    for copy in held_back.items:
        cluster = found.of(copy.skill)[0]
        links.append((copy.skill.name, page.url(f"/duplicates/{cluster.id}", keep=copy.kept.id)))
    return Identical(
        spare=len(found.spare),
        saving=_saving(page.view, sum(copy.frees for copy in found.spare)),
        held_back=Excerpt(links, held_back.more),
    )


def _listed_cluster(view: View, cluster: Cluster) -> ListedCluster:
    skills = excerpt(cluster.skills, _COPIES_ON_PAGE)
    members = [_member(view, cluster, skill, shows_every_copy=not skills.more) for skill in skills.items]
    return ListedCluster(cluster, _outlook(view, cluster), Excerpt(members, skills.more))


@router.get("/duplicates/{cluster_id}")
def comparison(page: CurrentPage, cluster_id: str, keep: str = "") -> HTMLResponse:
    """Compares each copy with the one to keep, which is the advised one unless `keep` holds another's id."""
    view = page.view
    cluster = find_duplicates(view).by_id.get(cluster_id)
    if cluster is None:
        raise GoneError(page, "Nothing to compare", "Those skills are no longer duplicates.")
    chosen = view.inventory.by_id.get(keep)
    if chosen and chosen.enabled and chosen in cluster.skills:
        cluster = cluster.keeping(chosen)

    copies = page.slice(_other_copies(cluster), _COPIES_ON_PAGE)
    going_elsewhere = [skill for skill in cluster.verdicts.replaceable if skill not in copies.items]
    return page.render(
        "duplicates_comparison.html",
        cluster=cluster,
        outlook=_outlook(view, cluster),
        going_off=_going_off(cluster),
        kept=_member(view, cluster, cluster.keep),
        differing_elsewhere=sum(1 for skill in going_elsewhere if cluster.other_files(skill).matter),
        copies=copies,
        compared=[_compared(view, cluster, skill) for skill in copies.items],
    )


def _near_copies(cluster: Cluster) -> list[Skill]:
    """Returns the members that can go, though their text or their files differ from what stays."""
    return [skill for skill in cluster.verdicts.replaceable if skill not in cluster.spare]


def _going_off(cluster: Cluster) -> str:
    """Returns words such as "1 spare copy and 2 near copies" for what keeping the first member switches off."""
    going = len(cluster.verdicts.replaceable)
    if cluster.kind is Kinship.SAME_NAME:
        return count(going, "namesake") if going else ""
    near = len(_near_copies(cluster))
    parts = []
    if going > near:
        parts.append(count(going - near, "spare copy", "spare copies"))
    if near:
        parts.append(count(near, "near copy", "near copies"))
    return " and ".join(parts)


def _other_copies(cluster: Cluster) -> list[Skill]:
    return [skill for skill in cluster.skills if skill is not cluster.keep]


def _compared(view: View, cluster: Cluster, skill: Skill) -> Compared:
    diff = cluster.diff(skill)
    member = _member(view, cluster, skill, most_files=_FILES_IN_COMPARISON)
    return Compared(member, diff_lines(diff.lines), diff.note)


def _member(
    view: View, cluster: Cluster, skill: Skill, shows_every_copy: bool = True, most_files: int = _FILES_IN_LIST
) -> Member:
    """Returns one copy's row. Only a page that accounts for every copy's other files may switch copies off."""
    row = row_for(view, skill)
    advice = cluster.advice(skill)
    is_kept = skill is cluster.keep
    other_files = OtherFiles() if is_kept else cluster.other_files(skill)
    keeps_at_once = advice.word == "keep" and bool(cluster.verdicts.replaceable) and shows_every_copy
    return Member(
        row=row,
        toggle=toggle_of(row),
        relation="" if is_kept else cluster.relation(skill),
        description=row.placement.description if cluster.kind is Kinship.SAME_NAME else "",
        advice=advice,
        other_files=other_files if other_files.differ else None,
        file_lists=[(label, excerpt(paths, most_files)) for label, paths in other_files.lists],
        states=_states(view, skill),
        cost=_cost(view, row),
        keeps_at_once=keeps_at_once,
        keeps_after_comparison=not keeps_at_once and _can_replace_others(cluster, skill),
    )


def _can_replace_others(cluster: Cluster, skill: Skill) -> bool:
    return skill.enabled and bool(cluster.keeping(skill).verdicts.replaceable)


def _states(view: View, skill: Skill) -> list[tuple[str, State]]:
    agents = view.inventory.present
    states = []
    for agent in agents:
        if skill.placement(agent.id):
            title = agent.title if len(agents) > 1 else ""
            states.append((title, view.for_agent(agent.id).state(skill)))
    return states


def _cost(view: View, row: Row) -> str:
    if row.cost:
        return f"{row.cost:,} {view.window.unit}"
    if row.cost_is_known:
        return f"No cost in {view.agent.title}"
    return f"Cost not known in {view.agent.title}"


def _outlook(view: View, cluster: Cluster) -> str:
    """Returns what keeping one copy would gain, or why it would gain nothing."""
    if cluster.verdicts.replaceable:
        return _saving(view, cluster.frees)
    if cluster.verdicts.needed:
        return "Every copy that is on is needed"
    runner_up = cluster.skills[1]
    if runner_up.enabled:
        return "Different skills, so the choice is yours"
    return "Only one is on" if cluster.keep.enabled else "None is on"


def _saving(view: View, frees: int) -> str:
    if frees:
        amount = f"{frees:,} {view.window.unit}"
    elif view.catalog.known:
        amount = "nothing"
    else:
        amount = "an unknown amount"
    return f"Frees {amount} in {view.agent.title}"


@router.post("/duplicates/keep")
def keep(page: CurrentPage, skill: Text = "", cluster: Text = "", shown: Text = "") -> HTMLResponse:
    """Keeps that skill and switches off the copies that it replaces. With no skill, it keeps one of each identical set.

    The plan is always shown first, as the next cluster moves up under the pointer.
    """
    if not skill:
        return page.answer(keep_one_of_each(page, confirmed(shown)))
    outcome = keep_copy(page, page.skill(skill).key, cluster, confirmed(shown))
    return page.answer(outcome, skill=skill, cluster=cluster)


class OtherCopy(NamedTuple):
    skill: Skill
    relation: str  # to the skill whose page this is
    state: State


class CopiesCard(NamedTuple):
    """One cluster, as it is shown on the page of a skill in it."""

    cluster_id: str
    title: str
    advice: str
    others: Excerpt[OtherCopy]


def copies_section(page: Page) -> Section:
    skill = page.shown_skill
    clusters = find_duplicates(page.view).of(skill)
    if not clusters:
        return None
    return {"cards": [_copies_card(page.view, cluster, skill) for cluster in clusters]}


def _copies_card(view: View, cluster: Cluster, skill: Skill) -> CopiesCard:
    seen_from_here = cluster.keeping(skill)
    others = excerpt(_other_copies(seen_from_here), _COPIES_ON_PAGE)
    copies = [OtherCopy(other, seen_from_here.relation(other), view.state(other)) for other in others.items]
    advice = cluster.advice(skill)
    return CopiesCard(
        cluster_id=cluster.id,
        title="Other skills with this name" if cluster.kind is Kinship.SAME_NAME else "Copies",
        advice=f"{_ADVICE_SENTENCES[advice.word]} {advice.reason}" if advice.word else "",
        others=Excerpt(copies, others.more),
    )
