"""Defines what a diagnosis returns."""

from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from skillshelf.model.catalog import Entry


class Cause(StrEnum):
    """Says why a skill does not fire. The values are what `why --json` prints."""

    OFF = "off"
    NOT_LOADED = "not loaded"
    REJECTED = "rejected"
    SHADOWED = "shadowed"
    MANUAL_ONLY = "manual only"
    WAITING = "waiting for a path"
    DENIED = "denied"
    IGNORED_SWITCH = "switch ignored"
    FAILING = "fails to start"
    NAME_ONLY = "name only"
    BUDGET = "dropped for budget"
    MISREAD = "description misread"
    CAPPED = "cut at the cap"
    VISIBLE = "visible"  # and no log tells whether the model chooses it
    NEVER_CHOSEN = "visible and never chosen"
    IN_USE = "in use"
    UNKNOWN = "unknown"


class Shortfall(NamedTuple):
    """Says how far an entry is from being sent whole. The amounts are in the window's unit."""

    needs: int  # how much more room the entry needs than it got
    left: int  # what is left of the budget; negative where even the cut catalog is over it
    over: int  # by how much the uncut catalog exceeds the budget
    behind: Sequence[Entry]  # the entries that were served first, the biggest first


class Diagnosis(NamedTuple):
    """Holds one cause, with the sentences that explain it to the user."""

    cause: Cause
    headline: str
    explanation: str
    fix: str
    lost_text: str = ""  # the part of the description that the model does not get
    shortfall: Shortfall | None = None  # only where the budget is the cause
    command: Sequence[str] = ()  # the words after `skillshelf`, where the cause alone does not tell them
