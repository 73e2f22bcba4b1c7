"""The steps for one request, with all that is to be said and recorded about them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from skillshelf.model.keys import Scope
from skillshelf.model.placement import Placement
from skillshelf.model.plan import Edit, Move, Target
from skillshelf.model.switches import Plugin
from skillshelf.plans.switching.requests import SwitchRequest


class SharedNote(NamedTuple):
    """A note that many requests may have alike, and that the plan gives once for all their names."""

    name: str
    predicate: str  # the rest of the sentence


class Reach(NamedTuple):
    """Where some steps hold for one agent."""

    agent: str
    scope: Scope


class Held(NamedTuple):
    """Another skill that would have come on along with the one that was asked for."""

    placement: Placement
    target: Target  # where it is kept


@dataclass
class RequestSteps:
    moves: list[Move] = field(default_factory=list)
    edits: list[Edit] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    cautions: list[str] = field(default_factory=list)
    skill_notes: list[SharedNote] = field(default_factory=list)
    plugin_notes: list[SharedNote] = field(default_factory=list)
    plugins: list[Plugin] = field(default_factory=list)  # those whose switch is written
    reach: list[Reach] = field(default_factory=list)
    held: list[Held] = field(default_factory=list)

    def add(self, more: "RequestSteps") -> None:
        """Extends each list by the other's."""
        for name, items in vars(more).items():
            getattr(self, name).extend(items)

    def copy(self) -> "RequestSteps":
        steps = RequestSteps()
        steps.add(self)
        return steps


StepsByRequest = Mapping[SwitchRequest, RequestSteps]
