from typing import Annotated

from fastapi import APIRouter, Form
from fastapi.responses import HTMLResponse

from skillshelf.analysis.projects import project_budget
from skillshelf.index.user_folders import FolderKind
from skillshelf.skills.inventory import short_id
from skillshelf.skills.placement import SourceKind
from skillshelf.web.layout import Tab
from skillshelf.web.page import CurrentPage

router = APIRouter()
TAB = Tab(34, "Projects", "/projects", under="/catalog")
_PAGE_SIZE = 12  # each project is a catalog to work out


@router.get("/projects")
def projects(page: CurrentPage) -> HTMLResponse:
    shelf, view = page.shelf, page.view
    shown = page.slice(list(page.projects.items()), _PAGE_SIZE)
    return page.render(
        "projects.html",
        shown=shown,
        budgets={id: project_budget(shelf.renewed(view, path)) for id, path in shown.items},
        added_by_user=shelf.user_folders.paths("projects"),
        extra={short_id(path): path for path in shelf.user_folders.paths("extra")},
        extra_entries=sum(entry.placement.source.kind is SourceKind.ADDED for entry in view.catalog.own),
        problem=shelf.user_folders.problem,
    )


@router.post("/folders/{kind}")
def add_folder(page: CurrentPage, kind: FolderKind, path: Annotated[str, Form()]) -> HTMLResponse:
    workspace = page.shelf.workspace
    folder = workspace.absolute(path.strip(), workspace.home)
    page.shelf.user_folders.add(kind, folder)
    page.shelf.invalidate()
    return page.changed("parts/message.html", message=f"Added {page.shorten(folder)}.")


@router.post("/folders/{kind}/{folder_id}/remove")
def remove_folder(page: CurrentPage, kind: FolderKind, folder_id: str) -> HTMLResponse:
    page.shelf.user_folders.remove(kind, folder_id)
    page.shelf.invalidate()
    return page.changed("parts/message.html", message="Removed from the list. The folder itself is untouched.")
