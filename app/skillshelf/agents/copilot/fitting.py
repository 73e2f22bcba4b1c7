"""Cuts the catalog to its budget: whole entries in order until one does not fit, and then names alone."""

from collections.abc import Collection, Iterable, Mapping

from skillshelf.formats.xml_catalog import HEAD, TAIL, any_window
from skillshelf.model.agent_setup import Setup
from skillshelf.model.catalog import Catalog, Entry, Window
from skillshelf.model.fit_model import NOTHING, Claim, FitModel
from skillshelf.model.placement import State

BUDGET = 15_000
BUDGET_VARIABLE = "SKILL_CHAR_BUDGET"
_MOST_DIGITS = 15
_NAMES_LEAD = "Additional skills available (invoke by name): "


def budget_window(environment: Mapping[str, str]) -> Window:
    """Returns the one window, whose budget a number above 0 in the variable replaces."""
    stated = environment.get(BUDGET_VARIABLE, "").strip()
    is_number = stated.isdecimal() and len(stated) <= _MOST_DIGITS
    if is_number and int(stated) > 0:
        return any_window(int(stated), f"Set by {BUDGET_VARIABLE}.")
    return any_window(BUDGET, f"The budget is the same for every model, unless {BUDGET_VARIABLE} replaces it.")


def fit(whole: Iterable[Entry], window: Window) -> Catalog:
    """Returns the catalog that the client makes of these whole entries."""
    entries = []
    room = window.budget or 0
    for entry in whole:
        room -= entry.cost  # once below 0 it stays there, so no later entry is whole either
        if room >= 0:
            entries.append(entry)
        else:
            entries.append(_name_only(entry))
    if not entries:
        return Catalog(window, ())
    return Catalog(window, tuple(entries), head=HEAD, tail=TAIL, names_lead=_NAMES_LEAD)


def _name_only(entry: Entry) -> Entry:
    """Returns the entry as a name in the last line, for which the budget is not charged."""
    return entry._replace(state=State.NAME_ONLY, line=entry.placement.name, sent_text="", cost=0, bare_cost=0)


class CopilotFitModel(FitModel):
    """Claims room for all entries up to the last pin, as the pins are described only if those fit whole."""

    def __init__(self, setup: Setup, catalog: Catalog, pins: Collection[str], now: float) -> None:
        super().__init__()
        last_pin = max(index for index, entry in enumerate(catalog.entries) if entry.placement.file in pins)
        for index, entry in enumerate(catalog.entries):
            claim = NOTHING
            if index <= last_pin:
                claim = Claim(least=entry.full_cost, most=entry.full_cost)
            self._enter(entry.placement.file, claim)
