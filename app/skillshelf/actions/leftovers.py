"""Tells whether earlier changes left anything to mend. Every command asks, so it does without the planners."""

from skillshelf.actions.session import Session
from skillshelf.changes import upgrade
from skillshelf.model.errors import RefusalError
from skillshelf.store.records import Records


def mend_leftovers(session: Session) -> list[str]:
    """Runs `recover_and_upgrade` if it has anything to do, and returns its sentences."""
    if not _may_have_leftovers(session):
        return []
    from skillshelf.actions.changing import recover_and_upgrade  # slow to import

    return recover_and_upgrade(session)


def _may_have_leftovers(session: Session) -> bool:
    inventory = session.view.inventory
    try:
        if Records(session.shelf.folder).journal.exists():
            return True
        history = session.history
        return bool(upgrade.parked_beside_plugins(inventory, history) or upgrade.exclude_files(inventory, history))
    except (RefusalError, OSError):
        return True  # mending meets the same fault, and reports it
