"""What one way makes of a draft. Every figure in it comes from a simulation."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from skillshelf.analysis.view import View
from skillshelf.model.catalog import Catalog
from skillshelf.model.draft import Way
from skillshelf.model.inventory import Skill
from skillshelf.model.placement import State
from skillshelf.model.plan import Plan
from skillshelf.plans.effect import Effect
from skillshelf.plans.fit.candidates import Tier
from skillshelf.plans.fit.goal import Goal
from skillshelf.plans.fit.steps import FitStep
from skillshelf.plans.switching.requests import Budget


@dataclass(frozen=True)
class Fit:
    """With an obstacle, it has no steps and its plan is empty."""

    way: Way | None  # None for the draft's own changes alone
    goal: Goal
    steps: Sequence[FitStep]
    plan: Plan
    effect: Effect
    after: View
    states: Mapping[Skill, State]  # of the goal's skills, in the catalog afterwards
    routed: Collection[Skill] = ()  # those whose descriptions the router gives as a conversation starts
    note_tokens: Sequence[int] = ()  # of that note, for each of `after.catalogs`
    budget: Budget | None = None  # the setting that the way adds
    obstacle: str = ""
    short: int | None = None  # in the window's unit, where room is the obstacle
    blocked: Mapping[Skill, str] = field(default_factory=dict)  # the skills that no room would help, with the reasons
    spare: int = 0  # the room that new skills can take before one of the goal loses its description

    @property
    def catalog(self) -> Catalog:
        return self.after.catalog

    def reaches_model(self, skill: Skill) -> bool:
        return self.states[skill] is State.DESCRIBED or skill in self.routed

    @property
    def reached_count(self) -> int:
        return sum(map(self.reaches_model, self.states))

    @property
    def reached(self) -> bool:
        return self.reached_count == len(self.states) and not self.obstacle

    @property
    def does_all_it_can(self) -> bool:
        """Returns whether every skill reaches the model, but for those that are blocked."""
        return all(self.reaches_model(skill) or skill in self.blocked for skill in self.states)

    @property
    def trimming_steps(self) -> list[FitStep]:
        return [step for step in self.steps if step.tier is not Tier.NEEDED]

    @property
    def lacks_room(self) -> bool:
        """Returns whether it trims or fails for lack of room, so that a higher budget is another way out."""
        return bool(self.short or self.trimming_steps)

    @property
    def tokens(self) -> dict[str, int]:
        """Returns the estimated tokens that every request carries, by window: the catalog's and the pins' note's."""
        notes = self.note_tokens or [0] * len(self.after.catalogs)
        pairs = zip(self.after.catalogs, notes, strict=True)
        return {catalog.window.label: catalog.estimated_tokens + note for catalog, note in pairs}
