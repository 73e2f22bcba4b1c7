"""Looking at the catalog and the skills."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from skillshelf.actions.session import Session
from skillshelf.analysis import budget
from skillshelf.analysis.contents.skill import Contents, read_contents
from skillshelf.analysis.diagnosis import diagnose
from skillshelf.analysis.diagnosis.result import Diagnosis
from skillshelf.analysis.search.lookup import resolve, search
from skillshelf.analysis.search.rows import Row, count_own, row_for
from skillshelf.analysis.view import View
from skillshelf.model.catalog import Catalog, Entry
from skillshelf.model.errors import RefusalError
from skillshelf.model.inventory import Skill
from skillshelf.model.placement import ENABLED, State

_BIGGEST = 8
_COUNTED = ("all", "", "not-loaded", "rejected", "off", "hidden", "listed")


class Overview(NamedTuple):
    counts: Mapping[str, int]  # by the filter that lists them
    totals: budget.TextTotals
    sources: Sequence[budget.SourceCost | tuple[str, int]]  # only counts, for an agent whose catalog is not known
    biggest: Sequence[Entry]
    typical: Sequence[Catalog]


class SkillDetails(NamedTuple):
    skill: Skill
    row: Row
    entry: Entry | None
    diagnosis: Diagnosis


def overview_of(view: View) -> Overview:
    def work() -> Overview:
        return Overview(
            counts=count_own(view, _COUNTED),
            totals=budget.text_totals(view.catalog),
            sources=budget.by_source(view.catalog)[:_BIGGEST] if view.catalog.known else budget.by_reach(view),
            biggest=budget.by_skill(view.catalog)[:_BIGGEST],
            typical=[view.catalog_at(window) for window in view.setup.typical_windows()],
        )

    return view.inventory.cached((Overview, view.agent.id, view.window), work)


def unlisted_matches(view: View, typed: str) -> Sequence[Row]:
    """The skills that a search finds, and that have no line in the catalog."""
    return [row for row in search(view, typed) if row.skill.file not in view.catalog.by_file and not row.is_stray]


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
