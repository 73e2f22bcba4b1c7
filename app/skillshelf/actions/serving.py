"""Gives a running dashboard its token, its first scan, and the work that keeps it current."""

import gc
import logging
import re
import secrets
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from skillshelf.actions.fit import plan_draft
from skillshelf.actions.matching import try_request
from skillshelf.actions.review import look
from skillshelf.actions.session import Session, Shelf
from skillshelf.analysis.duplicates import find_duplicates
from skillshelf.analysis.findings.report import inventory_report
from skillshelf.index.watcher import Watcher
from skillshelf.model.choices import Choice
from skillshelf.model.errors import RefusalError
from skillshelf.store.stored import write_private
from skillshelf.usage.follower import LogFollower

STEPS = ("Reading your skills", "Looking for duplicates", "Checking your skills")
_PATIENCE_SECONDS = 0.25  # a scan that ends this soon needs no page of its own
_STOP_SECONDS = 2  # that Ctrl-C waits for a baseline to be written
_TOKEN = re.compile(b"[0-9a-f]{32}")


class StillScanningError(Exception):
    """A page needs a step that the first scan has not finished."""


class FirstScan:
    """Does the work that the first pages need, in the background, while a page shows its progress."""

    def __init__(self, shelf: Shelf, choice: Choice, then: Callable[[], object]) -> None:
        self._shelf = shelf
        self._choice = choice
        self._then = then  # called after the last step
        self._thread = threading.Thread(target=self._run, name="first scan", daemon=True)
        self._progress = threading.Condition()
        self._taking_baseline = threading.Lock()
        self._is_stopped = False
        self.steps_done = 0

    def start(self) -> None:
        self._thread.start()

    def join(self) -> None:
        """Waits for the steps, and for the work that follows them."""
        self._thread.join()

    def stop(self) -> None:
        """Lets a baseline that is under way be written, and keeps the scan from starting one."""
        self._is_stopped = True
        if self._taking_baseline.acquire(timeout=_STOP_SECONDS):
            self._taking_baseline.release()

    def is_running(self, steps: int = len(STEPS)) -> bool:
        """Returns whether the scan, given a moment more, has yet to finish that many of its steps."""
        with self._progress:
            if not self._thread.is_alive():
                return False
            has_finished = self._progress.wait_for(lambda: self.steps_done >= steps, _PATIENCE_SECONDS)
            return not has_finished

    @property
    def files_read(self) -> int:
        return len(self._shelf.readings.files_read)

    def _run(self) -> None:
        with _logging_failure("The first scan did not finish"):
            self._take_steps()
        self._report_done(len(STEPS))  # a page that needs a failed step fails in its turn, and the others work
        with _logging_failure("The first scan could not save what it read"):
            self._shelf.readings.save()
            self._shelf.readings.forget_deleted()
            self._then()
            gc.freeze()  # modules and readings stay for good, and would lengthen every pause of the collector
        with _logging_failure("The first scan took no baseline for Review"):
            self._take_baseline()
        with _logging_failure("The first scan did not index the skills' words"):
            self._index_words()

    def _take_steps(self) -> None:
        """Works out what the pages need. The inventory keeps each result."""
        view = self._shelf.view(self._choice)
        _ = view.inventory.skills, view.catalogs, view.usage
        self._report_done(1)
        with suppress(RefusalError):  # Fit says why
            _ = plan_draft(Session(self._shelf, view)).proposed  # the Overview's advice, which needs no later step
        find_duplicates(view)
        self._report_done(2)
        inventory_report(view.inventory)

    def _take_baseline(self) -> None:
        """Records the skills as they are, unless Review has a record already, so that it can tell what changes."""
        with self._taking_baseline:
            if self._is_stopped:
                return
            view = self._shelf.view(self._choice)  # afresh, as the user may have made a change during the steps
            with suppress(RefusalError, OSError):  # the Review page tries again, and says why it cannot
                look(Session(self._shelf, view))

    def _index_words(self) -> None:
        """Tries an empty request, which indexes every skill's words, so that the user's first one need not wait."""
        view = self._shelf.view(self._choice)
        if view.catalog.known and not self._is_stopped:
            try_request(Session(self._shelf, view), "")

    def _report_done(self, steps: int) -> None:
        with self._progress:
            self.steps_done = steps
            self._progress.notify_all()


@contextmanager
def _logging_failure(message: str) -> Iterator[None]:
    """Logs any error in the block, and lets the work after it go on."""
    try:
        yield
    except Exception:
        logging.getLogger(__name__).exception(message)


def load_token(folder: Path) -> str:
    """Returns the sign-in token, which is kept across restarts so that a bookmark goes on working.

    A file that holds anything but a token is replaced.
    """
    path = folder / "token"
    try:
        has_token = path.exists() and _TOKEN.fullmatch(path.read_bytes())
        if not has_token:
            write_private(path, secrets.token_hex(16).encode())
        return path.read_text("ascii")
    except OSError as error:
        raise RefusalError(f"Could not keep the sign-in token in {path}: {error.strerror}.") from error


def private_page(shelf: Shelf, html: str) -> Path:
    """Writes a page that only this user can read, and returns its path."""
    path = shelf.database.folder / "open.html"
    write_private(path, html.encode())
    return path


@contextmanager
def kept_current(shelf: Shelf, first_scan: FirstScan) -> Iterator[None]:
    """Follows the disk and the agents' logs for as long as the block runs."""

    def read_logs() -> bool:
        # The scan goes first. Beside a busy thread, each of its many system calls would wait for the interpreter.
        return first_scan.is_running() or shelf.read_logs()

    watcher = Watcher(lambda: shelf.snapshot, shelf.reconcile, shelf.projects_aside)
    follower = LogFollower(read_logs)
    watcher.start()
    follower.start()
    try:
        yield
    finally:
        follower.stop()
        watcher.stop()
