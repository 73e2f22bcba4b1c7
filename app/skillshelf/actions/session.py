"""What every action starts from, and what every page and command tells the user first."""

from dataclasses import dataclass

from skillshelf.actions.shelf import Shelf
from skillshelf.analysis.view import View
from skillshelf.plans.history import History
from skillshelf.store.records import Records


@dataclass
class Session:
    shelf: Shelf
    view: View

    @property
    def history(self) -> History:
        records = Records(self.shelf.folder)
        self.shelf.snapshot.children(str(records.folder))  # so that open pages hear of a change made by another process
        return records.history()

    def renew(self) -> None:
        self.shelf.reconcile()
        self.view = self.shelf.renewed(self.view)

    def read_logs(self) -> None:
        """All of them, so that "no use seen" does not rest on logs that are still unread."""
        while self.shelf.read_logs():
            pass
        self.view = self.shelf.renewed(self.view)
