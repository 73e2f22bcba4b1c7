"""An inventory as one agent, with one model, would show it."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeVar

from skillshelf.analysis.uses import Usage
from skillshelf.model.agent import Agent
from skillshelf.model.agent_setup import Setup
from skillshelf.model.catalog import Catalog, Window
from skillshelf.model.choices import Choice
from skillshelf.model.errors import RefusalError
from skillshelf.model.inventory import Inventory, Skill
from skillshelf.model.logs import UsageHistory
from skillshelf.model.placement import State
from skillshelf.model.plan import Plan

T = TypeVar("T")


@dataclass(frozen=True)
class View:
    inventory: Inventory
    choice: Choice
    history: Callable[[], UsageHistory] = UsageHistory  # called late, as most commands need none

    @cached_property
    def usage(self) -> Usage:
        return Usage(self.inventory, self.history())

    @cached_property
    def agent(self) -> Agent:
        if self.choice.agent is None:
            return self.inventory.present[0]
        if self.choice.agent not in self.inventory.agents:
            raise RefusalError(
                f"“{self.choice.agent}” is not an agent. Choose from {', '.join(self.inventory.agents)}."
            )
        return self.inventory.agents[self.choice.agent]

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
        """The windows side by side, smallest first. `catalog` is one of them."""
        return [self.catalog_at(window) for window in self.setup.compared(self.window)]

    @cached_property
    def other_agents(self) -> Sequence["View"]:
        """Each with its own default model."""
        return [self.for_agent(agent.id) for agent in self.inventory.present if agent is not self.agent]

    def cached(self, key: Hashable, work: Callable[[], T]) -> T:
        """For a result that also depends on the agent, the window and the uses."""
        return self.inventory.cached((key, self.agent.id, self.window), work, self.usage.history)

    def for_agent(self, agent: str) -> "View":
        return self if agent == self.agent.id else replace(self, choice=Choice(agent))

    def catalog_at(self, window: Window) -> Catalog:
        return self.inventory.catalog(self.agent.id, window)

    def after(self, plan: Plan) -> "View":
        return self.on(self.inventory.after(plan))

    def on(self, inventory: Inventory) -> "View":
        """The same agent, model and window, on another inventory."""
        return replace(self, inventory=inventory, choice=self.choice._replace(agent=self.agent.id))

    def state(self, skill: Skill, catalog: Catalog | None = None) -> State:
        if entry := (catalog or self.catalog).by_file.get(skill.file):
            return entry.state
        placement = skill.placement(self.agent.id)
        return placement.state if placement else State.NOT_LOADED
