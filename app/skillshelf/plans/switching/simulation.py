"""Finds what a plan really does to each skill in each agent, by running discovery on its result."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from skillshelf.model.inventory import Inventory, Skill
from skillshelf.model.keys import key_of
from skillshelf.model.placement import RANK, Placement, State, by_visibility, rank_of
from skillshelf.model.plan import VISIBILITY, Plan, Target
from skillshelf.model.switches import Plugin
from skillshelf.plans.difference import Difference, difference, path_before, sources_of
from skillshelf.plans.switching.requests import level, most_visible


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
        self._sources = sources_of(plan)
        self._differences = {agent.id: difference(before, plan, agent.id) for agent in before.present}

    def level(self, file: str, agent: str) -> Target:
        """Returns where the skill's switch stands in the agent after the plan."""
        if agent not in self._differences:
            return Target.OFF
        return _level(self.after, self._differences[agent].new.get(file, ()))

    def skill(self, file: str) -> Skill | None:
        """Returns the skill as it is after the plan; None if no agent finds it then."""
        placements: list[Placement] = []
        for in_agent in self._differences.values():
            placements += in_agent.new.get(file, ())
        if not placements:
            return None
        first = placements[0]
        return Skill(key_of(first), first.file, tuple(by_visibility(placements)))

    @cached_property
    def state_changes(self) -> Sequence[StateChange]:
        """Lists every switch that the plan moves, whether that was asked for or not."""
        found = []
        for in_agent in self._differences.values():
            for file in self._files_that_may_be_switched(in_agent):
                old = in_agent.old.get(file, ())
                new = in_agent.new.get(file, ())
                before = _level(self.before, old)
                after = _level(self.after, new)
                if before is after:
                    continue
                more_visible = new if VISIBILITY[after] > VISIBILITY[before] else old
                found.append(StateChange(file, min(more_visible, key=rank_of), before, after))
        return found

    def _files_that_may_be_switched(self, in_agent: Difference) -> Iterable[str]:
        """Returns the changed files and, if settings change, those whose state may hide where their switch stands.

        A skill that is manual only by its own file, for example, stays so when its setting changes. One that is
        described before and after is on both times.
        """
        if self._same_settings:
            return in_agent.changed_files
        files = list(in_agent.changed_files)
        for file, placements in in_agent.old.items():
            is_described = placements[0].state is State.DESCRIBED  # one such way to it is enough
            if not is_described:
                files.append(file)
        return dict.fromkeys(files)

    def replacements(self) -> Iterator[Placement]:
        """Yields the skills that were shadowed, and have their name after the plan."""
        for in_agent in self._differences.values():
            for file in in_agent.changed_files:
                old_states = {placement.state for placement in in_agent.old.get(file, ())}
                if old_states != {State.SHADOWED}:
                    continue
                with_name = [new for new in in_agent.new.get(file, ()) if rank_of(new) < RANK[State.SHADOWED]]
                if with_name:
                    yield with_name[0]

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


def _level(inventory: Inventory, placements: Iterable[Placement]) -> Target:
    return most_visible(level(inventory, placement) for placement in placements)
