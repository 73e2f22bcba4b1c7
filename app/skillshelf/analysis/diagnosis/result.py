from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from skillshelf.model.catalog import Entry


class Cause(StrEnum):
    """The values are what `why --json` prints."""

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
    """In the window's unit."""

    needs: int  # more than the entry got
    left: int  # of the budget; negative where even the cut catalog is over it
    over: int  # the uncut catalog, against the budget
    behind: Sequence[Entry]  # those that were served first, the biggest first


class Diagnosis(NamedTuple):
    cause: Cause
    headline: str
    explanation: str
    fix: str
    lost_text: str = ""
    shortfall: Shortfall | None = None
    command: Sequence[str] = ()  # the words after `skillshelf`, where the cause alone does not tell them
