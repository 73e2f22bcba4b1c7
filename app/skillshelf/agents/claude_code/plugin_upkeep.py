"""Finds the plugins that need installing: those that are missing, and those that no update brings up to date."""

import os
import shlex

from skillshelf.agents.claude_code.json_files import read_object
from skillshelf.agents.claude_code.loading import ClaudeSetup
from skillshelf.agents.claude_code.plugins.installed import Plugin, manifest_path, paths_inside
from skillshelf.agents.claude_code.policy import BY_POLICY
from skillshelf.model.agent_setup import Problem
from skillshelf.model.checks import Obstacle
from skillshelf.model.disk import Kind
from skillshelf.model.errors import UnreadableError
from skillshelf.model.placement import ENABLED, Placement, SourceKind

# These stand where a marketplace's name would, for plugins that are not installed from one.
_NO_MARKETPLACES = ("builtin", "inline", "skills-dir", "synced")


def missing_plugins(setup: ClaudeSetup) -> dict[str, Problem]:
    """Returns, by key, each plugin that a settings file switches on, and that has no copy for this project."""
    known = {plugin.key: plugin for plugin in setup.plugins}
    missing = {}
    for key, value in setup.settings.plugins.items():
        _, at_sign, market = key.rpartition("@")
        if value is not True or not at_sign or market in _NO_MARKETPLACES:
            continue
        file = setup.settings.origins.get(("enabledPlugins", key))
        if file and _is_missing(setup, known.get(key)):
            missing[key] = Problem(file, f"The plugin {key} is on, but not installed. {_how_to_install(key)}")
    return missing


def _is_missing(setup: ClaudeSetup, plugin: Plugin | None) -> bool:
    if plugin is None:
        return True
    if plugin.inactive.startswith(BY_POLICY):
        return False
    if setup.disk.kind(plugin.folder) is Kind.MISSING:
        return True
    return bool(plugin.listing) and not plugin.present


def _how_to_install(key: str) -> str:
    return f"Run `claude plugin install {shlex.quote(key)}`."


def install_fix(setup: ClaudeSetup, placement: Placement) -> str:
    """Returns the command that installs the placement's plugin, if that is on and missing."""
    for plugin in setup.plugins:
        is_on = setup.settings.plugins.get(plugin.key) is True
        if plugin.key == placement.source.plugin and is_on and _is_missing(setup, plugin):
            return _how_to_install(plugin.key)
    return ""


def outdated_copy(setup: ClaudeSetup, placement: Placement) -> Obstacle | None:
    """Returns how the installed copy lags behind the marketplace's in this skill, and what brings it up to date."""
    for plugin in setup.plugins:
        is_installed_copy = plugin.kind is SourceKind.PLUGIN and plugin.original and not plugin.inactive
        if not is_installed_copy or not placement.path:
            continue
        if lag := _lag(setup, plugin, placement):
            return _way_to_catch_up(setup, plugin, lag)
    return None


def _lag(setup: ClaudeSetup, plugin: Plugin, placement: Placement) -> str:
    """Returns a sentence if the marketplace's copy of this file is new or different, and else an empty text."""
    disk = setup.disk
    if placement.state in ENABLED and placement.source.plugin == plugin.key:
        original = plugin.original + placement.path.removeprefix(plugin.folder)
        try:
            differs = disk.content(original) != disk.content(placement.path)
        except UnreadableError:
            return ""
        return f"The marketplace has another text of it than the installed copy of {plugin.key}." if differs else ""

    if placement.source.kind is SourceKind.LEFTOVER and _would_load(plugin, placement.path):
        installed = plugin.folder + placement.path.removeprefix(plugin.original)
        is_parked = any(other.parked and other.name == f"{plugin.name}:{placement.name}" for other in setup.placements)
        if disk.kind(installed) is Kind.MISSING and not is_parked:
            return f"The marketplace has it, but the installed copy of {plugin.key} does not."
    return ""


def _would_load(plugin: Plugin, path: str) -> bool:
    """Returns whether a fresh copy of the plugin would load this skill file of the marketplace's."""
    folder = os.path.dirname(path)
    picked = paths_inside(plugin.original, plugin.listing.get("skills"))
    is_whole_repository = plugin.listing.get("source") in ("./", ".")
    roots = picked
    if not picked or not is_whole_repository:
        declared = paths_inside(plugin.original, plugin.manifest.get("skills"))
        roots = [os.path.join(plugin.original, "skills"), *declared, *picked]
    return folder in roots or os.path.dirname(folder) in roots


def _way_to_catch_up(setup: ClaudeSetup, plugin: Plugin, lag: str) -> Obstacle:
    key = shlex.quote(plugin.key)
    manifest = read_object(setup.disk, manifest_path(plugin.original), problems=[]) or {}
    offered = manifest.get("version") or plugin.listing.get("version")
    if not offered or offered != plugin.version:  # with no version, the client goes by the commit
        return Obstacle(lag, f"Update the plugin: `claude plugin update {key}`.")
    return Obstacle(
        f"{lag} Both have version {offered}, so an update does nothing.",
        f"Reinstall the plugin: `claude plugin uninstall --keep-data {key}`, then `claude plugin install {key}`. "
        "That replaces any edit of the installed copy.",
    )
