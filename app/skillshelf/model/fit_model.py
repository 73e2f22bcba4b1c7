"""A cheap model of one catalog, on which thousands of switches can be tried. Only a simulation confirms its answer."""

from typing import ClassVar, NamedTuple

from skillshelf.model.plan import Target


class Claim(NamedTuple):
    """The room that an entry takes when every pin is described."""

    least: int
    most: int


NOTHING = Claim(0, 0)


class FitModel:
    """Entries are named by their files. An agent with a budget fills in their claims, and any finer rule."""

    steady: ClassVar[bool] = True  # more room never costs a pin its description

    def __init__(self) -> None:
        self._claims: dict[str, Claim] = {}
        self._name_claims: dict[str, int] = {}  # of entries that are set to name only
        self._targets: dict[str, Target] = {}
        self._least = self._most = 0

    def _enter(self, file: str, claim: Claim) -> None:
        self._claims[file], self._targets[file] = claim, Target.ON
        self._least += claim.least
        self._most += claim.most

    def _holds(self, budget: int) -> bool:
        """Asked only when the least claims fit."""
        return True

    def claim(self, file: str, target: Target = Target.ON) -> Claim:
        if target is Target.NAME_ONLY:
            return Claim(self._name_claims[file], self._name_claims[file])
        return self._claims[file] if target is Target.ON else NOTHING

    def frees(self, file: str, target: Target) -> int:
        return self.claim(file).most - self.claim(file, target).most

    def put(self, file: str, target: Target) -> None:
        old, new = self.claim(file, self._targets[file]), self.claim(file, target)
        self._targets[file] = target
        self._least += new.least - old.least
        self._most += new.most - old.most

    def fits(self, budget: int) -> bool:
        """Whether every pin is described."""
        return self._least <= budget and self._holds(budget)

    @property
    def enough(self) -> int:
        """This budget describes every pin, and so does any larger one."""
        return self._most
