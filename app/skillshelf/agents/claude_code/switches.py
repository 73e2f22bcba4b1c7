"""Claude Code's own switches: skillOverrides, enabledPlugins and the budget."""

import math
import os
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

from skillshelf.agents.claude_code.json_files import mapping, read_object, sequence
from skillshelf.agents.claude_code.loading import ClaudeSetup
from skillshelf.agents.claude_code.places import AGENT_ID
from skillshelf.agents.claude_code.plugins.installed import listed_paths
from skillshelf.agents.claude_code.state_file import read_servers
from skillshelf.agents.claude_code.windows import FIXED_BUDGET
from skillshelf.disk.git import scope_of
from skillshelf.formats.jsonc import value_at
from skillshelf.model.catalog import Window
from skillshelf.model.disk import Kind, is_within, join
from skillshelf.model.errors import RefusalError
from skillshelf.model.keys import EVERYWHERE
from skillshelf.model.logs import UNEXPLAINED
from skillshelf.model.placement import Placement, SourceKind
from skillshelf.model.plan import Edit, Target
from skillshelf.model.switches import Mention, Plugin, Switches

_VALUES = {
    Target.ON: "on",
    Target.NAME_ONLY: "name-only",
    Target.MANUAL_ONLY: "user-invocable-only",
    Target.OFF: "off",
}
_IN_CONFIG = ("settings.json", "CLAUDE.md", "agents", "hooks")
_OTHER_PARTS = ("bin", "monitors", "output-styles")
_TARGETS = {value: target for target, value in _VALUES.items()}


class ClaudeSwitches(Switches[ClaudeSetup]):
    softer = (Target.NAME_ONLY, Target.MANUAL_ONLY)
    project_files = (*(f".claude/{name}" for name in (*_IN_CONFIG, "settings.local.json")), ".mcp.json", "CLAUDE.md")
    plugin_files = (
        ".claude-plugin/plugin.json",
        "hooks",
        ".mcp.json",
        ".lsp.json",
        "settings.json",
        "agents",
        "workflows",
        *_OTHER_PARTS,
    )
    inert_keys = frozenset({"permissions", "sandbox", "skills", "commands", "description"})
    project_roots = (".claude/skills", ".claude/commands", ".claude/workflows")

    def user_files(self) -> Sequence[str]:
        places = self.setup.places
        managed = [*places.managed_settings, join(places.managed, "managed-mcp.json")] if places.managed else []
        return [*(join(places.config, name) for name in _IN_CONFIG), *managed]

    def mentions(self) -> Sequence[Mention]:
        servers = read_servers(self.disk, self.setup.places.state_file)
        return [Mention(f"the MCP server {name}", text) for name, text in servers]

    def targets(self, placement: Placement, here: bool) -> frozenset[Target]:
        return frozenset() if placement.source.plugin or placement.source == UNEXPLAINED else frozenset(_VALUES)

    def setting(self, placement: Placement) -> Target:
        return (
            Target.ON if placement.source.plugin else _TARGETS[self.setup.settings.overrides.get(placement.name, "on")]
        )

    def edits(self, placement: Placement, target: Target, here: bool) -> Sequence[Edit]:
        keys = ("skillOverrides", placement.name)
        if target is Target.BACK_ON:
            edits = _clear(self.setup, keys, ("off",), "on", here)
        elif target is Target.ON:
            edits = _clear(self.setup, keys, tuple(_TARGETS)[1:], "on", here)
        else:
            return _set(self.setup, keys, _VALUES[target], here)
        bundled = any(built_in.bundled and built_in.name == placement.name for built_in in self.setup.built_ins)
        if bundled and placement.source.kind is SourceKind.BUILT_IN:
            edits += _clear(self.setup, ("disableBundledSkills",), (True,), False, here)
        return edits

    def moves_in_plugin(self, placement: Placement) -> bool:
        """Not one that is the plugin's whole folder."""
        return is_within(placement.source.root, self.plugins[placement.source.plugin].folder)

    @cached_property
    def plugins(self) -> Mapping[str, Plugin]:
        """No switch is known to work for one from the account."""
        plugins = self.setup.plugins
        needs = [(plugin.key, dependency) for plugin in plugins for dependency in plugin.dependencies]
        return {
            p.key: Plugin(
                AGENT_ID, p.key, p.folder, not p.inactive, p.inactive,
                tuple(key for key, dependency in needs if dependency.is_plugin(p.key)),
            )
            for p in plugins
            if p.kind is not SourceKind.SYNCED
        }  # fmt: skip

    def plugin_differs_elsewhere(self, plugin: Plugin) -> bool:
        keys, settings = ("enabledPlugins", plugin.name), self.setup.settings
        own = value_at(settings.layers.get(self.setup.places.user_settings), *keys)
        return own is not None and own != settings.plugins.get(plugin.name)

    def plugin_edits(self, plugin: Plugin, on: bool, here: bool) -> Sequence[Edit]:
        keys, places = ("enabledPlugins", plugin.name), self.setup.places
        layers = self.setup.settings.layers
        says = {file: value for file, values in layers.items() if (value := value_at(values, *keys)) is not None}
        # A plugin that only this project switches on is switched for this project.
        here = here or (bool(says) and places.user_settings not in says)
        if on and not here and says.get(places.user_settings) is True:
            return _clear(self.setup, keys, (False,), True, here)
        return _set(self.setup, keys, on, here)

    def plugin_extras(self, plugin: Plugin) -> Sequence[str]:
        found = next(p for p in self.setup.plugins if p.key == plugin.name)
        declared, disk = found.listing | found.manifest, self.disk

        def named(key: str, usual: str) -> list[str]:
            files = (os.path.join(plugin.folder, path) for path in (usual, *listed_paths(declared.get(key))))
            parts = [read_object(disk, file, []) or {} for file in files]
            parts += map(mapping, (declared.get(key), *sequence(declared.get(key))))
            return list(dict.fromkeys(name for part in parts for name in mapping(part.get(key, part))))

        folder = join(plugin.folder, "agents")
        agents = listed_paths(declared.get("agents"))
        agents += sorted(disk.children(folder)) if disk.kind(folder) is Kind.FOLDER and not agents else []
        return [
            *(f"the {event} hook" for event in named("hooks", os.path.join("hooks", "hooks.json"))),
            *(f"the MCP server {name}" for name in named("mcpServers", ".mcp.json")),
            *(f"the language server {name}" for name in named("lspServers", ".lsp.json")),
            *(f"the agent {os.path.basename(name).removesuffix('.md')}" for name in agents),
            *(f"its {name}" for name in (*_OTHER_PARTS, "settings.json") if name in disk.children(plugin.folder)),
        ]

    def budget_edits(self, window: Window, budget: int) -> Sequence[Edit]:
        if FIXED_BUDGET in window.basis:
            return _set(self.setup, ("env", FIXED_BUDGET), str(budget), here=False)
        whole = (window.tokens or 0) * window.units_per_token
        if not 0 < budget <= whole:
            raise RefusalError(f"The budget must be between 1 and {whole:,.0f} characters, which is the whole window.")
        steps = math.ceil(budget / whole * 10_000)
        steps += math.floor(whole * (steps / 10_000)) < budget  # the client rounds down
        return _set(self.setup, ("skillListingBudgetFraction",), steps / 10_000, here=False)


def _set(setup: ClaudeSetup, keys: tuple[str, ...], value: Any, here: bool) -> list[Edit]:
    """Writes the user's file, and the project's local one where a file of the project would win over that."""
    places, layers = setup.places, setup.settings.layers
    files = [places.local_settings if here else places.user_settings]
    deciding = next((file for file in reversed(layers) if value_at(layers[file], *keys) is not None), None)
    if deciding and deciding != places.user_settings and value_at(layers[deciding], *keys) != value:
        files.append(deciding if deciding in places.personal_settings else places.local_settings)
    return [_edit(setup, file, keys, value) for file in dict.fromkeys(files)]


def _clear(setup: ClaudeSetup, keys: tuple[str, ...], unwanted: tuple[Any, ...], wanted: Any, here: bool) -> list[Edit]:
    """Removes unwanted values from the user's own files, and outvotes one that is left in another."""
    places, edits, left = setup.places, [], None
    for file, values in setup.settings.layers.items():
        value = value_at(values, *keys)
        if value in unwanted and file in places.personal_settings and not (here and file == places.user_settings):
            edits.append(_edit(setup, file, keys, None))
        elif value is not None:
            left = value
    return [*edits, _edit(setup, places.local_settings, keys, wanted)] if left in unwanted else edits


def _edit(setup: ClaudeSetup, file: str, keys: tuple[str, ...], value: Any) -> Edit:
    local = file != setup.places.user_settings
    scope = scope_of(setup.disk, os.path.dirname(os.path.dirname(file))) if local else EVERYWHERE
    return Edit(setup.disk.resolve(file), "json", keys, value, in_project=local, scope=scope)
