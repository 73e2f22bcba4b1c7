"""Models the room that the pins need in Codex's catalog.

Descriptions grow in step, so the longest pin is whole only if every other line is allowed about as much.
"""

import sys
from collections.abc import Collection

from skillshelf.agents.codex.fitting import SkillLine, cost_in
from skillshelf.agents.codex.layouts import Listing
from skillshelf.agents.codex.loading import CodexSetup
from skillshelf.agents.codex.windows import BYTES_PER_TOKEN
from skillshelf.model.catalog import Catalog
from skillshelf.model.fit_model import Claim, FitModel
from skillshelf.model.placement import State
from skillshelf.model.plan import Target

_SHORTEST_ALIAS = "r0"


class CodexFitModel(FitModel):
    """Claims for each entry the least and the most that its line costs when it is cut to the longest pin's length."""

    def __init__(self, setup: CodexSetup, catalog: Catalog, pins: Collection[str], now: float) -> None:
        super().__init__()
        self._setup = setup
        self._window = catalog.window
        self._pins = pins

        uncut = setup.catalog(catalog.window._replace(budget=sys.maxsize), now)
        self._most = uncut.overhead
        texts = _texts_by_file(setup, uncut)
        longest_pin = max(len(texts.get(file, "")) for file in pins)
        shortest_cut = max(0, longest_pin - BYTES_PER_TOKEN)  # the rest of a pin's last token comes free
        # No path is shorter than an aliased one. Entries from the account have no route, and count at their least.
        paths = {skill.placement.file: f"{_SHORTEST_ALIAS}/{skill.route}" for skill in setup.listed}
        alias = _SHORTEST_ALIAS if setup.config.compressed else ""
        cost = cost_in(catalog.window.unit)

        for file, entry in uncut.by_file.items():
            text = texts.get(file, "")
            cheapest_line = SkillLine(entry.placement.name, text, paths.get(file, ""), alias=alias)
            least = cost(cheapest_line.render(shortest_cut))
            most = entry.full_cost
            if entry.placement.text:
                most = cost(entry.line.replace(text, text[:longest_pin], 1))
            self._enter(file, Claim(least, most))

    def _holds(self, budget: int) -> bool:
        """Writes the catalog afresh, as the aliases and the choice of layout depend on which skills are left."""
        config = self._setup.config
        skills = [skill for skill in self._setup.listed if self._is_on(skill.placement.file)]
        account = [skill for skill in config.learned.account if self._is_on(skill.placement().file)]
        learned = config.learned._replace(account=account)
        listing = Listing(skills, names_only=False, learned=learned, compressed=config.compressed)
        catalog = listing.catalog(self._window._replace(budget=budget))
        return all(catalog.by_file[file].state is State.DESCRIBED for file in self._pins)

    def _is_on(self, file: str) -> bool:
        return self._targets[file] is Target.ON


def _texts_by_file(setup: CodexSetup, uncut: Catalog) -> dict[str, str]:
    """Returns each entry's description, with filler of the right length for one that is not on disk."""
    texts = {skill.placement.file: "x" * skill.unknown_length for skill in setup.listed}
    for file, entry in uncut.by_file.items():
        if entry.placement.text:
            texts[file] = entry.placement.text
    return texts
