"""Tells why the client rejects or hides a skill, and the setting or field behind each cause."""

import json
import os
from collections.abc import Mapping, Sequence
from typing import Any

from skillshelf.agents.claude_code import consent, obstacles, plugin_upkeep, substitutions
from skillshelf.agents.claude_code.features import Features
from skillshelf.agents.claude_code.fields import FIELDS
from skillshelf.agents.claude_code.fitting import rank
from skillshelf.agents.claude_code.json_files import mapping, read_object, sequence
from skillshelf.agents.claude_code.loading import ClaudeSetup
from skillshelf.agents.claude_code.observations import Observations
from skillshelf.agents.claude_code.passed_over import is_misplaced
from skillshelf.agents.claude_code.places import Places, config_folder
from skillshelf.agents.claude_code.plugins.installed import Plugin, manifest_path
from skillshelf.agents.claude_code.plugins.records import META_FOLDER, marketplace_path
from skillshelf.agents.claude_code.policy import BY_POLICY
from skillshelf.agents.claude_code.settings import read_settings
from skillshelf.agents.claude_code.start_hooks import start_hooks
from skillshelf.disk.walk import SKILL_FILE
from skillshelf.model.agent_setup import Problem, Setup, Workspace
from skillshelf.model.catalog import Catalog, Entry
from skillshelf.model.checks import Checks, Installation, Obstacle
from skillshelf.model.disk import Disk, Kind, is_within, join
from skillshelf.model.placement import Placement, SourceKind, State, is_workflow
from skillshelf.model.switches import Mention
from skillshelf.model.wording import count

_MARKET = "pack"  # the marketplace that a pack under test is installed from
_FOUND_IN_FOLDERS = ("@skills-dir", "@synced")  # how the keys of plugins from no marketplace end


class ClaudeChecks(Checks):
    """Answers the questions of `check` and `why` for Claude Code."""

    home_variable = "CLAUDE_CONFIG_DIR"
    loads_nested = True
    fields = frozenset(
        {
            "allowed-tools",
            "context",
            "disable-model-invocation",
            "hooks",
            "model",
            "paths",
            "user-invocable",
            "when_to_use",
        }
    )

    def personal_folder(self, workspace: Workspace) -> str:
        return join(config_folder(workspace), "skills")

    def is_meant_to_load(self, setup: Setup, placement: Placement) -> bool:
        assert isinstance(setup, ClaudeSetup)
        if placement.reason.startswith(BY_POLICY):
            return False
        plugin = next((plugin for plugin in setup.plugins if is_within(placement.path, plugin.folder)), None)
        if not placement.entry:  # discovery passed over it
            return not plugin and is_misplaced(setup.disk, placement)
        if not plugin or not plugin.inactive:
            return True
        is_switched_on = setup.settings.plugins.get(plugin.key) is True
        return is_switched_on and _is_broken(setup.disk, plugin)

    def install(self, disk: Disk, pack: str, skills: Mapping[str, str], home: str) -> Installation:
        """Installs a pack as a marketplace or a plugin if it is one, and otherwise as skills and commands."""
        problems = _settings_problems(disk, pack)
        if market := read_object(disk, marketplace_path(pack), problems):
            installation = _marketplace(disk, pack, sequence(market.get("plugins")))
        elif disk.kind(manifest_path(pack)) is not Kind.MISSING:
            installation = _plugin(pack, join(home, _MARKET))
        else:
            installation = super().install(disk, pack, skills, home)
            commands = os.path.join(pack, ".claude", "commands")
            if disk.kind(commands) is Kind.FOLDER:
                installation.links[".claude/commands"] = commands
        installation.problems += problems
        return installation

    def served_before(self, catalog: Catalog, entry: Entry, now: float) -> Sequence[Entry]:
        ranked = sorted(catalog.entries, key=lambda other: (not other.protected, -rank(other.placement, now)))
        return ranked[: ranked.index(entry)]

    def has_fixed_place(self, placement: Placement) -> bool:
        plugin = placement.source.plugin
        if not plugin:
            return True
        return not is_workflow(placement.path) and not plugin.endswith(_FOUND_IN_FOLDERS)

    def sharing_rule(self, catalog: Catalog) -> str:
        return "Room goes to built-ins, then to skills by recent use, then in catalog order."

    def is_switched_off(self, setup: Setup, plugin: str) -> bool:
        assert isinstance(setup, ClaudeSetup)
        if any(known.key == plugin and known.inactive.startswith(BY_POLICY) for known in setup.plugins):
            return False  # its switch would change nothing
        # One among the skills is on unless it is switched off, and one from the account has no switch here.
        on_by_default = plugin.endswith(_FOUND_IN_FOLDERS)
        return setup.settings.plugins.get(plugin, on_by_default) is not True

    def denial(self, setup: Setup, placement: Placement) -> Obstacle | None:
        assert isinstance(setup, ClaudeSetup)
        return obstacles.denial(setup, placement)

    def ignored_switch(self, setup: Setup, placement: Placement) -> Obstacle | None:
        assert isinstance(setup, ClaudeSetup)
        return obstacles.ignored_switch(setup, placement)

    def failing_start(self, setup: Setup, placement: Placement, has_failed: bool) -> Obstacle | None:
        assert isinstance(setup, ClaudeSetup)
        return substitutions.failing_start(setup, placement, has_failed)

    def missing_consent(self, setup: Setup, placement: Placement) -> Obstacle | None:
        assert isinstance(setup, ClaudeSetup)
        return consent.missing_consent(setup, placement)

    def outdated_copy(self, setup: Setup, placement: Placement) -> Obstacle | None:
        assert isinstance(setup, ClaudeSetup)
        return plugin_upkeep.outdated_copy(setup, placement)

    def missing_plugins(self, setup: Setup) -> Mapping[str, Problem]:
        assert isinstance(setup, ClaudeSetup)
        return plugin_upkeep.missing_plugins(setup)

    def start_hooks(self, setup: Setup) -> Sequence[tuple[Mention, tuple[str, ...]]]:
        assert isinstance(setup, ClaudeSetup)
        return list(start_hooks(setup))

    def fix(self, setup: Setup, placement: Placement) -> str:
        assert isinstance(setup, ClaudeSetup)
        if placement.reason.startswith(BY_POLICY):
            return "Ask your administrator to allow it."
        if placement.state is State.NOT_LOADED:
            return plugin_upkeep.install_fix(setup, placement)
        if placement.state is State.WAITING:
            return "Work on a file that matches, or remove paths from its frontmatter to have it listed always."
        if placement.state is State.SHADOWED:
            return _fix_for_shadowed(placement)
        if placement.state is State.MANUAL_ONLY:
            return _fix_in_frontmatter(setup, placement) or _fix_in_overrides(setup, placement)
        if placement.state is State.NAME_ONLY:
            return _fix_in_overrides(setup, placement)
        if placement.state is State.OFF and placement.source.kind is SourceKind.BUILT_IN:
            return _fix_for_built_in(setup, placement)
        return ""


def _fix_for_shadowed(placement: Placement) -> str:
    can_be_renamed = placement.path and not placement.source.plugin
    if not can_be_renamed or "has its name" not in placement.reason:
        return ""
    part = "folder" if os.path.basename(placement.path) == SKILL_FILE else "file"
    return f"Rename its {part}, as the name field does not count. Or switch the other one off."


def _fix_in_frontmatter(setup: ClaudeSetup, placement: Placement) -> str:
    """Returns the fix for a manual-only skill whose own file makes it so."""
    if not placement.path:
        return ""
    if setup.disk.read(placement.file, FIELDS).manual_only:
        return f"Type /{placement.name} to run it, or remove disable-model-invocation to let the model choose."
    if placement.source.plugin and not Features(setup.settings, setup.workspace).no_catalog:
        return "Add a description to its frontmatter."
    return ""


def _fix_in_overrides(setup: ClaudeSetup, placement: Placement) -> str:
    file = setup.settings.origins.get(("skillOverrides", placement.name))
    if not file:
        return ""
    return f"Remove “{placement.name}” from skillOverrides in {setup.workspace.shorten(file)}."


def _fix_for_built_in(setup: ClaudeSetup, placement: Placement) -> str:
    has_override = ("skillOverrides", placement.name) in setup.settings.origins
    if has_override or "disableBundledSkills" not in placement.reason:
        return ""
    return "Remove disableBundledSkills from your settings."


def _is_broken(disk: Disk, plugin: Plugin) -> bool:
    """Returns whether the plugin lacks a valid marketplace entry, or has a plugin.json that is not valid."""
    if not plugin.listing:
        return True
    return not plugin.manifest and disk.kind(manifest_path(plugin.folder)) is not Kind.MISSING


def _settings_problems(disk: Disk, pack: str) -> list[Problem]:
    """Returns the faults of the settings files that a pack ships."""
    places = Places(
        config=join(pack, ".claude"),
        state_file="",
        managed=None,
        project=pack,
        git_root=None,
        repository=None,
        project_folders=[],
    )
    problems: list[Problem] = []
    read_settings(disk, places, {}, problems, Observations())
    return problems


def _marketplace(disk: Disk, pack: str, entries: list[Any]) -> Installation:
    """Returns an installation with every plugin on that lies in the pack itself."""
    sources = {str(entry.get("name")): entry.get("source") for entry in map(mapping, entries)}
    local = {name: source for name, source in sources.items() if isinstance(source, str)}
    installation = _enabled(pack, list(local))
    installation.notes.append(f"Claude Code installs it as a marketplace, with {count(len(local), 'plugin')} on.")
    if remote := len(sources) - len(local):
        installation.notes.append(f"Not counted: {count(remote, 'plugin')} from other repositories.")
    for name, source in local.items():
        if disk.kind(os.path.join(pack, source)) is not Kind.FOLDER:
            installation.problems.append(Problem(marketplace_path(pack), f"The plugin {name} is not at {source}."))
    return installation


def _plugin(pack: str, market: str) -> Installation:
    """Returns an installation of one plugin. The client installs only from a marketplace, so it gets its own."""
    name = os.path.basename(pack).replace(" ", "-")
    installation = _enabled(market, [name])
    listing = {"name": _MARKET, "owner": {"name": _MARKET}, "plugins": [{"name": name, "source": f"./{name}"}]}
    installation.files[f"{_MARKET}/{META_FOLDER}/marketplace.json"] = json.dumps(listing).encode()
    installation.links[f"{_MARKET}/{name}"] = pack
    installation.notes.append("Claude Code installs it as a plugin.")
    return installation


def _enabled(market: str, names: list[str]) -> Installation:
    """Returns the files that make the marketplace in a folder known, and switch these plugins of it on."""
    source = {"source": "directory", "path": market}
    known = {_MARKET: {"source": source, "installLocation": market, "lastUpdated": ""}}
    settings = {"enabledPlugins": {f"{name}@{_MARKET}": True for name in names}}
    files = {".claude/plugins/known_marketplaces.json": known, ".claude/settings.json": settings}
    return Installation({path: json.dumps(value).encode() for path, value in files.items()})
