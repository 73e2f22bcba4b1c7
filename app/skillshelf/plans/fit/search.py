"""Takes candidates in order until the goal fits, then takes back every step that it can, the most disruptive first."""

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
    """Switches entries in the quick model, which `reset` puts back as it was."""

    def __init__(self, model: FitModel, budget: int, with_room_to_spare: bool = False) -> None:
        """With `with_room_to_spare` the goal must fit any larger budget too, which in some agents is more to ask."""
        self._model = model
        self._budget = budget
        self._must_fit_larger_budgets = with_room_to_spare and not model.steady
        self._tried: list[Candidate] = []
        # A skill can be taken twice, to name only and then further. The last step is the one in force.
        self._taken: dict[Skill | Plugin, list[Candidate]] = defaultdict(list)
        self._too_heavy: dict[str, int] = {}  # by root: the least claim that did not fit back in

    @property
    def chosen(self) -> list[Candidate]:
        return [candidate for candidate in self._tried if self._is_in_force(candidate)]

    def take_until_fit(self, candidates: Sequence[Candidate]) -> bool:
        """Returns whether the goal fits, if need be with all of them."""
        for candidate in candidates:
            taken = self._taken[candidate.subject]
            has_left_catalog = bool(taken) and taken[-1].target is not Target.NAME_ONLY
            if has_left_catalog:
                continue
            if self._fits():
                return True
            taken.append(candidate)
            self._tried.append(candidate)
            self._put(candidate, candidate.target)
        return self._fits()

    def shortfall(self) -> int:
        """Returns by how much the budget is too small, once all candidates are taken."""
        smallest = self._budget + 1
        larger_budgets = range(smallest, max(self._model.enough, smallest))
        return 1 + bisect_left(larger_budgets, True, key=self._model.fits)

    def prune(self, plugins: Sequence[Sequence[Skill]]) -> None:
        """Takes back or softens each step that the goal can do without, until none is left.

        A plugin's skills are shown as one step when all of them go, so they are also tried together.
        """
        has_changed = True
        while has_changed:
            has_changed = False
            for candidate in reversed(self._tried):
                if self._is_in_force(candidate) and self._soften(candidate):
                    has_changed = True
            for skills in plugins:
                all_are_taken = all(self._taken[skill] for skill in skills)
                if all_are_taken and self._take_back([self._taken[skill][-1] for skill in skills]):
                    has_changed = True

    def reset(self) -> None:
        for candidate in self._tried:
            self._put(candidate, Target.ON)

    def _fits(self) -> bool:
        if self._must_fit_larger_budgets:
            return self._model.enough <= self._budget
        return self._model.fits(self._budget)

    def _is_in_force(self, candidate: Candidate) -> bool:
        taken = self._taken[candidate.subject]
        return bool(taken) and taken[-1] is candidate

    def _soften(self, candidate: Candidate) -> bool:
        """Goes back to the subject's milder step, or else to none. Returns whether the goal allowed either."""
        taken = self._taken[candidate.subject]
        if len(taken) > 1 and self._try([candidate], taken[-2].target):
            taken.pop()
            return True
        return self._take_back([candidate])

    def _take_back(self, candidates: Sequence[Candidate]) -> bool:
        if not self._try(candidates, Target.ON):
            return False
        for candidate in candidates:
            self._taken[candidate.subject].clear()
        return True

    def _try(self, candidates: Sequence[Candidate], target: Target) -> bool:
        """Moves the entries to the target if the goal still fits then, and returns whether it did."""
        root = candidates[0].root
        files = [file for candidate in candidates for file in candidate.files]
        claim = sum(self._model.claim(file, target).least for file in files)
        too_heavy = self._too_heavy.get(root, claim)
        # Room only shrinks from here on, so what is heavier than a neighbour that did not fit will not fit either.
        if self._model.steady and claim > too_heavy + _ROUNDING:
            return False

        for candidate in candidates:
            self._put(candidate, target)
        if self._fits():
            return True
        for candidate in candidates:
            self._put(candidate, candidate.target)
        self._too_heavy[root] = min(claim, too_heavy)
        return False

    def _put(self, candidate: Candidate, target: Target) -> None:
        for file in candidate.files:
            self._model.put(file, target)
