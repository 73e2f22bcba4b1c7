"""Finds the links that stay parked when a skill comes back on, because they were off before the skill was."""

from skillshelf.model.disk import is_within
from skillshelf.model.inventory import Skill
from skillshelf.model.keys import SkillKey, key_of
from skillshelf.model.placement import Placement
from skillshelf.model.plan import Target
from skillshelf.plans.history import History


def left_parked(skill: Skill, history: History) -> frozenset[SkillKey]:
    """Returns the keys of the ways to a skill that were parked already when it went off for every agent.

    There are none while any agent has the skill on, so switching it on once more reaches these too.
    """
    if skill.enabled:
        return frozenset()
    parked = [placement for placement in skill.placements if placement.parked]
    if len(parked) < 2:
        return frozenset()
    returning = {key_of(placement) for placement in parked if not _was_parked_earlier(placement, history)}
    if not returning:
        return frozenset()
    return frozenset(map(key_of, parked)) - returning


def _was_parked_earlier(placement: Placement, history: History) -> bool:
    """Returns whether the last change for the placement was an off for every agent that found it parked."""
    key = key_of(placement)
    for change in reversed(history.standing):
        for decision in change.decisions:
            if decision.key != key or decision.agent != placement.agent:
                continue
            was_off_already = decision.target is Target.OFF and decision.before is Target.OFF
            moved_it = any(is_within(placement.path, move.destination) for move in change.moves)
            return was_off_already and not decision.only_agent and not moved_it
    return False
