"""Descriptions grow in step, so the longest pin is whole only if every other line is allowed about as much."""

import sys
from collections.abc import Collection

from skillshelf.agents.codex.fitting import SkillLine, character_cost, token_cost
from skillshelf.agents.codex.layouts import Listing
from skillshelf.agents.codex.loading import CodexSetup
from skillshelf.agents.codex.windows import BYTES_PER_TOKEN, CHARACTERS
from skillshelf.model.catalog import Catalog
from skillshelf.model.fit_model import Claim, FitModel
from skillshelf.model.placement import State
from skillshelf.model.plan import Target


class CodexFitModel(FitModel):
    def __init__(self, setup: CodexSetup, catalog: Catalog, pins: Collection[str], now: float) -> None:
        super().__init__()
        self._setup, self._window, self._pins = setup, catalog.window, pins
        cost = character_cost if catalog.window.unit == CHARACTERS else token_cost
        roomy = setup.catalog(catalog.window._replace(budget=sys.maxsize), now)
        self._most = roomy.overhead
        # No path is shorter than an aliased one. Entries from the account have no route, and count at their least.
        paths = {skill.placement.file: f"r0/{skill.route}" for skill in setup.listed}
        texts = {skill.placement.file: "x" * skill.unknown_length for skill in setup.listed}
        texts |= {file: entry.placement.text for file, entry in roomy.by_file.items() if entry.placement.text}
        level = max(len(texts.get(file, "")) for file in pins)
        for file, entry in roomy.by_file.items():
            line = SkillLine(entry.placement.name, texts.get(file, ""), paths.get(file, ""))
            if setup.config.compressed:
                line = line._replace(alias="r0")
            least = cost(line.render(max(0, level - BYTES_PER_TOKEN)))  # the rest of a pin's last token comes free
            cut = entry.line.replace(line.text, line.text[:level], 1)
            self._enter(file, Claim(least, cost(cut) if entry.placement.text else entry.full_cost))

    def _holds(self, budget: int) -> bool:
        """The aliases, and the choice between them and absolute paths, depend on which skills are left."""
        left = [skill for skill in self._setup.listed if self._targets[skill.placement.file] is Target.ON]
        learned = self._setup.config.learned
        account = tuple(skill for skill in learned.account if self._targets[skill.placement().file] is Target.ON)
        listing = Listing(left, False, learned._replace(account=account), self._setup.config.compressed)
        catalog = listing.catalog(self._window._replace(budget=budget))
        return all(catalog.by_file[file].state is State.DESCRIBED for file in self._pins)
