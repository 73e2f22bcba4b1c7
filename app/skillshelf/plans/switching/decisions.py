"""Records what a plan's requests mean, so that undo and reapply can restore it after paths have changed."""

from collections.abc import Iterator
from typing import NamedTuple

from skillshelf.model.inventory import Inventory, Skill
from skillshelf.model.keys import EVERYWHERE, Scope, SkillKey, key_of, widest
from skillshelf.model.plan import Decision, Target
from skillshelf.model.switches import Plugin
from skillshelf.plans.switching.request_steps import RequestSteps, StepsByRequest
from skillshelf.plans.switching.requests import SwitchRequest, concerned, level_of, own_level, plain_target


class _Choice(NamedTuple):
    """A `Decision`, before its scope and its earlier level are known."""

    agent: str
    key: SkillKey
    target: Target
    only_agent: bool = False


def decisions_of(inventory: Inventory, everywhere: Inventory, active: StepsByRequest) -> tuple[Decision, ...]:
    """Returns the decisions of the requests that have steps. `everywhere` is a project with no settings of its own."""
    decisions = []
    for request, steps in active.items():
        for choice in _choices(inventory, request, steps):
            scope = _scope(steps, choice.agent)
            before = None
            if scope == EVERYWHERE:  # this project's own exception is not what the change replaces
                before = level_of(everywhere, choice.agent, choice.key, own_level)
            if before is None:
                before = level_of(inventory, choice.agent, choice.key, own_level)
            decision = Decision(
                agent=choice.agent,
                key=choice.key,
                scope=scope,
                target=choice.target,
                before=before or choice.target,
                only_agent=choice.only_agent,
            )
            decisions.append(decision)
    return tuple(dict.fromkeys(decisions))


def _choices(inventory: Inventory, request: SwitchRequest, steps: RequestSteps) -> Iterator[_Choice]:
    if isinstance(request.subject, Plugin):
        return _choices_for_plugin(inventory, request.subject, plain_target(request.target))
    return _choices_for_skill(inventory, request, request.subject, steps)


def _choices_for_plugin(inventory: Inventory, plugin: Plugin, target: Target) -> Iterator[_Choice]:
    """Yields the plugin's own and, if it comes on, one for each skill that comes on with it."""
    yield _Choice(plugin.agent, plugin.key, target)
    if target is not Target.ON:
        return
    for placement in inventory.setup(plugin.agent).placements:
        if placement.source.plugin == plugin.name and own_level(inventory, placement) is Target.ON:
            yield _Choice(plugin.agent, key_of(placement), Target.ON)


def _choices_for_skill(
    inventory: Inventory, request: SwitchRequest, skill: Skill, steps: RequestSteps
) -> Iterator[_Choice]:
    """Yields one for each way to the skill, for a plugin that comes on for it, and for each skill that is held back."""
    target = plain_target(request.target)
    for placement in concerned(inventory, request, skill):
        yield _Choice(placement.agent, key_of(placement), target, only_agent=bool(request.agent))
    if target is not Target.OFF:
        for plugin in steps.plugins:
            yield _Choice(plugin.agent, plugin.key, Target.ON)
    for held in steps.held:
        yield _Choice(held.placement.agent, key_of(held.placement), held.target, only_agent=True)


def _scope(steps: RequestSteps, agent: str) -> Scope:
    """Returns where the steps hold for the agent. One with no step of its own follows the others' steps."""
    own = [reach.scope for reach in steps.reach if reach.agent == agent]
    return widest(own or [reach.scope for reach in steps.reach])
