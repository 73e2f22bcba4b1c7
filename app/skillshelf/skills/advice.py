"""What only an agent knows about why a skill is not shown, and how to change that."""

from collections.abc import Sequence

from skillshelf.skills.agent import Loadout, Part
from skillshelf.skills.catalog import Catalog, Entry
from skillshelf.skills.placement import Placement


class Advice(Part):
    """The defaults serve an agent that has no such module."""

    module = "advice"

    def served_before(self, catalog: Catalog, entry: Entry, now: float) -> Sequence[Entry]:
        """The entries that had their share of the budget before this one could have all of its own."""
        return catalog.entries[: catalog.entries.index(entry)]

    def sharing_rule(self, catalog: Catalog) -> str:
        """A sentence on how the budget of an overfull catalog was shared out."""
        return ""

    def fix(self, loadout: Loadout, placement: Placement) -> str:
        """For a placement that the agent's own rules or settings hold back; empty to leave it to the general advice."""
        return ""
