"""Mends what earlier changes left behind. Every command starts with this, and most homes have nothing to mend."""

import os
from pathlib import Path

from skillshelf.actions.session import Session
from skillshelf.disk.git import repository_folders
from skillshelf.store.records import Records


def mend_leftovers(session: Session) -> list[str]:
    """Runs `recover_and_upgrade` if it may have work to do, and returns its sentences."""
    if not _records_may_need_mending(session) and not _is_named_in_exclude_file(session):
        return []
    from skillshelf.actions.changing import recover_and_upgrade  # slow to import, with all the planners

    return recover_and_upgrade(session)


def _records_may_need_mending(session: Session) -> bool:
    """Returns whether a change is unfinished, or is of the first format, which could leave a skill at risk."""
    records = Records(session.shelf.folder)
    if not records.any_exist():
        return False
    if os.path.lexists(records.journal):
        return True
    try:
        return any(change.is_version_1 for change in records.history().changes)
    except OSError:
        return True  # mending meets the same fault, and reports it


def _is_named_in_exclude_file(session: Session) -> bool:
    """Returns whether git's exclude file of the project or the home may hold our lines, which outlive the history."""
    inventory = session.view.inventory
    for folder in (inventory.workspace.project, inventory.workspace.home):
        main_checkout = repository_folders(inventory.disk, folder)[-1]
        file = Path(main_checkout, ".git", "info", "exclude")
        try:
            if os.path.isfile(file) and b"skillshelf" in file.read_bytes():
                return True
        except OSError:
            return True  # mending meets the same fault, and reports it
    return False
