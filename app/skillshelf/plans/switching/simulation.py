"""What a plan really does to each skill in each agent, found by running discovery on its result."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from skillshelf.model.disk import ancestors
from skillshelf.model.inventory import Inventory, Skill
from skillshelf.model.keys import key_of
from skillshelf.model.placement import RANK, Placement, State
from skillshelf.model.plan import VISIBILITY, Plan, Target
from skillshelf.model.switches import Plugin
from skillshelf.plans.switching.requests import level, most_visible


class StateChange(NamedTuple):
    """One skill whose switch stands elsewhere in one agent after the plan."""

    file: str  # before the plan
    placement: Placement  # on the side where it is more visible
    before: Target
    after: Target

    @property
    def rises(self) -> bool:
        return VISIBILITY[self.after] > VISIBILITY[self.before]


class Simulation:
    """Files are named by where they are before the plan."""

    def __init__(self, before: Inventory, plan: Plan) -> None:
        self.before = before
        self.after = before.after(plan)
        self._same_settings = not plan.edits
        self._origins = {move.destination: move.source for move in plan.moves}
        self._old: dict[tuple[str, str], list[Placement]] = defaultdict(list)
        self._new: dict[tuple[str, str], list[Placement]] = defaultdict(list)
        for agent in before.present:
            for placement in before.setup(agent.id).placements:
                self._old[placement.file, agent.id].append(placement)
            for placement in self.after.setup(agent.id).placements:
                known = (placement.file, agent.id) in self._old
                self._new[placement.file if known else self._origin(placement.file), agent.id].append(placement)

    def _origin(self, file: str) -> str:
        moved = next((path for path in ancestors(file) if path in self._origins), None)
        return self._origins[moved] + file[len(moved) :] if moved else file

    def level(self, file: str, agent: str) -> Target:
        return most_visible(level(self.after, placement) for placement in self._new.get((file, agent), ()))

    def skill(self, file: str) -> Skill | None:
        """The skill as it is after the plan."""
        found = [placement for agent in self.before.present for placement in self._new.get((file, agent.id), ())]
        return (
            Skill(key_of(found[0]), found[0].file, tuple(sorted(found, key=lambda p: RANK[p.state]))) if found else None
        )

    @cached_property
    def state_changes(self) -> Sequence[StateChange]:
        state_changes = []
        for key in self._old | self._new:
            old, new = self._old.get(key, []), self._new.get(key, [])
            if old == new and self._same_settings:
                continue
            was, now = most_visible(level(self.before, placement) for placement in old), self.level(*key)
            if was is not now:
                side = new if VISIBILITY[now] > VISIBILITY[was] else old
                state_changes.append(
                    StateChange(key[0], min(side, key=lambda placement: RANK[placement.state]), was, now)
                )
        return state_changes

    def replacements(self) -> Iterator[Placement]:
        """Skills that were shadowed, and now have their name."""
        for key, old in self._old.items():
            if old[0].state is State.SHADOWED and all(placement.state is State.SHADOWED for placement in old):
                yield from [p for p in self._new.get(key, ()) if RANK[p.state] < RANK[State.SHADOWED]][:1]

    def plugin_state_changes(self) -> list[Plugin]:
        """Those that go off or come on, as they are after the plan."""
        old = self.before.plugins
        return [plugin for key, plugin in self.after.plugins.items() if key in old and old[key].on != plugin.on]

    def new_problems(self) -> Iterator[str]:
        for agent in self.before.present:
            known = {problem.path for problem in self.before.setup(agent.id).problems}
            for path, cause in self.after.setup(agent.id).problems:
                if path not in known and self._origin(path) == path:
                    yield f"{self.before.workspace.shorten(path)}: {cause}"
