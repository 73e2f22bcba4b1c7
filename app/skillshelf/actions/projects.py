"""Compares the user's projects, and adds and removes projects and extra folders."""

from collections.abc import Iterable, Iterator

from skillshelf.actions.session import Session, Shelf
from skillshelf.analysis.projects import ProjectBudget, project_budget
from skillshelf.model.errors import RefusalError
from skillshelf.model.keys import short_id
from skillshelf.store.choices import FolderKind


def project_budgets(session: Session, folders: Iterable[str]) -> Iterator[ProjectBudget]:
    """Yields the catalogs of each project.

    Each project's own files are read afresh, and not watched. What the projects share is worked out once.
    """
    view = session.view
    _ = view.setup  # before the fork, so that this work is kept
    unwatched_disk = session.shelf.snapshot.fork()
    for folder in folders:
        if folder == view.inventory.workspace.project:
            yield project_budget(view)
        else:
            inventory = view.inventory.on(unwatched_disk).at(folder)
            yield project_budget(view.on(inventory))


def add_folder(session: Session, kind: FolderKind, typed: str) -> str:
    """Adds a project or an extra folder, and returns the sentence to show. A relative path starts at the home."""
    shelf = session.shelf
    if not typed.strip():
        raise RefusalError("Give the folder's path.")
    folder = shelf.workspace.absolute(typed.strip(), shelf.workspace.home)
    shelf.user_folders.add(kind, folder)
    shelf.invalidate()
    return f"Added {shelf.workspace.shorten(folder)}."


def remove_folder(session: Session, kind: FolderKind, folder_id: str) -> str:
    """Forgets that the user added a folder, and returns a sentence that says whether it has left the list."""
    shelf = session.shelf
    added = {short_id(path): path for path in shelf.user_folders.paths(kind)}
    shelf.user_folders.remove(kind, folder_id)
    shelf.invalidate()
    if folder_id not in added:
        return "That is not among the folders that you added, so nothing was changed."
    reason = _why_it_stays(shelf, kind, added[folder_id])
    return reason or "Removed from the list. The folder itself is untouched."


def _why_it_stays(shelf: Shelf, kind: FolderKind, folder: str) -> str:
    """Returns why a folder still counts without the user's own entry, or nothing if it does not."""
    name = shelf.workspace.shorten(folder)
    if kind == "extra":
        if folder in shelf.workspace.added:
            return f"{name} counts until skillshelf stops, as it was given with --add-dir."
        return ""
    if folder == shelf.workspace.project:
        return f"{name} stays in the list, as skillshelf started in it."
    if folder in shelf.projects().values():
        return f"{name} stays in the list, as an agent has a record of it."
    return ""
