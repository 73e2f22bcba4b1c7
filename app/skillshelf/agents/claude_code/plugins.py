"""Which plugins are installed, which of them load, and from where."""

import os
from collections.abc import Iterator
from typing import Any, NamedTuple

from skillshelf.agents.claude_code.folders import Folders
from skillshelf.agents.claude_code.json_files import mapping, read_object, sequence
from skillshelf.agents.claude_code.places import Places
from skillshelf.agents.claude_code.settings import Settings
from skillshelf.skills.disk import Kind, join
from skillshelf.skills.errors import UnreadableError
from skillshelf.skills.placement import Scope

META_FOLDER = ".claude-plugin"


class Plugin(NamedTuple):
    key: str  # name@marketplace
    name: str  # the prefix of its skills
    folder: str
    scope: Scope
    manifest: dict[str, Any]
    listing: dict[str, Any]  # its entry in the marketplace
    inactive: str  # why it does not load; empty if it does


class _Marketplace(NamedTuple):
    folder: str
    in_place: bool
    listings: dict[str, dict[str, Any]]


class Plugins:
    def __init__(self, folders: Folders, places: Places, settings: Settings) -> None:
        self._folders = folders
        self._disk = folders.disk
        self._places = places
        self._switches = settings.plugins
        base = join(places.config, "plugins")
        self._records = mapping(self._read(join(base, "installed_plugins.json")).get("plugins"))
        known = self._read(join(base, "known_marketplaces.json"))
        self._marketplaces = {name: self._marketplace(mapping(record)) for name, record in known.items()}

    def all(self) -> list[Plugin]:
        """In catalog order, loaded or not."""
        installed = (self._installed(key) for key in dict.fromkeys([*self._switches, *self._records]))
        return [*filter(None, installed), *self._among_skills()]

    def _read(self, path: str) -> dict[str, Any]:
        return read_object(self._disk, path, self._folders.problems) or {}

    def _marketplace(self, record: dict[str, Any]) -> _Marketplace:
        folder = record.get("installLocation")
        if not isinstance(folder, str) or not os.path.isabs(folder):
            return _Marketplace("", False, {})
        is_file = self._disk.kind(folder) is Kind.FILE
        content = self._read(folder if is_file else os.path.join(folder, META_FOLDER, "marketplace.json"))
        listings = {str(mapping(entry).get("name")): mapping(entry) for entry in sequence(content.get("plugins"))}
        return _Marketplace(folder, mapping(record.get("source")).get("source") == "directory", listings)

    def _installed(self, key: str) -> Plugin | None:
        name, _, market_name = key.rpartition("@")
        market = self._marketplaces.get(market_name, _Marketplace("", False, {}))
        listing = market.listings.get(name, {})
        records = [r for r in map(mapping, sequence(self._records.get(key))) if isinstance(r.get("installPath"), str)]
        record = next(filter(self._applies_here, records), None)
        # With no record, the client installs the marketplace's copy as it starts.
        if (market.in_place or not records) and isinstance(listing.get("source"), str):
            folder, scope = os.path.join(market.folder, listing["source"]), Scope.PLUGIN_IN_PLACE
        elif records:
            folder, scope = os.path.join(self._places.project, (record or records[0])["installPath"]), Scope.PLUGIN
        else:
            return None
        inactive = ""
        if self._switches.get(key) is not True:
            inactive = f"The plugin {key} is switched off."
        elif not listing:
            inactive = f"The marketplace {market_name} does not list the plugin {name}."
        elif records and not record:
            inactive = f"The plugin {key} is installed for another project."
        return self._plugin(key, name, os.path.normpath(folder), scope, listing, inactive)

    def _applies_here(self, record: dict[str, Any]) -> bool:
        for_one_project = record.get("scope") in ("project", "local")
        return not for_one_project or record.get("projectPath") in (self._places.project, self._places.git_root or "")

    def _among_skills(self) -> Iterator[Plugin]:
        """A personal skill folder with a manifest is a plugin too, and is on unless switched off."""
        root = join(self._places.config, "skills")
        for name in sorted(self._folders.children(root)):
            try:
                if META_FOLDER not in self._disk.children(folder := join(root, name)):
                    continue
            except UnreadableError:
                continue  # reported with the skills
            plugin = self._plugin("", name, folder, Scope.PLUGIN_IN_PLACE, {}, "")
            key = f"{plugin.name}@skills-dir"
            if plugin.manifest:
                off = f"The plugin {key} is switched off." if self._switches.get(key) is False else ""
                yield plugin._replace(key=key, inactive=plugin.inactive or off)

    def _plugin(self, key: str, name: str, folder: str, scope: Scope, listing: dict[str, Any], inactive: str) -> Plugin:
        path = os.path.join(folder, META_FOLDER, "plugin.json")
        manifest = self._read(path)
        if self._disk.kind(path) is not Kind.MISSING and (fault := _manifest_fault(manifest)):
            return Plugin(key, name, folder, scope, {}, listing, inactive or f"The plugin's plugin.json {fault}.")
        return Plugin(key, manifest.get("name", name), folder, scope, manifest, listing, inactive)


def listed_paths(value: Any) -> list[str]:
    return [value] if isinstance(value, str) else [path for path in sequence(value) if isinstance(path, str)]


def _manifest_fault(manifest: dict[str, Any]) -> str:
    if not isinstance(manifest.get("name"), str) or not manifest["name"]:
        return "is not valid JSON with a name"
    paths = listed_paths(manifest.get("skills")) + listed_paths(manifest.get("commands"))
    wrong = (f"has the path “{path}”, which must start with ./" for path in paths if not f"{path}/".startswith("./"))
    return next(wrong, "")
