"""Finds the folders in which the client keeps its plugins."""

import os
from typing import NamedTuple

from skillshelf.agents.claude_code.fields import is_true
from skillshelf.agents.claude_code.places import Places
from skillshelf.agents.claude_code.settings import Settings
from skillshelf.formats.jsonc import value_at
from skillshelf.model.agent_setup import Workspace
from skillshelf.model.disk import join

SEED_VARIABLE = "CLAUDE_CODE_PLUGIN_SEED_DIR"


class Stores(NamedTuple):
    """Holds the client's own folder of plugins, and the ready-made ones of the same layout that it only reads."""

    own: str
    seeds: tuple[str, ...]  # an earlier one wins
    waits_for_seeds: bool  # a seed's marketplace counts in the very conversation that first finds it

    @property
    def installed_file(self) -> str:
        return join(self.own, "installed_plugins.json")


def find_stores(workspace: Workspace, places: Places, settings: Settings) -> Stores:
    def variable(name: str) -> str:
        """Returns the value from the environment or the settings. A project's settings cannot move the plugins."""
        for file in reversed((places.user_settings, *places.managed_settings)):
            value = value_at(settings.layers.get(file), "env", name)
            if isinstance(value, str):
                return value
        return workspace.environment.get(name, "")

    own = variable("CLAUDE_CODE_PLUGIN_CACHE_DIR") or join(places.config, "plugins")
    seeds = variable(SEED_VARIABLE).split(os.pathsep)
    return Stores(
        own=workspace.absolute(own),
        seeds=tuple(workspace.absolute(seed) for seed in seeds if seed),
        waits_for_seeds=is_true(settings.environment.get("CLAUDE_CODE_SYNC_PLUGIN_INSTALL")),
    )
