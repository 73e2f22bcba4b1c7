"""Models one catalog cheaply, so that thousands of switches can be tried. Only a simulation confirms its answer."""

from typing import ClassVar, NamedTuple

from skillshelf.model.plan import Target


class Claim(NamedTuple):
    """Holds the room that an entry takes when every pin is described."""

    least: int  # with less than this, the pins cannot all be described
    most: int  # with this much for every entry, they certainly are


NOTHING = Claim(0, 0)


class FitModel:
    """Tells whether every pin is described as entries are switched. Entries are named by their files.

    An agent with a budget subclasses this. It gives each entry's claim to `_enter`, and any finer rule in `_holds`.
    """

    steady: ClassVar[bool] = True  # more room never costs a pin its description

    def __init__(self) -> None:
        self._claims: dict[str, Claim] = {}
        self._name_claims: dict[str, int] = {}  # of entries that are set to name only
        self._targets: dict[str, Target] = {}
        self._least = 0  # these two are the sums of the claims, at the entries' present targets
        self._most = 0

    def _enter(self, file: str, claim: Claim) -> None:
        """Adds an entry that is on."""
        self._claims[file] = claim
        self._targets[file] = Target.ON
        self._least += claim.least
        self._most += claim.most

    def _holds(self, budget: int) -> bool:
        """Returns whether the agent's finer rule describes every pin. It is asked only when the least claims fit."""
        return True

    def claim(self, file: str, target: Target = Target.ON) -> Claim:
        """Returns the room that the entry would take at the target."""
        if target is Target.ON:
            return self._claims[file]
        if target is Target.NAME_ONLY:
            name_cost = self._name_claims[file]
            return Claim(least=name_cost, most=name_cost)
        return NOTHING

    def frees(self, file: str, target: Target) -> int:
        """Returns the most room that switching the entry from on to the target can free."""
        return self.claim(file).most - self.claim(file, target).most

    def put(self, file: str, target: Target) -> None:
        """Switches the entry to the target, in this model only."""
        old = self.claim(file, self._targets[file])
        new = self.claim(file, target)
        self._targets[file] = target
        self._least += new.least - old.least
        self._most += new.most - old.most

    def fits(self, budget: int) -> bool:
        """Returns whether every pin is described within the budget."""
        return self._least <= budget and self._holds(budget)

    @property
    def enough(self) -> int:
        """Returns a budget that describes every pin, as does any larger one."""
        return self._most
