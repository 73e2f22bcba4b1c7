"""Gives the names by which pages call agents and skills."""

from skillshelf.analysis.view import View
from skillshelf.model.inventory import Skill


def agent_title(view: View, agent_id: str) -> str:
    """Returns an agent's title. A stored record can name an agent that is not known, which keeps its id."""
    agent = view.inventory.agents.get(agent_id)
    return agent.title if agent else agent_id


def name_in_agent(view: View, skill: Skill) -> str:
    """Returns the skill's name in the chosen agent, or in another if this one does not find it."""
    placement = skill.placement(view.agent.id)
    return placement.name if placement else skill.name
