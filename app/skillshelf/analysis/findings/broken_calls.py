"""Finds the skills that a skill tells the model to load, and that the model cannot load."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from skillshelf.analysis.calls import callers_of, names_called_in
from skillshelf.model.inventory import Inventory, Skill
from skillshelf.model.placement import ACTIVE, Placement, State, is_switchable

_HOW_IT_STANDS = {
    State.OFF: "is switched off",
    State.MANUAL_ONLY: "is manual only",
    State.REJECTED: "is rejected",
    State.NOT_LOADED: "does not load",
}


def stranded_callers(inventory: Inventory, skill: Skill, agent: str) -> list[Skill]:
    """Returns the skills that are on and call this one, if it is out of the model's reach."""
    placement = skill.placement(agent)
    if placement is None or not _why_unreachable(inventory, placement):
        return []
    return callers_of(inventory, skill, agent)


def broken_calls(inventory: Inventory, caller: Skill, agent: str) -> Sequence[str]:
    """Returns a sentence for each of the skill's calls that cannot succeed in the agent."""
    placement = caller.placement(agent)
    if placement is None or not placement.path or not names_called_in(inventory.disk, caller.file):
        return ()  # which spares reading every other skill
    return inventory.cached((broken_calls, agent), lambda: _by_caller(inventory, agent)).get(caller, ())


def _by_caller(inventory: Inventory, agent: str) -> Mapping[Skill, Sequence[str]]:
    title = inventory.agents[agent].title
    sentences = defaultdict(list)
    for skill in inventory.skills:
        placement = skill.placement(agent)
        if placement is None:
            continue
        why = _why_unreachable(inventory, placement)
        if not why:
            continue
        for caller in callers_of(inventory, skill, agent):
            sentences[caller].append(f"It calls {placement.name}, which {why} in {title}.")
    return dict(sentences)


def _why_unreachable(inventory: Inventory, placement: Placement) -> str:
    """Returns words such as "is manual only", or "" if the model can load the skill or no call can mean it."""
    if not is_switchable(placement):
        return ""
    if placement.state in _HOW_IT_STANDS:
        return _HOW_IT_STANDS[placement.state]
    checks = inventory.agents[placement.agent].checks
    if placement.state in ACTIVE and checks.denial(inventory.setup(placement.agent), placement):
        return "is blocked by a deny rule"
    return ""
