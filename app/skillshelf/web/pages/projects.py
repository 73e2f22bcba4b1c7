from fastapi import APIRouter
from fastapi.responses import HTMLResponse

from skillshelf.actions.projects import add_folder, project_budgets, remove_folder
from skillshelf.model.keys import short_id
from skillshelf.model.placement import SourceKind
from skillshelf.store.choices import FolderKind
from skillshelf.web.page import CurrentPage, Page, Section, Text

router = APIRouter()
_PAGE_SIZE = 12


def projects_section(page: Page) -> Section:
    folders = page.shelf.user_folders
    return {
        "extra": {short_id(path): path for path in folders.paths("extra")},
        "extra_entries": sum(entry.placement.source.kind is SourceKind.ADDED for entry in page.view.catalog.own),
        "problem": folders.problem,
    }


def table_section(page: Page) -> Section:
    shown = page.slice(list(page.projects.items()), _PAGE_SIZE)
    return {
        "shown": shown,
        "budgets": dict(zip(dict(shown.items), project_budgets(page, dict(shown.items).values()), strict=True)),
        "added_by_user": page.shelf.user_folders.paths("projects"),
    }


@router.post("/folders/{kind}")
def post_folder(page: CurrentPage, kind: FolderKind, path: Text = "") -> HTMLResponse:
    return page.tell(add_folder(page, kind, path))


@router.post("/folders/{kind}/{folder_id}/remove")
def post_removal(page: CurrentPage, kind: FolderKind, folder_id: str) -> HTMLResponse:
    return page.tell(remove_folder(page, kind, folder_id))
