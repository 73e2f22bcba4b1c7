"""One package for each agent. A package that defines `AGENT` is found here, so adding one edits no other."""

import importlib
import pkgutil
from collections.abc import Mapping
from functools import cache

from skillshelf.model.agent import Agent


@cache
def known_agents() -> Mapping[str, Agent]:
    """By id, in the order of their packages' names."""
    packages = (importlib.import_module(f"{__name__}.{found.name}") for found in pkgutil.iter_modules(__path__))
    return {package.AGENT.id: package.AGENT for package in packages}


SHARED_FOLDER = ".agents"  # in a home or a project; several agents read it, and none owns it
