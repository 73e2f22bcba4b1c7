"""Compares the projects on the Overview, and adds and removes projects and extra folders."""

from collections.abc import Sequence
from typing import NamedTuple

from fastapi import APIRouter
from fastapi.responses import HTMLResponse

from skillshelf.actions.projects import add_folder, project_budgets, remove_folder
from skillshelf.analysis.budget import Losses, losses
from skillshelf.analysis.projects import ProjectBudget
from skillshelf.model.catalog import Catalog
from skillshelf.model.keys import short_id
from skillshelf.model.placement import SourceKind
from skillshelf.store.choices import FolderKind
from skillshelf.web.page import CurrentPage, Page, Section, Text

router = APIRouter()
_PAGE_SIZE = 12


class ProjectRow(NamedTuple):
    id: str
    path: str
    own_entries: int  # from the project's own folders
    is_selected: bool
    is_added_by_user: bool
    has_other_windows: bool  # than the table's headings name, as its settings choose another model
    cells: Sequence[tuple[Catalog, Losses]]


def projects_section(page: Page) -> Section:
    """Returns the card around the table, which loads later, with the extra folders."""
    folders = page.shelf.user_folders
    extra = [(short_id(path), path) for path in folders.paths("extra")]
    sources = [entry.placement.source.kind for entry in page.view.catalog.own]
    return {"extra": extra, "extra_entries": sources.count(SourceKind.ADDED), "problem": folders.problem}


def table_section(page: Page) -> Section:
    folders = page.slice(list(page.projects.values()), _PAGE_SIZE)
    added_by_user = page.shelf.user_folders.paths("projects")
    return {
        "windows": [catalog.window for catalog in page.view.catalogs if catalog.known],
        "folders": folders,
        "rows": [_row(page, budget, added_by_user) for budget in project_budgets(page, folders.items)],
    }


def _row(page: Page, budget: ProjectBudget, added_by_user: Sequence[str]) -> ProjectRow:
    view = page.view
    return ProjectRow(
        id=short_id(budget.path),
        path=budget.path,
        own_entries=budget.own_entries,
        is_selected=budget.path == view.inventory.workspace.project,
        is_added_by_user=budget.path in added_by_user,
        has_other_windows=_window_labels(budget.catalogs) != _window_labels(view.catalogs),
        cells=[(catalog, losses(catalog)) for catalog in budget.catalogs if catalog.known],
    )


def _window_labels(catalogs: Sequence[Catalog]) -> list[str]:
    return [catalog.window.label for catalog in catalogs]


@router.post("/folders/{kind}")
def post_folder(page: CurrentPage, kind: FolderKind, path: Text = "") -> HTMLResponse:
    return page.tell(add_folder(page, kind, path))


@router.post("/folders/{kind}/{folder_id}/remove")
def post_removal(page: CurrentPage, kind: FolderKind, folder_id: str) -> HTMLResponse:
    return page.tell(remove_folder(page, kind, folder_id))
