"""Takes candidates in order until the pins fit, then takes back every step that it can, the most disruptive first."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence

from skillshelf.model.fit_model import FitModel
from skillshelf.model.inventory import Skill
from skillshelf.model.plan import Target
from skillshelf.model.switches import Plugin
from skillshelf.plans.fit.candidates import Candidate

_ROUNDING = 2  # by how much two claims can differ and still be the same to the agent


class Search:
    def __init__(self, model: FitModel, budget: int, surely: bool = False) -> None:
        """With `surely` the pins must also fit any larger budget, so that what is held back is room to spare."""
        self._model, self._budget = model, budget
        self._surely = surely and not model.steady
        self._tried: list[Candidate] = []
        self._taken: dict[Skill | Plugin, list[Candidate]] = defaultdict(
            list
        )  # a subject's last option is the one in force
        self._too_heavy: dict[str, int] = {}

    @property
    def chosen(self) -> list[Candidate]:
        return [option for option in self._tried if self._in_force(option)]

    def take_until_fit(self, options: Sequence[Candidate]) -> bool:
        """False if the pins do not fit even with all of them."""
        for option in options:
            taken = self._taken[option.subject]
            if taken and taken[-1].target is not Target.NAME_ONLY:
                continue
            if self._fits():
                return True
            taken.append(option)
            self._tried.append(option)
            self._put(option, option.target)
        return self._fits()

    def shortfall(self) -> int:
        """With all candidates taken: by how much the budget is too small."""
        budgets = range(self._budget + 1, max(self._model.enough, self._budget + 1))
        return bisect_left(budgets, True, key=self._model.fits) + 1

    def prune(self, bundles: Sequence[Sequence[Skill]]) -> None:
        """A bundle's skills are shown as one step when all of them go, so they are tried together too."""
        changed = True
        while changed:
            changed = False
            for option in reversed(self._tried):
                if self._in_force(option):
                    changed |= self._soften(option)
            for bundle in bundles:
                if all(self._taken[skill] for skill in bundle):
                    changed |= self._drop([self._taken[skill][-1] for skill in bundle])

    def reset(self) -> None:
        for option in self._tried:
            self._put(option, Target.ON)

    def _fits(self) -> bool:
        return self._model.enough <= self._budget if self._surely else self._model.fits(self._budget)

    def _in_force(self, option: Candidate) -> bool:
        taken = self._taken[option.subject]
        return bool(taken) and taken[-1] is option

    def _soften(self, option: Candidate) -> bool:
        taken = self._taken[option.subject]
        if len(taken) > 1 and self._try([option], taken[-2].target):
            taken.pop()
            return True
        return self._drop([option])

    def _drop(self, options: Sequence[Candidate]) -> bool:
        dropped = self._try(options, Target.ON)
        for option in options if dropped else ():
            self._taken[option.subject].clear()
        return dropped

    def _try(self, options: Sequence[Candidate], target: Target) -> bool:
        """Leaves the entries at the target if the pins still fit."""
        root = options[0].root
        weight = sum(self._model.claim(file, target).least for option in options for file in option.files)
        # Room only shrinks from here on, so what is heavier than a neighbour that did not fit will not either.
        if self._model.steady and weight > self._too_heavy.get(root, weight) + _ROUNDING:
            return False
        for option in options:
            self._put(option, target)
        if self._fits():
            return True
        for option in options:
            self._put(option, option.target)
        self._too_heavy[root] = min(weight, self._too_heavy.get(root, weight))
        return False

    def _put(self, option: Candidate, target: Target) -> None:
        for file in option.files:
            self._model.put(file, target)
