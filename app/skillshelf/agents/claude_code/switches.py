"""Reads and plans edits of Claude Code's own switches: skillOverrides, enabledPlugins and the budget."""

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
_TARGETS = {value: target for target, value in _VALUES.items()}
_LIMITING_VALUES = ("name-only", "user-invocable-only", "off")
_FRACTION_STEPS = 10_000  # a budget is written with four decimal places
_IN_CONFIG = ("settings.json", "CLAUDE.md", "agents", "hooks")
# Each has the manifest's key, the file that counts without being named, and the words for one part.
_NAMED_PARTS = (
    ("hooks", os.path.join("hooks", "hooks.json"), "the {} hook"),
    ("mcpServers", ".mcp.json", "the MCP server {}"),
    ("lspServers", ".lsp.json", "the language server {}"),
)
_OTHER_PARTS = ("bin", "monitors", "output-styles")


class ClaudeSwitches(Switches[ClaudeSetup]):
    """Switches skills and plugins through the settings files."""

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
        files = [join(places.config, name) for name in _IN_CONFIG]
        if places.managed:
            files += places.managed_settings
            files.append(join(places.managed, "managed-mcp.json"))
        return files

    def mentions(self) -> Sequence[Mention]:
        servers = read_servers(self.disk, self.setup.places.state_file)
        return [Mention(f"the MCP server {name}", text) for name, text in servers]

    def targets(self, placement: Placement, here: bool) -> frozenset[Target]:
        if placement.source.plugin or placement.source == UNEXPLAINED:
            return frozenset()
        return frozenset(_VALUES)

    def setting(self, placement: Placement) -> Target:
        if placement.source.plugin:  # overrides do not reach a plugin's skills
            return Target.ON
        return _TARGETS[self.setup.settings.overrides.get(placement.name, "on")]

    def edits(self, placement: Placement, target: Target, here: bool) -> Sequence[Edit]:
        keys = ("skillOverrides", placement.name)
        if target is Target.BACK_ON:
            edits = _clear(self.setup, keys, unwanted=("off",), wanted="on", here=here)
        elif target is Target.ON:
            edits = _clear(self.setup, keys, unwanted=_LIMITING_VALUES, wanted="on", here=here)
        else:
            return _set(self.setup, keys, _VALUES[target], here)
        if self._is_bundled(placement):
            edits += _clear(self.setup, ("disableBundledSkills",), unwanted=(True,), wanted=False, here=here)
        return edits

    def _is_bundled(self, placement: Placement) -> bool:
        if placement.source.kind is not SourceKind.BUILT_IN:
            return False
        return any(built_in.bundled and built_in.name == placement.name for built_in in self.setup.built_ins)

    def moves_in_plugin(self, placement: Placement) -> bool:
        """Returns False for a skill that is the plugin's whole folder."""
        return is_within(placement.source.root, self.plugins[placement.source.plugin].folder)

    @cached_property
    def plugins(self) -> Mapping[str, Plugin]:
        """Returns the plugins by key, but for those from the account, for which no switch is known to work."""
        needs = []
        for plugin in self.setup.plugins:
            needs += [(plugin.key, dependency) for dependency in plugin.dependencies]
        switchable = {}
        for plugin in self.setup.plugins:
            if plugin.kind is SourceKind.SYNCED:
                continue
            switchable[plugin.key] = Plugin(
                agent=AGENT_ID,
                name=plugin.key,
                folder=plugin.folder,
                on=not plugin.inactive,
                reason=plugin.inactive,
                needed_by=tuple(key for key, dependency in needs if dependency.is_plugin(plugin.key)),
            )
        return switchable

    def plugin_differs_elsewhere(self, plugin: Plugin) -> bool:
        settings = self.setup.settings
        user_values = settings.layers.get(self.setup.places.user_settings)
        elsewhere = value_at(user_values, "enabledPlugins", plugin.name)
        return elsewhere is not None and elsewhere != settings.plugins.get(plugin.name)

    def plugin_edits(self, plugin: Plugin, on: bool, here: bool) -> Sequence[Edit]:
        keys = ("enabledPlugins", plugin.name)
        switches = _values_by_file(self.setup, keys)
        user_file = self.setup.places.user_settings
        if switches and user_file not in switches:
            here = True  # a plugin that only this project switches is switched for this project
        if on and not here and switches.get(user_file) is True:
            return _clear(self.setup, keys, unwanted=(False,), wanted=True, here=here)
        return _set(self.setup, keys, on, here)

    def plugin_extras(self, plugin: Plugin) -> Sequence[str]:
        installed = next(other for other in self.setup.plugins if other.key == plugin.name)
        declared = installed.listing | installed.manifest
        extras = []
        for key, usual_file, wording in _NAMED_PARTS:
            names = self._part_names(plugin.folder, declared.get(key), key, usual_file)
            extras += [wording.format(name) for name in names]
        for path in self._agent_files(plugin.folder, declared.get("agents")):
            extras.append(f"the agent {os.path.basename(path).removesuffix('.md')}")
        children = self.disk.children(plugin.folder)
        extras += [f"its {name}" for name in (*_OTHER_PARTS, "settings.json") if name in children]
        return extras

    def _part_names(self, folder: str, declared: Any, key: str, usual_file: str) -> list[str]:
        """Returns the names of a plugin's servers or hook events. `declared` is the manifest's value for the key."""
        tables = []
        for name in (usual_file, *listed_paths(declared)):
            tables.append(read_object(self.disk, os.path.join(folder, name), problems=[]) or {})
        tables.append(mapping(declared))
        tables += map(mapping, sequence(declared))
        names: list[str] = []
        for table in tables:
            names += mapping(table.get(key, table))  # a file may wrap them in the key
        return list(dict.fromkeys(names))

    def _agent_files(self, folder: str, declared: Any) -> list[str]:
        """Returns the files that the manifest names, or else those in the usual folder."""
        if paths := listed_paths(declared):
            return paths
        usual = join(folder, "agents")
        if self.disk.kind(usual) is not Kind.FOLDER:
            return []
        return sorted(self.disk.children(usual))

    def budget_edits(self, window: Window, budget: int, here: bool = False, fixed: bool = False) -> Sequence[Edit]:
        is_fixed_already = FIXED_BUDGET in window.basis  # it beats any share
        whole = (window.tokens or 0) * window.units_per_token
        if not is_fixed_already and not 0 < budget <= whole:
            raise RefusalError(f"The budget must be between 1 and {whole:,.0f} characters, which is the whole window.")
        if fixed or is_fixed_already:
            return _set(self.setup, ("env", FIXED_BUDGET), str(budget), here)
        return _set(self.setup, ("skillListingBudgetFraction",), _least_fraction(budget, whole), here)


def _least_fraction(budget: int, whole: float) -> float:
    """Returns the smallest share of the whole window that gives at least the budget."""
    steps = math.ceil(budget / whole * _FRACTION_STEPS)
    if math.floor(whole * (steps / _FRACTION_STEPS)) < budget:  # the client rounds down
        steps += 1
    return steps / _FRACTION_STEPS


def _values_by_file(setup: ClaudeSetup, keys: tuple[str, ...]) -> dict[str, Any]:
    """Returns the value at the keys in each file that has one. The last file decides."""
    found = {}
    for file, values in setup.settings.layers.items():
        value = value_at(values, *keys)
        if value is not None:
            found[file] = value
    return found


def _set(setup: ClaudeSetup, keys: tuple[str, ...], value: Any, here: bool) -> list[Edit]:
    """Writes the value to the user's file, or `here` to the local one, and overrules a file that would beat it."""
    places = setup.places
    files = [places.local_settings if here else places.user_settings]
    present = _values_by_file(setup, keys)
    deciding = next(reversed(present), None)
    if deciding and deciding != places.user_settings and present[deciding] != value:
        # A file of the team's or the organisation's is never edited.
        files.append(deciding if deciding in places.personal_settings else places.local_settings)
    return [_edit(setup, file, keys, value) for file in dict.fromkeys(files)]


def _clear(setup: ClaudeSetup, keys: tuple[str, ...], unwanted: tuple[Any, ...], wanted: Any, here: bool) -> list[Edit]:
    """Removes unwanted values from the user's own files. If one still decides, the local file gets `wanted`."""
    places = setup.places
    edits = []
    deciding_value = None
    for file, value in _values_by_file(setup, keys).items():
        reaches_too_far = here and file == places.user_settings
        may_edit = file in places.personal_settings and not reaches_too_far
        if value in unwanted and may_edit:
            edits.append(_edit(setup, file, keys, None))
        else:
            deciding_value = value
    if deciding_value in unwanted:
        edits.append(_edit(setup, places.local_settings, keys, wanted))
    return edits


def _edit(setup: ClaudeSetup, file: str, keys: tuple[str, ...], value: Any) -> Edit:
    """Returns the edit, with the scope in which that file holds. A value of None removes the key."""
    in_project = file != setup.places.user_settings
    if in_project:
        project = os.path.dirname(os.path.dirname(file))
        scope = scope_of(setup.disk, project)
    else:
        scope = EVERYWHERE
    return Edit(setup.disk.resolve(file), "json", keys, value, in_project=in_project, scope=scope)
