"""The work that the first pages need, done in the background while a page shows its progress."""

import gc
import logging
import threading

from skillshelf.actions.shelf import Shelf
from skillshelf.analysis.duplicates import find_duplicates
from skillshelf.analysis.findings.report import inventory_report
from skillshelf.model.choices import Choice
from skillshelf.web.rendering import environment

STEPS = ("Reading your skills", "Checking them", "Looking for duplicates")
_PATIENCE_SECONDS = 0.25  # a scan that ends this soon needs no page of its own


class StillScanningError(Exception):
    pass


class FirstScan:
    def __init__(self, shelf: Shelf, choice: Choice) -> None:
        self._shelf = shelf
        self._choice = choice
        self._thread = threading.Thread(target=self._run, name="first scan", daemon=True)
        self.step = 0

    def start(self) -> None:
        self._thread.start()

    def is_running(self) -> bool:
        if self._thread.is_alive():
            self._thread.join(_PATIENCE_SECONDS)
        return self._thread.is_alive()

    @property
    def files_read(self) -> int:
        return len(self._shelf.readings.files_read)

    def _run(self) -> None:
        try:
            view = self._shelf.view(self._choice)
            _ = view.inventory.skills, view.catalogs, view.usage
            self.step = 1
            inventory_report(view.inventory)
            self.step = 2
            find_duplicates(view)
            self._shelf.readings.forget_deleted()
            for name in environment().list_templates():
                environment().get_template(name)
            gc.freeze()  # modules and readings stay for good, and would lengthen every pause of the collector
        except Exception:
            # The page that needs the failed part fails in its turn; the others still work.
            logging.getLogger(__name__).exception("The first scan did not finish")
