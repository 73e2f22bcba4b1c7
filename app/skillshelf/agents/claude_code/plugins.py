"""Which plugins are installed, which of them load, and from where."""

import os
from collections.abc import Iterator
from typing import Any, NamedTuple

from skillshelf.agents.claude_code.folders import Folders
from skillshelf.agents.claude_code.json_files import read_object, sequence
from skillshelf.agents.claude_code.places import Places
from skillshelf.agents.claude_code.plugin_records import META_FOLDER, NO_MARKETPLACE, PluginRecords
from skillshelf.agents.claude_code.plugin_validity import listing_fault, manifest_fault
from skillshelf.agents.claude_code.settings import Settings
from skillshelf.disk.git import main_checkout, repository_of
from skillshelf.model.disk import Disk, Kind, join
from skillshelf.model.errors import UnreadableError
from skillshelf.model.placement import SourceKind


class Plugin(NamedTuple):
    key: str  # name@marketplace
    name: str  # the prefix of its skills
    folder: str
    kind: SourceKind
    manifest: dict[str, Any]
    listing: dict[str, Any]  # its entry in the marketplace, if that is valid
    inactive: str  # why it does not load; empty if it does

    @property
    def dependencies(self) -> list[str]:
        """Their keys. One with no marketplace is from this plugin's own."""
        keys = []
        for item in self.manifest.get("dependencies", ()):
            name, market, *_ = (
                (item["name"], item.get("marketplace")) if isinstance(item, dict) else f"{item}@".split("@")
            )
            keys.append(f"{name}@{market or self.key.rpartition('@')[2]}")
        return keys


class Plugins:
    def __init__(self, folders: Folders, places: Places, settings: Settings) -> None:
        self._folders = folders
        self._disk = folders.disk
        self._places = places
        self._switches = settings.plugins
        self._records = PluginRecords(self._disk, places.config, folders.problems)

    def all(self) -> list[Plugin]:
        """In catalog order, loaded or not."""
        installed = (self._installed(key) for key in dict.fromkeys([*self._switches, *self._records.installed]))
        return _with_dependencies([*filter(None, installed), *self._among_skills()])

    def _read(self, path: str) -> dict[str, Any]:
        return read_object(self._disk, path, self._folders.problems) or {}

    def _installed(self, key: str) -> Plugin | None:
        name, _, market_name = key.rpartition("@")
        market = self._records.marketplaces.get(market_name, NO_MARKETPLACE)
        listing = market.listings.get(name, {})
        source, fault = listing.get("source"), listing_fault(listing)
        original = os.path.join(market.folder, source) if isinstance(source, str) else ""
        in_place = bool(market.in_place and original and not fault)
        records = self._records.installed.get(key, [])
        if original and not (records or in_place or fault):
            records = self._unrecorded(key, original, listing)
        record = next(filter(self._applies_here, records), None)
        if records and not in_place:
            folder, kind = os.path.join(self._places.project, (record or records[0])["installPath"]), SourceKind.PLUGIN
        elif original:
            folder, kind = original, SourceKind.PLUGIN_IN_PLACE
        else:
            return None
        inactive = ""
        if self._switches.get(key) is not True:
            inactive = f"The plugin {key} is switched off."
        elif not listing:
            inactive = f"The marketplace {market_name} does not list the plugin {name}."
        elif market.fault:
            inactive = market.fault
        elif records and not record:
            inactive = f"The plugin {key} is installed for another project."
        elif not records and fault:
            inactive = f"The plugin's entry in marketplace.json {fault}."
        elif not in_place:
            inactive = self._records.fault or ("" if records else f"The plugin {key} is on, but not installed.")
        return self._plugin(key, name, os.path.normpath(folder), kind, {} if fault else listing, inactive)

    def _unrecorded(self, key: str, original: str, listing: dict[str, Any]) -> list[dict[str, Any]]:
        """With no record, the client still finds a cached copy of the version that the marketplace has."""
        version = self._read(manifest_path(original)).get("version") or listing.get("version")
        folder = self._records.cached(key, version)
        return [{"installPath": folder}] if version and self._disk.kind(folder) is Kind.FOLDER else []

    def _applies_here(self, record: dict[str, Any]) -> bool:
        """A project's record holds for its whole repository, worktrees included."""
        project = record.get("projectPath")
        if record.get("scope") not in ("project", "local") or project == self._places.project:
            return True
        root = isinstance(project, str) and os.path.isabs(project) and repository_of(self._disk, join(project, ""))
        return bool(root and main_checkout(self._disk, root) == self._places.repository)

    def _among_skills(self) -> Iterator[Plugin]:
        """A personal skill folder with a manifest is a plugin too, and is on unless switched off."""
        root = join(self._places.config, "skills")
        real_root, ask = join(self._disk.resolve(root), ""), self._disk.remembered
        having = (
            name
            for name, kind in self._folders.children(root).items()
            if ask(real_root + name if kind is Kind.FOLDER else self._disk.resolve(real_root + name), _has_manifest)
        )
        for name in sorted(having):
            plugin = self._plugin("", name, join(root, name), SourceKind.PLUGIN_IN_PLACE, {}, "")
            key = f"{plugin.name}@skills-dir"
            if plugin.manifest:
                off = f"The plugin {key} is switched off." if self._switches.get(key) is False else ""
                yield plugin._replace(key=key, inactive=plugin.inactive or off)

    def _plugin(
        self, key: str, name: str, folder: str, kind: SourceKind, listing: dict[str, Any], inactive: str
    ) -> Plugin:
        path = manifest_path(folder)
        manifest = self._read(path)
        if self._disk.kind(path) is not Kind.MISSING and (fault := manifest_fault(manifest)):
            return Plugin(key, name, folder, kind, {}, listing, inactive or f"The plugin's plugin.json {fault}.")
        return Plugin(key, manifest.get("name", name), folder, kind, manifest, listing, inactive)


def _with_dependencies(plugins: list[Plugin]) -> list[Plugin]:
    """A plugin loads only while all that it depends on do, which can stop others in turn."""
    while True:
        loading = {plugin.key for plugin in plugins if not plugin.inactive}
        unmet = {
            plugin.key: f"The plugin {plugin.key} depends on {key}, which is missing or off."
            for plugin in plugins
            for key in plugin.dependencies
            if not plugin.inactive and key not in loading
        }
        if not unmet:
            return plugins
        plugins = [plugin._replace(inactive=unmet.get(plugin.key, plugin.inactive)) for plugin in plugins]


def listed_paths(value: Any) -> list[str]:
    return [value] if isinstance(value, str) else [path for path in sequence(value) if isinstance(path, str)]


def manifest_path(folder: str) -> str:
    return os.path.join(folder, META_FOLDER, "plugin.json")


def _has_manifest(disk: Disk, folder: str) -> bool:
    try:
        return META_FOLDER in disk.children(folder)
    except UnreadableError:
        return False  # reported with the skills
