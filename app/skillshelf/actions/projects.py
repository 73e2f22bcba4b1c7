"""The user's projects and extra folders."""

from collections.abc import Iterable, Iterator

from skillshelf.actions.session import Session
from skillshelf.analysis.projects import ProjectBudget, project_budget
from skillshelf.model.errors import RefusalError
from skillshelf.store.choices import FolderKind


def project_budgets(session: Session, folders: Iterable[str]) -> Iterator[ProjectBudget]:
    """Each project's own files are read afresh, and not watched. What the projects share is worked out once."""
    view = session.view
    _ = view.setup  # before the fork, so that this work is kept
    disk = session.shelf.snapshot.fork()
    for folder in folders:
        is_own = folder == view.inventory.workspace.project
        yield project_budget(view if is_own else view.on(view.inventory.on(disk).at(folder)))


def add_folder(session: Session, kind: FolderKind, typed: str) -> str:
    shelf = session.shelf
    if not typed.strip():
        raise RefusalError("Give the folder's path.")
    shelf.user_folders.add(kind, folder := shelf.workspace.absolute(typed.strip(), shelf.workspace.home))
    shelf.invalidate()
    return f"Added {shelf.workspace.shorten(folder)}."


def remove_folder(session: Session, kind: FolderKind, folder_id: str) -> str:
    session.shelf.user_folders.remove(kind, folder_id)
    session.shelf.invalidate()
    return "Removed from the list. The folder itself is untouched."
