"""Looking at the catalog and the skills."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from typing import NamedTuple

from skillshelf.actions.session import Session
from skillshelf.analysis import budget
from skillshelf.analysis.attachments import ENTRY_LIMIT
from skillshelf.analysis.budget import budget_verdict, fullness, split
from skillshelf.analysis.contents import Contents, read_contents
from skillshelf.analysis.diagnosis import diagnose
from skillshelf.analysis.diagnosis.result import Cause, Diagnosis
from skillshelf.analysis.export import Format, export
from skillshelf.analysis.invisible import reveal
from skillshelf.analysis.lookup import resolve, search
from skillshelf.analysis.matching import CAVEAT, Match, try_request
from skillshelf.analysis.rows import FILTERS, SORTS, Query, Row, row_for, select_rows
from skillshelf.analysis.view import View
from skillshelf.model.agent import Agent
from skillshelf.model.catalog import Catalog, Entry
from skillshelf.model.errors import RefusalError
from skillshelf.model.inventory import Skill
from skillshelf.model.placement import ENABLED, State

# With the analyses that are an action as they stand, and the types and words of the results.
__all__ = [
    "CAVEAT", "ENTRY_LIMIT", "FILTERS", "SORTS", "Cause", "Diagnosis", "Format", "Match", "Query", "Row",
    "budget_verdict", "export", "fullness", "reveal", "row_for", "select_rows", "split", "try_request",
]  # fmt: skip

_BIGGEST = 8


class Overview(NamedTuple):
    verdict: str
    totals: budget.Totals
    others: Sequence[tuple[Agent, str]]
    sources: Sequence[budget.SourceCost | tuple[str, int]]  # only counts, for an agent whose catalog is not known
    biggest: Sequence[Entry]
    typical: Sequence[Catalog]


class SkillDetails(NamedTuple):
    skill: Skill
    row: Row
    entry: Entry | None
    diagnosis: Diagnosis


def overview_of(view: View) -> Overview:
    return Overview(
        verdict=budget_verdict(view),
        totals=budget.totals(view),
        others=[(other.agent, budget_verdict(other)) for other in view.other_agents],
        sources=budget.by_source(view.catalog)[:_BIGGEST] if view.catalog.known else budget.loaded_by_source(view),
        biggest=budget.by_skill(view.catalog)[:_BIGGEST],
        typical=[view.catalog_at(window) for window in view.loadout.typical_windows()],
    )


def find_skill(session: Session, typed: str, prefer: Collection[State] = ENABLED) -> Skill:
    """For a question about one skill, in the chosen agent."""
    return resolve(session.view.inventory, typed, session.view.agent.id, prefer)


def search_skills(session: Session, typed: str) -> Sequence[Row]:
    """The one that a command would take for the text comes first."""
    rows = search(session.view, typed)
    with suppress(RefusalError):
        meant = find_skill(session, typed.strip()) if typed.strip() else None
        return [row_for(session.view, meant), *(row for row in rows if row.skill is not meant)] if meant else rows
    return rows


def why(view: View, skill: Skill) -> SkillDetails:
    return SkillDetails(skill, row_for(view, skill), view.catalog.by_file.get(skill.file), diagnose(view, skill))


def contents_of(view: View, skill: Skill) -> Contents:
    return read_contents(view.inventory, skill)
