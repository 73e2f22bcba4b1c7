"""What a running dashboard needs: its token, a first scan, and the work that keeps it current."""

import gc
import logging
import re
import secrets
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from skillshelf.actions.session import Shelf
from skillshelf.analysis.duplicates import find_duplicates
from skillshelf.analysis.findings.report import inventory_report
from skillshelf.index.watcher import Watcher
from skillshelf.model.choices import Choice
from skillshelf.model.errors import RefusalError
from skillshelf.store.stored import write_private
from skillshelf.usage.logbook import LogFollower

STEPS = ("Reading your skills", "Looking for duplicates", "Checking your skills")
_PATIENCE_SECONDS = 0.25  # a scan that ends this soon needs no page of its own
_TOKEN = re.compile(b"[0-9a-f]{32}")


class StillScanningError(Exception):
    pass


class FirstScan:
    """The work that the first pages need, done in the background while a page shows its progress."""

    def __init__(self, shelf: Shelf, choice: Choice, then: Callable[[], object]) -> None:
        self._then = then
        self._shelf = shelf
        self._choice = choice
        self._thread = threading.Thread(target=self._run, name="first scan", daemon=True)
        self._progress = threading.Condition()
        self.step = 0  # how many are done

    def start(self) -> None:
        self._thread.start()

    def is_running(self, steps: int = len(STEPS)) -> bool:
        """Whether it has yet to finish so many of its steps."""
        with self._progress:
            return self._thread.is_alive() and not self._progress.wait_for(
                lambda: self.step >= steps, _PATIENCE_SECONDS
            )

    @property
    def files_read(self) -> int:
        return len(self._shelf.readings.files_read)

    def _run(self) -> None:
        try:
            view = self._shelf.view(self._choice)
            _ = view.inventory.skills, view.catalogs, view.usage
            self._reach(1)
            find_duplicates(view)
            self._reach(2)
            inventory_report(view.inventory)
            self._reach(len(STEPS))
            self._shelf.readings.save()
            self._shelf.readings.forget_deleted()
            self._then()
            gc.freeze()  # modules and readings stay for good, and would lengthen every pause of the collector
        except Exception:
            # The page that needs the failed part fails in its turn; the others still work.
            logging.getLogger(__name__).exception("The first scan did not finish")
        finally:
            self._reach(len(STEPS))

    def _reach(self, step: int) -> None:
        with self._progress:
            self.step = step
            self._progress.notify_all()


def load_token(folder: Path) -> str:
    """Kept across restarts, so that a bookmark goes on working. A file that holds anything else is replaced."""
    path = folder / "token"
    try:
        if not path.exists() or not _TOKEN.fullmatch(path.read_bytes()):
            write_private(path, secrets.token_hex(16).encode())
        return path.read_text("ascii")
    except OSError as error:
        raise RefusalError(f"Could not keep the sign-in token in {path}: {error.strerror}.") from error


def private_page(shelf: Shelf, html: str) -> Path:
    write_private(page := shelf.database.folder / "open.html", html.encode())
    return page


@contextmanager
def kept_current(shelf: Shelf) -> Iterator[None]:
    watcher = Watcher(lambda: shelf.snapshot, shelf.reconcile, shelf.projects_aside)
    follower = LogFollower(shelf.read_logs)
    watcher.start()
    follower.start()
    try:
        yield
    finally:
        follower.stop()
        watcher.stop()
