"""Finds the skills that a skill tells the model to load, and that the model cannot load."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from skillshelf.analysis.calls import SkillNames, callers_of, names_in
from skillshelf.model.inventory import Inventory, Skill
from skillshelf.model.placement import ACTIVE, ENABLED, Placement, State, is_switchable
from skillshelf.model.wording import joined


class _Reason(NamedTuple):
    """Why the model cannot load a skill, in the words for one skill and for several."""

    of_one: str
    of_several: str


class _Unreachable(NamedTuple):
    name: str
    reason: _Reason


_HOW_IT_STANDS = {
    State.OFF: _Reason("is switched off", "are switched off"),
    State.MANUAL_ONLY: _Reason("is manual only", "are manual only"),
    State.REJECTED: _Reason("is rejected", "are rejected"),
    State.NOT_LOADED: _Reason("does not load", "do not load"),
}
_DENIED = _Reason("is blocked by a deny rule", "are blocked by a deny rule")


def stranded_callers(inventory: Inventory, skill: Skill, agent: str) -> list[Skill]:
    """Returns the skills that are on and call this one, if it is out of the model's reach."""
    placement = skill.placement(agent)
    if placement is None or not _why_unreachable(inventory, placement):
        return []
    return callers_of(inventory, skill, agent)


class BrokenCalls:
    """Finds the calls that cannot succeed, for any number of an inventory's skills."""

    def __init__(self, inventory: Inventory) -> None:
        self._inventory = inventory
        self._by_agent: dict[str, tuple[SkillNames, Mapping[Skill, _Unreachable]]] = {}

    def of(self, caller: Skill, agents: Iterable[str]) -> list[str]:
        """Returns sentences on the skill's calls in these agents. Those that fail alike share a sentence."""
        titles_by_failure: dict[tuple[_Reason, tuple[str, ...]], list[str]] = {}
        for agent in dict.fromkeys(agents):
            for reason, names in self._unreachable_names(caller, agent).items():
                titles = titles_by_failure.setdefault((reason, tuple(names)), [])
                titles.append(self._inventory.agents[agent].title)

        sentences: list[str] = []
        for (reason, called), titles in titles_by_failure.items():
            opening = "It also calls" if sentences else "It calls"
            why = reason.of_one if len(called) == 1 else reason.of_several
            sentences.append(f"{opening} {joined(called)}, which {why} in {joined(titles)}.")
        return sentences

    def _unreachable_names(self, caller: Skill, agent: str) -> Mapping[_Reason, Sequence[str]]:
        placement = caller.placement(agent)
        if placement is None or placement.state not in ENABLED:
            return {}
        if agent not in self._by_agent:
            self._by_agent[agent] = (names_in(self._inventory, agent), _unreachable_skills(self._inventory, agent))
        names, unreachable = self._by_agent[agent]

        names_by_reason: dict[_Reason, list[str]] = {}
        for skill in names.called_among(caller, unreachable):
            name, reason = unreachable[skill]
            names_by_reason.setdefault(reason, []).append(name)
        return names_by_reason


def _unreachable_skills(inventory: Inventory, agent: str) -> Mapping[Skill, _Unreachable]:
    return inventory.cached((_Unreachable, agent), lambda: _find_unreachable(inventory, agent))


def _find_unreachable(inventory: Inventory, agent: str) -> Mapping[Skill, _Unreachable]:
    unreachable = {}
    for skill in inventory.skills:
        placement = skill.placement(agent)
        if placement and (reason := _why_unreachable(inventory, placement)):
            unreachable[skill] = _Unreachable(placement.name, reason)
    return unreachable


def _why_unreachable(inventory: Inventory, placement: Placement) -> _Reason | None:
    """Returns None if the model can load the skill or no call can mean it."""
    if not is_switchable(placement):
        return None
    if placement.state in _HOW_IT_STANDS:
        return _HOW_IT_STANDS[placement.state]
    checks = inventory.agents[placement.agent].checks
    if placement.state in ACTIVE and checks.denial(inventory.setup(placement.agent), placement):
        return _DENIED
    return None
