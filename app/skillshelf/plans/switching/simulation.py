"""Finds what a plan really does to each skill in each agent, by running discovery on its result."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from skillshelf.model.inventory import Inventory, Skill
from skillshelf.model.keys import key_of
from skillshelf.model.placement import RANK, Placement, State
from skillshelf.model.plan import VISIBILITY, Plan, Target
from skillshelf.model.switches import Plugin
from skillshelf.plans.safety.consequences import path_before
from skillshelf.plans.switching.requests import level, most_visible

_FileAndAgent = tuple[str, str]


class StateChange(NamedTuple):
    """One skill whose switch stands elsewhere in one agent after the plan."""

    file: str  # before the plan
    placement: Placement  # on the side where it is more visible
    before: Target
    after: Target

    @property
    def rises(self) -> bool:
        """Returns whether the skill becomes more visible."""
        return VISIBILITY[self.after] > VISIBILITY[self.before]


class Simulation:
    """Holds the inventories before and after a plan. Files are named by where they are before it."""

    def __init__(self, before: Inventory, plan: Plan) -> None:
        self.before = before
        self.after = before.after(plan)
        self._same_settings = not plan.edits
        self._sources = {move.destination: move.source for move in plan.moves}
        self._old: dict[_FileAndAgent, list[Placement]] = defaultdict(list)
        self._new: dict[_FileAndAgent, list[Placement]] = defaultdict(list)
        for agent in before.present:
            for placement in before.setup(agent.id).placements:
                self._old[placement.file, agent.id].append(placement)
            for placement in self.after.setup(agent.id).placements:
                file = placement.file
                if (file, agent.id) not in self._old:
                    file = path_before(self._sources, file)
                self._new[file, agent.id].append(placement)

    def level(self, file: str, agent: str) -> Target:
        """Returns where the skill's switch stands in the agent after the plan."""
        placements = self._new.get((file, agent), ())
        return most_visible(level(self.after, placement) for placement in placements)

    def skill(self, file: str) -> Skill | None:
        """Returns the skill as it is after the plan; None if no agent finds it then."""
        placements: list[Placement] = []
        for agent in self.before.present:
            placements += self._new.get((file, agent.id), ())
        if not placements:
            return None
        first = placements[0]
        return Skill(key_of(first), first.file, tuple(sorted(placements, key=_rank)))

    @cached_property
    def state_changes(self) -> Sequence[StateChange]:
        """Lists every switch that the plan moves, whether that was asked for or not."""
        found = []
        for file, agent in self._old | self._new:
            old = self._old.get((file, agent), [])
            new = self._new.get((file, agent), [])
            if old == new and self._keep_their_levels(old):
                continue
            before = most_visible(level(self.before, placement) for placement in old)
            after = self.level(file, agent)
            if before is after:
                continue
            more_visible = new if VISIBILITY[after] > VISIBILITY[before] else old
            found.append(StateChange(file, min(more_visible, key=_rank), before, after))
        return found

    def _keep_their_levels(self, unchanged: Sequence[Placement]) -> bool:
        """Returns whether the plan's settings leave alone the switches of placements that are the same after it."""
        if self._same_settings:
            return True
        return all(level(self.before, placement) is level(self.after, placement) for placement in unchanged)

    def replacements(self) -> Iterator[Placement]:
        """Yields the skills that were shadowed, and have their name after the plan."""
        for key, old in self._old.items():
            if old[0].state is not State.SHADOWED:  # true of most, and quicker than the next test
                continue
            if any(placement.state is not State.SHADOWED for placement in old):
                continue
            for placement in self._new.get(key, ()):
                if _rank(placement) < RANK[State.SHADOWED]:
                    yield placement
                    break

    def plugin_state_changes(self) -> list[Plugin]:
        """Returns the plugins that go off or come on, as they are after the plan."""
        found = []
        for key, plugin in self.after.plugins.items():
            earlier = self.before.plugins.get(key)
            if earlier and earlier.on != plugin.on:
                found.append(plugin)
        return found

    def new_problems(self) -> Iterator[str]:
        """Yields each file that an agent can no longer use, with the cause. One that only moved is not new."""
        for agent in self.before.present:
            known = {problem.path for problem in self.before.setup(agent.id).problems}
            for problem in self.after.setup(agent.id).problems:
                has_moved = path_before(self._sources, problem.path) != problem.path
                if problem.path not in known and not has_moved:
                    yield f"{self.before.workspace.shorten(problem.path)}: {problem.cause}"


def _rank(placement: Placement) -> int:
    return RANK[placement.state]
