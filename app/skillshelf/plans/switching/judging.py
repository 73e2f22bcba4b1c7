"""Judges a draft by its simulations: which requests must be refused, which folders must stay, and what to warn of."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field

from skillshelf.analysis.projects import in_project, names_of
from skillshelf.model.disk import waypoints
from skillshelf.model.errors import RefusalError
from skillshelf.model.inventory import Inventory
from skillshelf.model.keys import key_of
from skillshelf.model.wording import some
from skillshelf.plans.switching.goals import why_unmet
from skillshelf.plans.switching.request_steps import StepsByRequest
from skillshelf.plans.switching.requests import SwitchRequest
from skillshelf.plans.switching.side_effects import SideEffect, dependent_plugins, side_effects
from skillshelf.plans.switching.simulation import Simulation


@dataclass
class Verdict:
    """What is wrong with a draft, which the next draft must avoid, and what is only worth a warning."""

    refused: dict[SwitchRequest, str] = field(default_factory=dict)  # each with the reason
    must_stay: set[str] = field(default_factory=set)  # paths whose move would harm another skill
    cautions: list[str] = field(default_factory=list)

    @property
    def is_sound(self) -> bool:
        return not self.refused and not self.must_stay


class Judge:
    """Adds to a verdict. The paths of `fixed` are those that earlier verdicts have kept in place."""

    def __init__(self, inventory: Inventory, steps: StepsByRequest, fixed: Collection[str], verdict: Verdict) -> None:
        self._inventory = inventory
        self._steps = steps
        self._fixed = fixed
        self._verdict = verdict

    def judge_here(self, simulation: Simulation) -> None:
        """Judges the draft in its own project. Raises `RefusalError` for harm that no single request causes."""
        if problem := next(simulation.new_problems(), None):
            raise RefusalError(f"Nothing was changed, as it would break {problem}")
        for request, steps in self._steps.items():
            if reason := why_unmet(simulation, request, steps):
                self._verdict.refused[request] = reason
        self._judge_dependent_plugins(simulation)
        for side_effect in side_effects(simulation, self._steps):
            self._judge_side_effect(side_effect)

    def _judge_side_effect(self, side_effect: SideEffect) -> None:
        """Keeps a folder in place if that avoids the side effect. Else it warns of it, or refuses its causes."""
        change = side_effect.change
        placement = change.placement
        where = self._inventory.workspace.shorten(placement.path) or placement.source.label
        title = self._inventory.agents[placement.agent].title
        what = f"{placement.name} ({where}) {change.after} in {title}"
        if not side_effect.causes:
            raise RefusalError(f"Nothing was changed, as it would also switch {what}.")

        cutting_off = self._moves_on_the_way(side_effect)
        if cutting_off and not change.rises:
            self._verdict.must_stay |= cutting_off
        elif side_effect.is_harmless:
            self._verdict.cautions.append(f"The name is shared, so this also switches {what}.")
        else:
            reason = f"That would also switch {what}."
            if change.rises and placement.source.plugin:
                reason += " Switch the whole plugin on instead."
            for request in side_effect.causes:
                self._verdict.refused[request] = reason

    def _moves_on_the_way(self, side_effect: SideEffect) -> set[str]:
        """Returns the paths that the causes move and that lead to the other skill, but for those fixed already."""
        moved: set[str] = set()
        for request in side_effect.causes:
            moved.update(move.source for move in self._steps[request].moves)
        way = waypoints(self._inventory.disk, side_effect.change.placement.path)
        return (moved & way).difference(self._fixed)

    def _judge_dependent_plugins(self, simulation: Simulation, where: str = "") -> None:
        """Refuses to stop a plugin through one that it depends on, and warns of one that loads again."""
        for plugin in dependent_plugins(simulation, self._steps):
            if plugin.on:
                caution = f"The plugin {plugin.name}, which depends on it, then loads again{where}."
                self._verdict.cautions.append(caution)
                continue
            cause = f"The plugin {plugin.name} depends on it, and would stop loading{where}."
            for request, steps in self._steps.items():
                if plugin.name in names_of(simulation.before, steps.plugins):
                    self._verdict.refused[request] = f"{cause} Switch that one off first, or both together."

    def judge_elsewhere(self, there: Simulation, here: Simulation) -> None:
        """Names what the draft switches unasked in another project, where it cannot be mended."""
        where = f" {in_project(self._inventory, there.before)}"
        self._judge_dependent_plugins(there, where)

        changed_here = {(change.placement.agent, key_of(change.placement)) for change in here.state_changes}
        own_copies = self._copies_in(there.before)
        names_by_outcome = defaultdict(list)
        for side_effect in side_effects(there, self._steps):
            placement = side_effect.change.placement
            if (placement.agent, key_of(placement)) in changed_here or placement.file in own_copies:
                continue
            names_by_outcome[placement.agent, side_effect.change.after].append(placement.name)

        for (agent, target), names in names_by_outcome.items():
            title = self._inventory.agents[agent].title
            self._verdict.cautions.append(f"This also switches {some(names)} {target} in {title}{where}.")

    def _copies_in(self, other: Inventory) -> set[str]:
        """Returns the files of the requested skills in the other project's own version of their plugin."""
        files: set[str] = set()
        for request in self._steps:
            key = request.subject.key
            if key.plugin:
                files.update(placement.file for placement in other.placed(key.agent).get(key, ()))
        return files
