"""The loadout of an agent whose catalog depends on neither model nor time."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from skillshelf.skills.agent import Loadout
from skillshelf.skills.catalog import Catalog, Window
from skillshelf.skills.placement import Placement
from skillshelf.skills.scan import Scanner


@dataclass(frozen=True, kw_only=True)
class FixedLoadout(Loadout):
    only_catalog: Catalog
    scanner: Scanner
    out_of_reach: str  # why a skill file under a root was not found

    def window(self, model: str | None = None, tokens: int | None = None) -> Window:
        return self.only_catalog.window

    def compared(self, window: Window) -> Sequence[Window]:
        return [window]

    def catalog(self, window: Window, now: float) -> Catalog:
        return self.only_catalog

    def passed_over(self) -> Iterable[Placement]:
        return self.scanner.passed_over(self.placements, self.out_of_reach)
