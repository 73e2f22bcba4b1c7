"""The pins are described if all entries up to the last of them fit whole."""

from collections.abc import Collection

from skillshelf.model.catalog import Catalog
from skillshelf.model.fit_model import NOTHING, Claim, Rehearsal
from skillshelf.model.loadout import Loadout


class CopilotRehearsal(Rehearsal):
    def _start(self, loadout: Loadout, catalog: Catalog, pins: Collection[str], now: float) -> None:
        last = max(n for n, entry in enumerate(catalog.entries) if entry.placement.file in pins)
        for n, entry in enumerate(catalog.entries):
            self._enter(entry.placement.file, Claim(entry.full_cost, entry.full_cost) if n <= last else NOTHING)


PART = CopilotRehearsal()
