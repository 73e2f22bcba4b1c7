"""The budget: whole entries in order until one does not fit, then names alone."""

from collections.abc import Collection, Iterable, Mapping

from skillshelf.formats.xml_catalog import HEAD, TAIL, any_window
from skillshelf.model.agent_setup import Setup
from skillshelf.model.catalog import Catalog, Entry, Window
from skillshelf.model.fit_model import NOTHING, Claim, FitModel
from skillshelf.model.placement import State

BUDGET = 15_000
BUDGET_VARIABLE = "SKILL_CHAR_BUDGET"
_NAMES_LEAD = "Additional skills available (invoke by name): "


def budget_window(environment: Mapping[str, str]) -> Window:
    stated = environment.get(BUDGET_VARIABLE, "").strip()
    if stated.isdecimal() and len(stated) < 16 and int(stated):
        return any_window(int(stated), f"Set by {BUDGET_VARIABLE}.")
    return any_window(BUDGET, f"The budget is the same for every model, unless {BUDGET_VARIABLE} replaces it.")


def fit(whole: Iterable[Entry], window: Window) -> Catalog:
    entries, room = [], window.budget or 0
    for entry in whole:
        room -= entry.cost
        if room < 0:
            entry = entry._replace(state=State.NAME_ONLY, line=entry.placement.name, sent_text="", cost=0, bare_cost=0)
        entries.append(entry)
    if not entries:
        return Catalog(window, ())
    return Catalog(window, tuple(entries), head=HEAD, tail=TAIL, names_lead=_NAMES_LEAD)


class CopilotFitModel(FitModel):
    """The pins are described if all entries up to the last of them fit whole."""

    def __init__(self, setup: Setup, catalog: Catalog, pins: Collection[str], now: float) -> None:
        super().__init__()
        last = max(n for n, entry in enumerate(catalog.entries) if entry.placement.file in pins)
        for n, entry in enumerate(catalog.entries):
            self._enter(entry.placement.file, Claim(entry.full_cost, entry.full_cost) if n <= last else NOTHING)
