"""Tells where each plugin came from, by what the client recorded as it installed it."""

import os
from typing import Any

from skillshelf.agents.claude_code.json_files import mapping, read_object
from skillshelf.agents.claude_code.loading import ClaudeSetup
from skillshelf.agents.claude_code.plugins.installed import Plugin
from skillshelf.agents.claude_code.plugins.records import PluginRecords
from skillshelf.model.checks import PluginOrigin


def plugin_origins(setup: ClaudeSetup) -> dict[str, PluginOrigin]:
    """Returns each plugin's origin, by its key."""
    installed = PluginRecords(setup.disk, setup.stores, problems=[]).installed
    markets = read_object(setup.disk, os.path.join(setup.stores.own, "known_marketplaces.json"), problems=[]) or {}
    origins = {}
    for plugin in setup.plugins:
        record = _record_of(plugin, installed.get(plugin.key, []))
        market_name = plugin.key.rpartition("@")[2]
        origins[plugin.key] = PluginOrigin(
            address=_address(plugin, mapping(markets.get(market_name))),
            version=_version(plugin, record),
            installed=str(record.get("installedAt", "")),
            updated=str(record.get("lastUpdated", "")),
        )
    return origins


def _record_of(plugin: Plugin, records: list[dict[str, Any]]) -> dict[str, Any]:
    """Returns the record of the copy that loads, or else the first."""
    for record in records:
        if record.get("installPath") == plugin.folder:
            return record
    return records[0] if records else {}


def _address(plugin: Plugin, market: dict[str, Any]) -> str:
    """Returns the address of the plugin's own source, or else that of its marketplace."""
    source = mapping(plugin.listing.get("source")) or mapping(market.get("source"))
    for key in ("repo", "url", "package", "path"):
        if source.get(key):
            return str(source[key])
    return ""


def _version(plugin: Plugin, record: dict[str, Any]) -> str:
    short_commit = str(record.get("gitCommitSha") or "")[:7]
    for version in (record.get("version"), plugin.manifest.get("version"), short_commit):
        if version and version != "unknown":
            return str(version)
    return ""
