"""A fix for one skill, as pages and commands show it."""

from collections.abc import Sequence
from contextlib import suppress
from enum import StrEnum
from typing import NamedTuple

from skillshelf.analysis.search.lookup import resolve
from skillshelf.analysis.view import View
from skillshelf.model.errors import RefusalError
from skillshelf.model.inventory import Skill
from skillshelf.model.plan import Plan


class Remedy(StrEnum):
    """The values are what `why --json` prints."""

    ON = "on"
    REPAIR = "repair"
    LINK = "link"
    RIVAL = "rival"
    USE = "use"
    ROUTER = "router"
    PIN = "pin"
    DESCRIPTIONS = "descriptions"
    SHORTEN = "shorten"
    COPY = "copy"
    PACK = "pack"
    USE_AND_BUDGET = "use-and-budget"
    BUDGET = "budget"


class Fix(NamedTuple):
    kind: Remedy
    action: str  # a sentence on what to do
    price: str = ""  # sentences on what else follows
    plan: Plan | None = None  # None where skillshelf has nothing to write
    command: Sequence[str] = ()  # the words after the program's name
    limit: int | None = None  # the length that a description may have

    @property
    def steps(self) -> int:
        """Returns how many things the user has to do."""
        return 2 if self.kind is Remedy.USE_AND_BUDGET else 1


def typed_name(view: View, skill: Skill) -> str:
    """Returns what a command takes for the skill: its name, unless that would mean another skill."""
    with suppress(RefusalError):
        if resolve(view.inventory, skill.name, view.agent.id) is skill:
            return skill.name
    return skill.file if skill.has_file else skill.name
