"""A draft holds the user's own choices on Fit, for one project, until they are applied.

Each choice stands by itself. None is a difference from the advice, which changes with every use and every change.
"""

from collections.abc import Collection
from enum import StrEnum
from typing import NamedTuple

from skillshelf.model.keys import SkillKey, short_id
from skillshelf.model.plan import Target


class Way(StrEnum):
    """The ways out of a full catalog."""

    ROUTER = "router"
    BUDGET = "budget"
    TRIM = "trim"


class Fate(StrEnum):
    """What the user has chosen for a whole pack."""

    KEEP = "keep"  # no trim may touch it
    OFF = "off"
    ONLY_HERE = "only here"  # on in this project, and off in the others


class Wish(NamedTuple):
    """Says whether a skill must reach the model."""

    project: str
    key: SkillKey
    name: str  # to show if it goes from the disk
    is_wanted: bool
    overrules_pin: bool = False  # it was pinned when it was taken off the list; a later pin puts it back

    @property
    def id(self) -> str:
        return self.key.id


class DraftSwitch(NamedTuple):
    """Says where the switch of a skill or a plugin is to stand."""

    project: str
    key: SkillKey
    name: str
    target: Target
    agent: str  # empty for every agent
    here: bool = False  # for this project, whatever the draft's scope
    only_here: bool = False  # on in this project, and off in the others

    @property
    def id(self) -> str:
        return short_id(f"{self.key.id} {self.agent}")

    def contradicts(self, other: "DraftSwitch") -> bool:
        share_an_agent = not self.agent or not other.agent or self.agent == other.agent
        return self.key == other.key and share_an_agent


class PackChoice(NamedTuple):
    project: str
    name: str
    agent: str
    fate: Fate

    @property
    def id(self) -> str:
        return short_id(f"{self.name} {self.agent}")


class DraftDescription(NamedTuple):
    project: str
    key: SkillKey
    name: str
    text: str

    @property
    def id(self) -> str:
        return self.key.id


class OwnBudget(NamedTuple):
    """A budget that the user has named, for one window of one agent."""

    agent: str
    model: str
    tokens: int | None
    amount: int | None  # None leaves it as it is
    describe: bool = False  # also switch descriptions on, in an agent that leaves them all out


class Options(NamedTuple):
    project: str
    way: Way | None = None  # None leaves it to the advice
    here: bool = False  # whether the draft is for this project alone
    budget: OwnBudget | None = None


class Draft(NamedTuple):
    options: Options
    wishes: tuple[Wish, ...] = ()
    switches: tuple[DraftSwitch, ...] = ()
    packs: tuple[PackChoice, ...] = ()
    descriptions: tuple[DraftDescription, ...] = ()

    @property
    def project(self) -> str:
        return self.options.project

    @property
    def is_empty(self) -> bool:
        return self == Draft(Options(self.project))

    def after_apply(self, agent: str, pinned: Collection[SkillKey]) -> "Draft":
        """Returns the choices that outlast an Apply. The others are then on the disk, or among the pins.

        `pinned` holds the skills that are pinned afterwards. One that only another agent reads is still a wish.
        """
        wishes = []
        for wish in self.wishes:
            if wish.key not in pinned:
                wishes.append(wish._replace(overrules_pin=False))
            elif wish.overrules_pin:  # its pin stays for the other projects
                wishes.append(wish)
        return Draft(
            options=Options(self.project, here=self.options.here),
            wishes=tuple(wishes),
            packs=tuple(pack for pack in self.packs if pack.fate is Fate.KEEP or pack.agent != agent),
        )
