"""The process that a hook starts when the index is out of date.

python -m skillshelf.refresh PURPOSE DATA_FOLDER AGENT PROJECT MODEL
"""

import gc
import os
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

from filelock import FileLock

from skillshelf.index import DAMAGE_MARK, queries
from skillshelf.index.overdue import mark_refreshed
from skillshelf.index.queries import Context, StoredCatalog
from skillshelf.model.notes import ALERTS
from skillshelf.router.refreshing import is_old

_LOCK_SECONDS = 60


def main() -> None:
    gc.disable()  # it is short-lived, and makes many small records
    purpose, data_folder, *place = sys.argv[1:]
    context = Context(*place)
    os.makedirs(data_folder, mode=0o700, exist_ok=True)
    # Of ten conversations that start at once, one does the work. The others wait here, before the slow imports.
    with FileLock(os.path.join(data_folder, f"refresh-{purpose}.lock"), timeout=_LOCK_SECONDS):
        if _is_current(purpose, data_folder, context) or _refreshed(purpose, data_folder, context):
            mark_refreshed(data_folder, purpose)


def _refreshed(purpose: str, data_folder: str, context: Context) -> bool:
    from skillshelf.actions.refreshing import refresh

    return refresh(purpose, Path(data_folder), context)


def _is_current(purpose: str, data_folder: str, context: Context) -> bool:
    if os.path.exists(os.path.join(data_folder, DAMAGE_MARK)):
        return False
    is_current = _status_is_current if purpose == ALERTS else _catalog_is_current
    try:
        with closing(queries.open_for_reading(data_folder)) as connection:
            return queries.has_all_tables(connection) and is_current(connection, context)
    except (sqlite3.Error, ValueError, TypeError):
        return False


def _status_is_current(connection: sqlite3.Connection, context: Context) -> bool:
    status = queries.stored_status(connection, context)
    if not status or is_old(status.made):
        return False
    return status.stamps.still_hold()


def _catalog_is_current(connection: sqlite3.Connection, context: Context) -> bool:
    catalog = StoredCatalog.find(connection, context)
    if not catalog or is_old(catalog.made):
        return False
    return catalog.settings_are_unchanged() and catalog.skills_are_unchanged()


if __name__ == "__main__":
    main()
    os._exit(0)  # a hook may be waiting
