"""Tells which plugins are installed, which of them load, and from where."""

import os
from collections.abc import Iterator
from typing import Any, NamedTuple

from skillshelf.agents.claude_code.folders import Folders
from skillshelf.agents.claude_code.json_files import read_object, sequence
from skillshelf.agents.claude_code.marketplace_sources import SKILLS_FOLDER_ORIGIN
from skillshelf.agents.claude_code.places import Places
from skillshelf.agents.claude_code.plugins.dependencies import ACCOUNT, SKILLS_FOLDER, Dependency, declared, unmet
from skillshelf.agents.claude_code.plugins.records import (
    META_FOLDER,
    NO_MARKETPLACE,
    Marketplace,
    PluginRecords,
    marketplace_path,
)
from skillshelf.agents.claude_code.plugins.stores import Stores
from skillshelf.agents.claude_code.plugins.validity import conflicting_part, listing_fault, manifest_fault
from skillshelf.agents.claude_code.settings import Settings
from skillshelf.agents.claude_code.state_file import ClientState
from skillshelf.disk.git import main_checkout, repository_of
from skillshelf.model.agent_setup import Problem, children_or_problem
from skillshelf.model.disk import Disk, Kind, is_within, join
from skillshelf.model.errors import UnreadableError
from skillshelf.model.placement import SourceKind


class Plugin(NamedTuple):
    """Holds one plugin, whether it loads or not."""

    key: str  # name@marketplace
    name: str  # the prefix of its skills
    folder: str
    kind: SourceKind
    manifest: dict[str, Any]  # its plugin.json, if it has a valid one
    listing: dict[str, Any]  # its entry in the marketplace, if that is valid
    inactive: str  # why it does not load; empty if it does
    version: str = ""
    present: bool = True  # False if it is not installed for this project
    original: str = ""  # its folder inside the marketplace, if it has one

    @property
    def dependencies(self) -> list[Dependency]:
        manifest = self.manifest or self.listing
        return list(declared(self.key, manifest.get("dependencies")))

    @property
    def label(self) -> str:
        if self.kind is SourceKind.SYNCED:
            return f"Plugin {self.name}, from your account (unverified)"
        return f"Plugin {self.name}"


class _Lookup(NamedTuple):
    """Holds what the marketplace and the client's records say about one key."""

    key: str
    market: Marketplace
    listing: dict[str, Any]  # its entry in the marketplace, valid or not
    listing_fault: str
    original: str  # its folder inside the marketplace; empty if it comes from elsewhere
    in_place: bool  # it loads from that folder
    records: list[dict[str, Any]]  # of its installed copies
    record: dict[str, Any] | None  # the one among them that holds in this project


class Plugins:
    """Finds the plugins of one project: from marketplaces, among the skills, and from the account."""

    def __init__(
        self, folders: Folders, places: Places, stores: Stores, settings: Settings, state: ClientState
    ) -> None:
        self._folders = folders
        self._disk = folders.disk
        self._places = places
        self._settings = settings
        self._switches = settings.plugins
        self._state = state
        self._stores = stores
        self._records = PluginRecords(self._disk, stores, folders.problems)

    def all(self) -> list[Plugin]:
        """Returns the plugins in catalog order, loaded or not."""
        plugins = []
        for key in dict.fromkeys([*self._switches, *self._records.installed]):
            if plugin := self._from_marketplace(key):
                plugins.append(plugin)
        name_owners = {plugin.name: plugin for plugin in plugins if self._reserves_name(plugin)}
        plugins += _losing_to(name_owners, self._among_skills())
        name_owners = {plugin.name: plugin for plugin in plugins if not plugin.inactive}
        plugins += _losing_to(name_owners, self._from_account())
        return self._with_dependencies(plugins)

    def _reserves_name(self, plugin: Plugin) -> bool:
        """Returns whether a plugin keeps its name from a folder among the skills, as even one switched off does."""
        has_conflict = plugin.manifest and conflicting_part(plugin.listing)
        return plugin.present and not has_conflict and plugin.key in self._switches

    def _read(self, path: str) -> dict[str, Any]:
        return read_object(self._disk, path, self._folders.problems) or {}

    def _from_marketplace(self, key: str) -> Plugin | None:
        """Returns the plugin with this key, or None if no record and no marketplace names a folder for it."""
        found = self._look_up(key)
        if found.records and not found.in_place:
            record = found.record or found.records[0]  # this project's, or else one that only shows where it lies
            folder = os.path.join(self._places.project, record["installPath"])  # a relative path starts at the project
            kind = SourceKind.PLUGIN
        elif found.original:  # no installed copy counts, so the files are the marketplace's own
            folder = found.original
            kind = SourceKind.PLUGIN_IN_PLACE
        else:
            return None
        plugin = self._with_manifest(
            Plugin(
                key=key,
                name=key.rpartition("@")[0],
                folder=os.path.normpath(folder),
                kind=kind,
                manifest={},
                listing={} if found.listing_fault else found.listing,
                inactive=self._why_inactive(found),
                present=bool(found.listing and (found.record or found.in_place)),
                original=os.path.normpath(found.original) if found.original else "",
            )
        )
        if found.record and not found.in_place and found.record.get("resolvedVersion"):
            plugin = plugin._replace(version=str(found.record["resolvedVersion"]))
        return self._without_conflict(plugin, found.market.folder)

    def _look_up(self, key: str) -> _Lookup:
        name, _, market_name = key.rpartition("@")
        market = self._records.marketplaces.get(market_name, NO_MARKETPLACE)
        listing = market.listings.get(name, {})
        fault = listing_fault(listing)
        source = listing.get("source")
        original = os.path.join(market.folder, source) if isinstance(source, str) else ""
        has_usable_original = bool(original) and not fault
        records = self._records.installed.get(key, [])
        if has_usable_original and not market.in_place and not records:
            records = self._unrecorded(key, original, listing)
        if self._stores.seeds and listing and not market.in_place:
            records = self._with_seeded_copy(key, records, self._offered_version(original, listing))
        return _Lookup(
            key=key,
            market=market,
            listing=listing,
            listing_fault=fault,
            original=original,
            in_place=has_usable_original and market.in_place,
            records=records,
            record=next(filter(self._applies_here, records), None),
        )

    def _why_inactive(self, found: _Lookup) -> str:
        """Returns the first cause, outside its own folder, that keeps a marketplace's plugin from loading."""
        key = found.key
        name, _, market_name = key.rpartition("@")
        if forbidden := self._settings.policy.against(market_name, found.market.origin):
            return forbidden
        if self._switches.get(key) is not True:
            return f"The plugin {key} is switched off."
        if not found.listing:
            return f"The marketplace {market_name} does not list the plugin {name}."
        if found.market.fault:
            return found.market.fault
        if found.records and not found.record:
            return f"The plugin {key} is installed for another project."
        if not found.records and found.listing_fault:
            return f"The plugin's entry in marketplace.json {found.listing_fault}."
        if found.in_place:
            return ""
        if self._records.fault:
            return self._records.fault
        if not found.records:
            return f"The plugin {key} is on, but not installed."
        return ""

    def _without_conflict(self, plugin: Plugin, marketplace: str) -> Plugin:
        """Stops a plugin that has a plugin.json though its entry claims to be the whole manifest."""
        part = conflicting_part(plugin.listing)
        if plugin.inactive or not plugin.manifest or not part:
            return plugin
        cause = (
            f"The plugin {plugin.key} has conflicting manifests, so it does not load: it has a plugin.json, while its "
            f"entry in marketplace.json lists “{part}” with strict set to false. Set strict to true."
        )
        self._folders.problems.append(Problem(marketplace_path(marketplace), cause))
        return plugin._replace(inactive=cause)

    def _unrecorded(self, key: str, original: str, listing: dict[str, Any]) -> list[dict[str, Any]]:
        """Returns a made-up record for a cached copy of the marketplace's version, which the client finds too."""
        version = self._offered_version(original, listing)
        folder = self._records.cached(key, version)
        is_orphaned = self._disk.kind(os.path.join(folder, ".orphaned_at")) is not Kind.MISSING
        if not version or is_orphaned or self._disk.kind(folder) is not Kind.FOLDER:
            return []
        return [{"installPath": folder}]

    def _offered_version(self, original: str, listing: dict[str, Any]) -> Any:
        manifest = self._read(manifest_path(original)) if original else {}
        return manifest.get("version") or listing.get("version")

    def _with_seeded_copy(self, key: str, records: list[dict[str, Any]], version: Any) -> list[dict[str, Any]]:
        """Returns the records, or a made-up one for a seed's copy if none of theirs is on disk."""
        for record in records:
            if self._disk.kind(os.path.join(self._places.project, record["installPath"])) is Kind.FOLDER:
                return records
        seeded = self._records.seeded(key, version)
        return [{"installPath": seeded}] if seeded else records

    def _applies_here(self, record: dict[str, Any]) -> bool:
        """Returns whether a record holds here. A project's holds for its whole repository, worktrees included."""
        project = record.get("projectPath")
        if record.get("scope") not in ("project", "local") or project == self._places.project:
            return True
        if not isinstance(project, str) or not os.path.isabs(project):
            return False
        git_root = repository_of(self._disk, join(project, ""))
        if not git_root:
            return False
        return main_checkout(self._disk, git_root) == self._places.repository

    def _among_skills(self) -> Iterator[Plugin]:
        """Yields the skill folders that have a manifest. Of a project, only the working directory's count."""
        places = self._places
        policy = self._settings.policy
        inactive = policy.plugins_only or policy.against(SKILLS_FOLDER, SKILLS_FOLDER_ORIGIN)
        personal = join(places.config, "skills")
        yield from self._in_folder(personal, SKILLS_FOLDER, SourceKind.PLUGIN_IN_PLACE, inactive)

        local = os.path.join(places.project, ".claude", "skills")
        if self._disk.resolve(local) == self._disk.resolve(personal):
            return
        if not inactive and not self._state.trusts(places.repository or places.project):
            inactive = "A project's plugin loads only once you trust the project in Claude Code."
        yield from self._in_folder(local, SKILLS_FOLDER, SourceKind.PLUGIN_IN_PLACE, inactive)

    def _from_account(self) -> Iterator[Plugin]:
        """Yields those from claude.ai, by the client's documentation, as they cannot be observed without an account."""
        inactive = self._why_not_synced()
        root = join(self._stores.own, ACCOUNT)
        for account in sorted(self._folders.children(root)):
            yield from self._in_folder(join(root, account), ACCOUNT, SourceKind.SYNCED, inactive)

    def _why_not_synced(self) -> str:
        if not self._state.signed_in:
            return "Plugins from claude.ai load only with a signed-in account."
        for file in (*self._places.personal_settings, *self._places.managed_settings):
            if self._settings.layers.get(file, {}).get("syncClaudeAiPlugins") is False:
                return "syncClaudeAiPlugins is false in your settings."
        return ""

    def _in_folder(self, root: str, marketplace: str, kind: SourceKind, inactive: str) -> Iterator[Plugin]:
        """Yields the subfolders with a valid manifest, in the order of the file system. Each is on by default."""
        names, problems = self._disk.remembered(self._disk.resolve(root), _folders_with_manifest, root)
        self._folders.problems += problems
        for name in names:
            plugin = self._with_manifest(
                Plugin(
                    key="", name=name, folder=join(root, name), kind=kind, manifest={}, listing={}, inactive=inactive
                )
            )
            if not plugin.manifest:
                continue
            key = f"{plugin.name}@{marketplace}"
            is_off = self._switches.get(key, plugin.manifest.get("defaultEnabled")) is False
            if is_off and not inactive:
                plugin = plugin._replace(inactive=f"The plugin {key} is switched off.")
            yield plugin._replace(key=key)

    def _with_manifest(self, plugin: Plugin) -> Plugin:
        """Gives a plugin its plugin.json, with the name and version there. A faulty one stops the plugin."""
        path = manifest_path(plugin.folder)
        if self._disk.kind(path) is Kind.MISSING:
            return plugin._replace(version=plugin.listing.get("version", ""))
        manifest = self._read(path)
        if fault := manifest_fault(manifest):
            return plugin._replace(inactive=plugin.inactive or f"The plugin's plugin.json {fault}.")
        return plugin._replace(name=manifest["name"], manifest=manifest, version=manifest.get("version", ""))

    def _with_dependencies(self, plugins: list[Plugin]) -> list[Plugin]:
        """Stops each plugin that lacks a dependency, over and over, as that can stop others in turn."""
        installed = {plugin.key: plugin.version for plugin in plugins if plugin.present}
        while True:
            loading = {plugin.key: plugin.version for plugin in plugins if not plugin.inactive}
            checked = [self._stopped_if_lacking(plugin, loading, installed) for plugin in plugins]
            if checked == plugins:
                return plugins
            plugins = checked

    def _stopped_if_lacking(self, plugin: Plugin, loading: dict[str, str], installed: dict[str, str]) -> Plugin:
        """Returns the plugin, made inactive if a dependency does not load. Both maps hold versions by key."""
        if plugin.inactive or not (dependencies := plugin.dependencies):
            return plugin
        lack = unmet(dependencies, loading, installed)
        if not lack:
            return plugin
        cause = f"The plugin {plugin.key} does not load, as it depends on {lack}."
        # A dependency that is only off is the user's choice, and an author's folder is checked on its own.
        if plugin.kind is SourceKind.PLUGIN and unmet(dependencies, installed, installed):
            self._folders.problems.append(Problem(manifest_path(plugin.folder), cause))
        return plugin._replace(inactive=cause)


def _losing_to(name_owners: dict[str, Plugin], plugins: Iterator[Plugin]) -> Iterator[Plugin]:
    """Yields the plugins, each made inactive if its name has an owner.

    A second one with the same key is left out, as one switch stands for both.
    """
    keys = set()
    for plugin in plugins:
        if plugin.key in keys:
            continue
        keys.add(plugin.key)
        if owner := name_owners.get(plugin.name):
            plugin = plugin._replace(inactive=f"The plugin {owner.key} has its name and comes first.")
        yield plugin


def listed_paths(value: Any) -> list[str]:
    """Returns the paths in a manifest's value, which is one path or a list."""
    if isinstance(value, str):
        return [value]
    return [path for path in sequence(value) if isinstance(path, str)]


def paths_inside(folder: str, value: Any) -> list[str]:
    """Returns the paths in a manifest's value in full, but for those that lead out of the plugin's folder."""
    paths = [os.path.normpath(os.path.join(folder, path)) for path in listed_paths(value)]
    return [path for path in paths if is_within(path, folder)]


def manifest_path(folder: str) -> str:
    return os.path.join(folder, META_FOLDER, "plugin.json")


def _folders_with_manifest(disk: Disk, real_root: str, root: str) -> tuple[list[str], list[Problem]]:
    """Returns the names of the subfolders that have a manifest's folder, and the problem if `root` cannot be read."""
    problems: list[Problem] = []
    children = children_or_problem(disk, root, problems)
    remembered = disk.remembered_each(real_root, _has_manifest)
    names = []
    for name in children:
        has_manifest = remembered.get(name)
        if has_manifest is None:  # a link is not remembered
            real = disk.resolve(join(real_root, name))
            has_manifest = disk.own_kind(real) is Kind.FOLDER and _has_manifest(disk, real)
        if has_manifest:
            names.append(name)
    return names, problems


def _has_manifest(disk: Disk, real_folder: str) -> bool:
    try:
        return META_FOLDER in disk.own_children(real_folder)
    except UnreadableError:
        return False  # reported with the skills
