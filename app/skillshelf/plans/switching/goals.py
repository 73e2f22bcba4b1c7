"""Tells whether a request has come true in a simulation."""

from collections.abc import Collection, Mapping, Sequence

from skillshelf.model.inventory import Skill
from skillshelf.model.placement import Placement, State
from skillshelf.model.plan import Target
from skillshelf.model.switches import Plugin
from skillshelf.plans.switching.request_steps import RequestSteps
from skillshelf.plans.switching.requests import TURNS_ON, SwitchRequest, concerned
from skillshelf.plans.switching.simulation import Simulation

_NEVER_LOADS = (State.REJECTED, State.NOT_LOADED)


def why_unmet(simulation: Simulation, request: SwitchRequest, steps: RequestSteps) -> str:
    """Returns why the request has not come true; empty if it has."""
    if isinstance(request.subject, Plugin):
        return _why_plugin_unmet(simulation, request.subject, on=request.target in TURNS_ON)

    skill = request.subject
    after = simulation.skill(skill.file)
    failing = _failing_agents(simulation, request, skill, after, has_moved=bool(steps.moves))
    if not failing:
        return ""
    agent = failing[0]
    placement = after.placement(agent) if after else None
    reason = placement.reason if placement else ""
    title = simulation.before.agents[agent].title
    return f"It would stay {simulation.level(skill.file, agent)} in {title}. {reason}".strip()


def _why_plugin_unmet(simulation: Simulation, subject: Plugin, on: bool) -> str:
    plugin = simulation.after.plugins.get(subject.key, subject._replace(on=False))
    if plugin.on == on:
        return ""
    state = "on" if plugin.on else "off"
    return f"It would stay {state}, for a cause that your own settings cannot outvote. {plugin.reason}".strip()


def _failing_agents(
    simulation: Simulation, request: SwitchRequest, skill: Skill, after: Skill | None, has_moved: bool
) -> list[str]:
    """Returns the agents in which the skill does not stand as asked. `after` is the skill as the plan leaves it."""
    placements = concerned(simulation.before, request, skill)
    levels = {placement.agent: simulation.level(skill.file, placement.agent) for placement in placements}
    able_to_load = _agents_able_to_load(after)

    if request.target is Target.OFF:
        if not request.agent:  # it includes an agent that finds the skill only in its new place
            levels |= {agent: simulation.level(skill.file, agent) for agent in able_to_load}
        return [agent for agent, level in levels.items() if level is not Target.OFF]

    is_broken = not any(agent in able_to_load for agent in levels)
    if is_broken:
        # No switch makes an agent load it, but it may still return to its place, where it can be mended.
        return [] if has_moved and after else list(levels)

    if request.target is Target.BACK_ON:
        return _not_back_on(placements, levels, able_to_load)
    return [agent for agent, level in levels.items() if level is not request.target and agent in able_to_load]


def _agents_able_to_load(skill: Skill | None) -> list[str]:
    if skill is None:
        return []
    return [placement.agent for placement in skill.placements if placement.state not in _NEVER_LOADS]


def _not_back_on(
    placements: Sequence[Placement], levels: Mapping[str, Target], able_to_load: Collection[str]
) -> list[str]:
    """Returns the agents that could load the skill and leave it off.

    If it comes on anywhere, an agent that had it off even before it was parked may keep it so.
    """
    still_off = [agent for agent, level in levels.items() if level is Target.OFF and agent in able_to_load]
    if all(level is Target.OFF for level in levels.values()):
        return still_off
    had_it_parked = {placement.agent for placement in placements if placement.parked}
    return [agent for agent in still_off if agent not in had_it_parked]
