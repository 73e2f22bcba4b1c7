"""Climbs the ladder until the pins fit, then takes back every step that it can, the most disruptive first."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence

from skillshelf.model.fit_model import Rehearsal
from skillshelf.model.inventory import Skill
from skillshelf.model.plan import Target
from skillshelf.model.switches import Plugin
from skillshelf.plans.fit.candidates import Rung

_ROUNDING = 2  # by how much two claims can differ and still be the same to the agent


class Search:
    def __init__(self, rehearsal: Rehearsal, budget: int) -> None:
        self._rehearsal, self._budget = rehearsal, budget
        self._climbed: list[Rung] = []
        self._taken: dict[Skill | Plugin, list[Rung]] = defaultdict(list)  # a subject's last rung is the one in force
        self._too_heavy: dict[str, int] = {}

    @property
    def chosen(self) -> list[Rung]:
        return [rung for rung in self._climbed if self._in_force(rung)]

    def climb(self, rungs: Sequence[Rung]) -> bool:
        """False if the pins do not fit even at the top."""
        for rung in rungs:
            taken = self._taken[rung.subject]
            if taken and taken[-1].target is not Target.NAME_ONLY:
                continue
            if self._rehearsal.fits(self._budget):
                return True
            taken.append(rung)
            self._climbed.append(rung)
            self._put(rung, rung.target)
        return self._rehearsal.fits(self._budget)

    def shortfall(self) -> int:
        """At the top: by how much the budget is too small."""
        budgets = range(self._budget + 1, max(self._rehearsal.enough, self._budget + 1))
        return bisect_left(budgets, True, key=self._rehearsal.fits) + 1

    def prune(self, bundles: Sequence[Sequence[Skill]]) -> None:
        """A bundle's skills are shown as one step when all of them go, so they are tried together too."""
        changed = True
        while changed:
            changed = False
            for rung in reversed(self._climbed):
                if self._in_force(rung):
                    changed |= self._soften(rung)
            for bundle in bundles:
                if all(self._taken[skill] for skill in bundle):
                    changed |= self._drop([self._taken[skill][-1] for skill in bundle])

    def reset(self) -> None:
        for rung in self._climbed:
            self._put(rung, Target.ON)

    def _in_force(self, rung: Rung) -> bool:
        taken = self._taken[rung.subject]
        return bool(taken) and taken[-1] is rung

    def _soften(self, rung: Rung) -> bool:
        taken = self._taken[rung.subject]
        if len(taken) > 1 and self._try([rung], taken[-2].target):
            taken.pop()
            return True
        return self._drop([rung])

    def _drop(self, rungs: Sequence[Rung]) -> bool:
        dropped = self._try(rungs, Target.ON)
        for rung in rungs if dropped else ():
            self._taken[rung.subject].clear()
        return dropped

    def _try(self, rungs: Sequence[Rung], target: Target) -> bool:
        """Leaves the entries at the target if the pins still fit."""
        root = rungs[0].root
        weight = sum(self._rehearsal.claim(file, target).least for rung in rungs for file in rung.files)
        # Room only shrinks from here on, so what is heavier than a neighbour that did not fit will not either.
        if self._rehearsal.steady and weight > self._too_heavy.get(root, weight) + _ROUNDING:
            return False
        for rung in rungs:
            self._put(rung, target)
        if self._rehearsal.fits(self._budget):
            return True
        for rung in rungs:
            self._put(rung, rung.target)
        self._too_heavy[root] = min(weight, self._too_heavy.get(root, weight))
        return False

    def _put(self, rung: Rung, target: Target) -> None:
        for file in rung.files:
            self._rehearsal.put(file, target)
