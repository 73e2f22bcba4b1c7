"""Holds one package for each agent. A package that defines `AGENT` is found here, so adding one edits no other."""

import importlib
import pkgutil
from collections.abc import Mapping
from functools import cache

from skillshelf.model.agent import Agent

SHARED_FOLDER = ".agents"  # in a home or a project; several agents read it, and none owns it


@cache
def known_agents() -> Mapping[str, Agent]:
    """Returns every agent by its id, in the order of their packages' names."""
    agents = {}
    for found in pkgutil.iter_modules(__path__):
        package = importlib.import_module(f"{__name__}.{found.name}")
        agents[package.AGENT.id] = package.AGENT
    return agents
