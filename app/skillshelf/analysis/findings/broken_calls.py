"""Finds the skills that a skill tells the model to load, and that the model cannot load."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from skillshelf.analysis.calls import called_among, callers_of
from skillshelf.model.inventory import Inventory, Skill
from skillshelf.model.placement import ACTIVE, Placement, State, is_switchable
from skillshelf.model.wording import joined


class _Reason(NamedTuple):
    """Why the model cannot load a skill, in the words for one skill and for several."""

    of_one: str
    of_several: str


class _Unreachable(NamedTuple):
    name: str
    reason: _Reason


_NamesByReason = Mapping[_Reason, Sequence[str]]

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


def broken_calls(inventory: Inventory, caller: Skill, agents: Iterable[str]) -> list[str]:
    """Returns sentences on the skill's calls that cannot succeed. Those that fail alike share a sentence."""
    titles_by_failure = defaultdict(list)
    for agent in agents:
        for reason, names in _unreachable_names(inventory, caller, agent).items():
            titles_by_failure[reason, tuple(names)].append(inventory.agents[agent].title)

    sentences: list[str] = []
    for (reason, called), titles in titles_by_failure.items():
        opening = "It also calls" if sentences else "It calls"
        why = reason.of_one if len(called) == 1 else reason.of_several
        sentences.append(f"{opening} {joined(called)}, which {why} in {joined(titles)}.")
    return sentences


def _unreachable_names(inventory: Inventory, caller: Skill, agent: str) -> _NamesByReason:
    unreachable = inventory.cached((_Unreachable, agent), lambda: _unreachable_skills(inventory, agent))
    names_by_reason = defaultdict(list)
    for skill in called_among(inventory, caller, agent, unreachable):
        name, reason = unreachable[skill]
        names_by_reason[reason].append(name)
    return names_by_reason


def _unreachable_skills(inventory: Inventory, agent: str) -> Mapping[Skill, _Unreachable]:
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
