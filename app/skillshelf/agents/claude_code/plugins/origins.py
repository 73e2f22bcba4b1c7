"""What the client recorded as it installed a plugin."""

from skillshelf.agents.claude_code.json_files import mapping, read_object
from skillshelf.agents.claude_code.loading import ClaudeSetup
from skillshelf.agents.claude_code.plugins.records import PluginRecords
from skillshelf.model.checks import PluginOrigin
from skillshelf.model.disk import join


def plugin_origins(setup: ClaudeSetup) -> dict[str, PluginOrigin]:
    disk, config = setup.disk, setup.places.config
    installed = PluginRecords(disk, config, []).installed
    markets = read_object(disk, join(join(config, "plugins"), "known_marketplaces.json"), []) or {}
    origins = {}
    for plugin in setup.plugins:
        records = installed.get(plugin.key) or [{}]
        record = next((record for record in records if record.get("installPath") == plugin.folder), records[0])
        market = mapping(markets.get(plugin.key.rpartition("@")[2]))
        source = mapping(plugin.listing.get("source")) or mapping(market.get("source"))
        versions = (record.get("version"), plugin.manifest.get("version"), str(record.get("gitCommitSha") or "")[:7])
        origins[plugin.key] = PluginOrigin(
            address=str(source.get("repo") or source.get("url") or source.get("package") or source.get("path") or ""),
            version=next((str(version) for version in versions if version and version != "unknown"), ""),
            installed=str(record.get("installedAt", "")),
            updated=str(record.get("lastUpdated", "")),
        )
    return origins
