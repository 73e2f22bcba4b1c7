"""The switches on a skill's page: for each agent, for this project, and for its whole plugin."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from skillshelf.analysis.projects import Survey, names_of
from skillshelf.analysis.rows import row_for
from skillshelf.model.agent import Agent
from skillshelf.model.keys import key_of
from skillshelf.model.placement import ENABLED, State
from skillshelf.model.plan import Target
from skillshelf.plans.switching.requests import current_target, level_of, supported_targets
from skillshelf.web.layout import Section
from skillshelf.web.page import Page


class _AgentSwitches(NamedTuple):
    agent: Agent
    now: Target | State  # a state where the agent does not load it, which no switch may be the cause of
    usual: Target | State  # in a project with no settings of its own
    everywhere: Sequence[Target]
    here: Sequence[Target]


def _switches(page: Page) -> Mapping[str, Any]:
    skill, inventory = page.shown_skill, page.view.inventory
    rest = Survey(inventory).everywhere(names_of(inventory, [skill]), in_settings=True)
    agents = [
        _AgentSwitches(
            agent,
            now := current_target(inventory, skill, agent.id) if placement.state in ENABLED else placement.state,
            (rest is not inventory and level_of(rest, agent.id, key_of(placement))) or now,
            supported_targets(inventory, skill, agent.id),
            supported_targets(inventory, skill, agent.id, here=True),
        )
        for agent in inventory.present
        if (placement := skill.placement(agent.id))
    ]
    found = (inventory.switches(p.agent).plugins.get(p.source.plugin) for p in skill.placements)
    plugins = [(p, inventory.switches(p.agent).plugin_extras(p)) for p in dict.fromkeys(filter(None, found))]
    only_here = not skill.enabled and any(switches.usual is Target.ON for switches in agents)
    return {"row": row_for(page.view, skill), "only_here": only_here, "agents": agents, "plugins": plugins}


SECTIONS = [Section("skill", 5, "parts/skill_switches.html", _switches)]
