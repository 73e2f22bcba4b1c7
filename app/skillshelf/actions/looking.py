"""Answers questions about the catalog and the skills. Nothing here writes."""

import os
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from skillshelf.actions.session import Session
from skillshelf.analysis import budget
from skillshelf.analysis.contents.skill import Contents, read_contents
from skillshelf.analysis.diagnosis import diagnose
from skillshelf.analysis.diagnosis.result import Cause, Diagnosis
from skillshelf.analysis.routing import can_be_offered, pins_in_start_note, router_is_active
from skillshelf.analysis.search.lookup import resolve, search
from skillshelf.analysis.search.rows import Row, count_own, row_for
from skillshelf.analysis.view import View
from skillshelf.model.catalog import Catalog, Entry
from skillshelf.model.errors import RefusalError
from skillshelf.model.inventory import Skill
from skillshelf.model.keys import SkillKey
from skillshelf.model.placement import ENABLED, State

_BIGGEST = 8  # how many sources, and how many skills, the Overview ranks
_COUNTED_FILTERS = ("all", "", "not-loaded", "rejected", "off", "hidden", "listed")


class Overview(NamedTuple):
    """The figures of the Overview."""

    counts: Mapping[str, int]  # of the user's skills, by the filter that lists them
    totals: budget.TextTotals
    sources: Sequence[budget.SourceCost | tuple[str, int]]  # only counts, for an agent whose catalog is not known
    biggest: Sequence[Entry]
    typical: Sequence[Catalog]  # as other common models would get it


class SkillDetails(NamedTuple):
    """How one skill stands in the chosen agent, and why."""

    skill: Skill
    row: Row
    entry: Entry | None  # None unless it is meant for the catalog
    diagnosis: Diagnosis


def overview_of(view: View) -> Overview:
    """Returns the Overview's figures, which are worked out once for each agent and window."""
    return view.inventory.cached((Overview, view.agent.id, view.window), lambda: _overview(view))


def _overview(view: View) -> Overview:
    sources: Sequence[budget.SourceCost | tuple[str, int]]
    if view.catalog.known:
        sources = budget.by_source(view.catalog)[:_BIGGEST]
    else:
        sources = budget.by_reach(view)
    return Overview(
        counts=count_own(view, _COUNTED_FILTERS),
        totals=budget.text_totals(view.catalog),
        sources=sources,
        biggest=budget.by_skill(view.catalog)[:_BIGGEST],
        typical=[view.catalog_at(window) for window in view.setup.typical_windows()],
    )


def unlisted_matches(view: View, typed: str) -> Sequence[Row]:
    """Returns the skills that a search finds, and that have no line in the catalog."""
    matches = []
    for row in search(view, typed):
        is_listed = row.skill.file in view.catalog.by_file
        if not is_listed and not row.is_stray:
            matches.append(row)
    return matches


def find_skill(session: Session, typed: str, prefer: Collection[State] = ENABLED) -> Skill:
    """Returns the one skill that a name or a path means in the chosen agent, or refuses."""
    view = session.view
    return resolve(view.inventory, typed, view.agent.id, prefer)


def search_skills(session: Session, typed: str) -> Sequence[Row]:
    """Returns the skills that match. The one that a command would take for the text comes first."""
    rows = search(session.view, typed)
    if not typed.strip():
        return rows
    try:
        meant = find_skill(session, typed.strip())
    except RefusalError:
        return rows
    others = [row for row in rows if row.skill is not meant]
    return [row_for(session.view, meant), *others]


def renamed_skill(session: Session, earlier_id: str) -> Skill | None:
    """Returns the skill that had this id until a change renamed its file in place, as from skill.md to SKILL.md."""
    for change in session.history.changes:
        for move in change.moves:
            is_in_place = os.path.dirname(move.source) == os.path.dirname(move.destination)
            if is_in_place and SkillKey(move.source).id == earlier_id:
                return session.view.inventory.by_id.get(SkillKey(move.destination).id)
    return None


def why(view: View, skill: Skill) -> SkillDetails:
    """Returns how a skill stands, with the reason that it does or does not fire."""
    entry = view.catalog.by_file.get(skill.file)
    diagnosis = diagnose(view, skill)
    is_cut = diagnosis.cause in (Cause.BUDGET, Cause.NAME_ONLY)
    if entry and is_cut and router_is_active(view) and can_be_offered(view, entry):
        diagnosis = diagnosis._replace(headline=_brought_by_router(view, skill), lost_text="")
    return SkillDetails(skill=skill, row=row_for(view, skill), entry=entry, diagnosis=diagnosis)


def _brought_by_router(view: View, skill: Skill) -> str:
    when = "when a request matches it"
    if skill in pins_in_start_note(view):
        when = "as each conversation starts, since it is pinned"
    return f"The catalog cuts its description, but the router brings it {when}."


def contents_of(view: View, skill: Skill) -> Contents:
    """Returns what a skill's folder holds and runs."""
    return read_contents(view.inventory, skill)
