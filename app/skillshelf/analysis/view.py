"""Shows an inventory as one agent, with one model, would see it."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeVar

from skillshelf.analysis.pins import pinned_skills, project_scope
from skillshelf.analysis.uses import Usage
from skillshelf.model.agent import Agent
from skillshelf.model.agent_setup import Setup
from skillshelf.model.catalog import Catalog, Window
from skillshelf.model.choices import Choice, Pin
from skillshelf.model.errors import RefusalError
from skillshelf.model.inventory import Inventory, Skill
from skillshelf.model.keys import EVERYWHERE
from skillshelf.model.logs import UsageHistory
from skillshelf.model.placement import State
from skillshelf.model.plan import Plan

T = TypeVar("T")


@dataclass(frozen=True)
class View:
    """Holds an inventory and the user's choice of agent, model and window. The rest is worked out on demand."""

    inventory: Inventory
    choice: Choice
    history: Callable[[], UsageHistory] = UsageHistory  # called late, as most commands need none
    pins: Callable[[], Sequence[Pin]] = tuple  # those of every project; called late too

    @cached_property
    def usage(self) -> Usage:
        return Usage(self.inventory, self.history())

    @cached_property
    def pinned_skills(self) -> Sequence[Skill]:
        """Returns the skills that are pinned in this project, whatever their state, in the order of their pins."""
        found = pinned_skills(self.inventory, self._pins_here)
        return tuple(dict.fromkeys(found.values()))

    @cached_property
    def _pins_here(self) -> Sequence[Pin]:
        pins = self.pins()
        if not pins:
            return []
        scopes = (EVERYWHERE, project_scope(self.inventory))
        return [pin for pin in pins if pin.scope in scopes]

    @cached_property
    def agent(self) -> Agent:
        """Returns the chosen agent, or the first one on this machine if none was chosen."""
        chosen = self.choice.agent
        if chosen is None:
            return self.inventory.present[0]
        if chosen not in self.inventory.agents:
            known = ", ".join(self.inventory.agents)
            raise RefusalError(f"“{chosen}” is not an agent. Choose from {known}.")
        return self.inventory.agents[chosen]

    @property
    def setup(self) -> Setup:
        return self.inventory.setup(self.agent.id)

    @cached_property
    def window(self) -> Window:
        return self.setup.window(self.choice.model, self.choice.tokens)

    @cached_property
    def catalog(self) -> Catalog:
        return self.catalog_at(self.window)

    @cached_property
    def catalogs(self) -> Sequence[Catalog]:
        """Returns the catalogs to show side by side, the smallest window first. `catalog` is one of them."""
        return [self.catalog_at(window) for window in self.setup.compared(self.window)]

    @cached_property
    def other_agents(self) -> Sequence["View"]:
        """Returns a view for each other agent on this machine, with that agent's default model."""
        return [self.for_agent(agent.id) for agent in self.inventory.present if agent is not self.agent]

    def cached(self, key: Hashable, work: Callable[[], T]) -> T:
        """Returns the result of `work`, and keeps it for this agent and window until the uses or the pins change."""
        full_key = (key, self.agent.id, self.window)
        return self.inventory.cached(full_key, work, basis=(self.usage.history, self._pins_here))

    def for_agent(self, agent: str) -> "View":
        """Returns this view if it is that agent's, and else one with the agent's default model."""
        if agent == self.agent.id:
            return self
        return replace(self, choice=Choice(agent))

    def catalog_at(self, window: Window) -> Catalog:
        return self.inventory.catalog(self.agent.id, window)

    def after(self, plan: Plan) -> "View":
        """Returns the view as the plan would leave it. Nothing is written."""
        return self.on(self.inventory.after(plan))

    def on(self, inventory: Inventory) -> "View":
        """Returns a view of another inventory, with the same agent, model and window."""
        choice = self.choice._replace(agent=self.agent.id)
        return replace(self, inventory=inventory, choice=choice)

    def state(self, skill: Skill, catalog: Catalog | None = None) -> State:
        """Returns the skill's state in this agent once the budget applies, by default in the view's own catalog."""
        if catalog is None:
            catalog = self.catalog
        if entry := catalog.by_file.get(skill.file):
            return entry.state
        if placement := skill.placement(self.agent.id):
            return placement.state
        return State.NOT_LOADED
