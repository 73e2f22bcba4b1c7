"""Which plugins are installed, which of them load, and from where."""

import os
from collections.abc import Iterator
from typing import Any, NamedTuple

from skillshelf.agents.claude_code.folders import Folders
from skillshelf.agents.claude_code.json_files import read_object, sequence
from skillshelf.agents.claude_code.places import Places
from skillshelf.agents.claude_code.plugins.dependencies import ACCOUNT, SKILLS_FOLDER, Dependency, declared, unmet
from skillshelf.agents.claude_code.plugins.marketplace_sources import SKILLS_FOLDER_ORIGIN
from skillshelf.agents.claude_code.plugins.records import META_FOLDER, NO_MARKETPLACE, PluginRecords
from skillshelf.agents.claude_code.plugins.validity import conflicting_part, listing_fault, manifest_fault
from skillshelf.agents.claude_code.settings import Settings
from skillshelf.agents.claude_code.state_file import ClientState
from skillshelf.disk.git import main_checkout, repository_of
from skillshelf.model.agent_setup import Problem, children_or_problem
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
    version: str = ""
    present: bool = True  # False if it is not installed for this project

    @property
    def dependencies(self) -> list[Dependency]:
        return list(declared(self.key, (self.manifest or self.listing).get("dependencies")))

    @property
    def label(self) -> str:
        return f"Plugin {self.name}" + ", from your account (unverified)" * (self.kind is SourceKind.SYNCED)


class Plugins:
    def __init__(self, folders: Folders, places: Places, settings: Settings, state: ClientState) -> None:
        self._folders = folders
        self._disk = folders.disk
        self._places = places
        self._settings = settings
        self._switches = settings.plugins
        self._state = state
        self._records = PluginRecords(self._disk, places.config, folders.problems)

    def all(self) -> list[Plugin]:
        """In catalog order, loaded or not."""
        plugins = list(filter(None, map(self._installed, dict.fromkeys([*self._switches, *self._records.installed]))))
        # Even one that is switched off keeps its name from a folder among the skills.
        sound = (p for p in plugins if p.present and not (p.manifest and conflicting_part(p.listing)))
        owners = {plugin.name: plugin for plugin in sound if plugin.key in self._switches}
        plugins += _yielding(self._among_skills(), owners)
        plugins += _yielding(self._from_account(), {plugin.name: plugin for plugin in plugins if not plugin.inactive})
        return self._with_dependencies(plugins)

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
        if forbidden := self._settings.policy.against(market_name, market.origin):
            inactive = forbidden
        elif self._switches.get(key) is not True:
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
        plugin = self._plugin(key, name, os.path.normpath(folder), kind, {} if fault else listing, inactive)
        resolved = record.get("resolvedVersion") if record and not in_place else None
        plugin = plugin._replace(
            version=str(resolved or plugin.version), present=bool(listing and (record or in_place))
        )
        return self._without_conflict(plugin, market.folder)

    def _without_conflict(self, plugin: Plugin, marketplace: str) -> Plugin:
        if plugin.inactive or not plugin.manifest or not (part := conflicting_part(plugin.listing)):
            return plugin
        cause = (
            f"The plugin {plugin.key} has conflicting manifests, so it does not load: it has a plugin.json, while its "
            f"entry in marketplace.json lists “{part}” with strict set to false. Set strict to true."
        )
        self._folders.problems.append(Problem(os.path.join(marketplace, META_FOLDER, "marketplace.json"), cause))
        return plugin._replace(inactive=cause)

    def _unrecorded(self, key: str, original: str, listing: dict[str, Any]) -> list[dict[str, Any]]:
        """With no record, the client still finds a cached copy of the version that the marketplace has."""
        version = self._read(manifest_path(original)).get("version") or listing.get("version")
        folder = self._records.cached(key, version)
        given_up = self._disk.kind(os.path.join(folder, ".orphaned_at")) is not Kind.MISSING
        return [{"installPath": folder}] if version and self._disk.kind(folder) is Kind.FOLDER and not given_up else []

    def _applies_here(self, record: dict[str, Any]) -> bool:
        """A project's record holds for its whole repository, worktrees included."""
        project = record.get("projectPath")
        if record.get("scope") not in ("project", "local") or project == self._places.project:
            return True
        root = isinstance(project, str) and os.path.isabs(project) and repository_of(self._disk, join(project, ""))
        return bool(root and main_checkout(self._disk, root) == self._places.repository)

    def _among_skills(self) -> Iterator[Plugin]:
        """A skill folder with a manifest is a plugin too. Of a project, only the working directory's count."""
        places = self._places
        personal, local = join(places.config, "skills"), os.path.join(places.project, ".claude", "skills")
        policy = self._settings.policy
        forbidden = policy.plugins_only or policy.against(SKILLS_FOLDER, SKILLS_FOLDER_ORIGIN)
        yield from self._in_folder(personal, SKILLS_FOLDER, SourceKind.PLUGIN_IN_PLACE, forbidden)
        if self._disk.resolve(local) != self._disk.resolve(personal):
            trusted = self._state.trusts(places.repository or places.project)
            inactive = "" if trusted else "A project's plugin loads only once you trust the project in Claude Code."
            yield from self._in_folder(local, SKILLS_FOLDER, SourceKind.PLUGIN_IN_PLACE, forbidden or inactive)

    def _from_account(self) -> Iterator[Plugin]:
        """By the client's documentation: they cannot be observed without an account."""
        places, inactive = self._places, ""
        files = (*places.personal_settings, *places.managed_settings)
        if not self._state.signed_in:
            inactive = "Plugins from claude.ai load only with a signed-in account."
        elif any(self._settings.layers.get(file, {}).get("syncClaudeAiPlugins") is False for file in files):
            inactive = "syncClaudeAiPlugins is false in your settings."
        root = os.path.join(places.config, "plugins", ACCOUNT)
        for account in sorted(self._folders.children(root)):
            yield from self._in_folder(join(root, account), ACCOUNT, SourceKind.SYNCED, inactive)

    def _in_folder(self, root: str, marketplace: str, kind: SourceKind, inactive: str) -> Iterator[Plugin]:
        """The client takes them as the file system lists them. Each is on unless something says otherwise."""
        names, problems = self._disk.remembered(self._disk.resolve(root), _with_manifests, root)
        self._folders.problems += problems
        for name in names:
            plugin = self._plugin("", name, join(root, name), kind, {}, inactive)
            key = f"{plugin.name}@{marketplace}"
            if plugin.manifest:
                on = self._switches.get(key, plugin.manifest.get("defaultEnabled")) is not False
                yield plugin._replace(
                    key=key, inactive=inactive or ("" if on else f"The plugin {key} is switched off.")
                )

    def _plugin(
        self, key: str, name: str, folder: str, kind: SourceKind, listing: dict[str, Any], inactive: str
    ) -> Plugin:
        path = manifest_path(folder)
        manifest = self._read(path)
        if self._disk.kind(path) is not Kind.MISSING and (fault := manifest_fault(manifest)):
            return Plugin(key, name, folder, kind, {}, listing, inactive or f"The plugin's plugin.json {fault}.")
        version = (manifest or listing).get("version", "")
        return Plugin(key, manifest.get("name", name), folder, kind, manifest, listing, inactive, version)

    def _with_dependencies(self, plugins: list[Plugin]) -> list[Plugin]:
        """One that does not load can stop others in turn."""
        installed = {plugin.key: plugin.version for plugin in plugins if plugin.present}
        known, stopped = list(installed), True
        while stopped:
            loading, stopped = {plugin.key: plugin.version for plugin in plugins if not plugin.inactive}, False
            for index, plugin in enumerate(plugins):
                if not plugin.inactive and (lack := unmet(plugin.dependencies, loading, known)):
                    cause = f"The plugin {plugin.key} does not load, as it depends on {lack}."
                    plugins[index], stopped = plugin._replace(inactive=cause), True
                    # One that is only off is the user's choice, and an author's folder is checked on its own.
                    if plugin.kind is SourceKind.PLUGIN and unmet(plugin.dependencies, installed, known):
                        self._folders.problems.append(Problem(manifest_path(plugin.folder), cause))
        return plugins


def _yielding(plugins: Iterator[Plugin], owners: dict[str, Plugin]) -> Iterator[Plugin]:
    """The first of a name wins. A loser with the winner's key is left out, as one switch stands for both."""
    keys = set()
    for plugin in plugins:
        if plugin.key not in keys:
            keys.add(plugin.key)
            owner = owners.get(plugin.name)
            yield plugin._replace(inactive=f"The plugin {owner.key} has its name and comes first.") if owner else plugin


def listed_paths(value: Any) -> list[str]:
    return [value] if isinstance(value, str) else [path for path in sequence(value) if isinstance(path, str)]


def manifest_path(folder: str) -> str:
    return os.path.join(folder, META_FOLDER, "plugin.json")


def _with_manifests(disk: Disk, real_root: str, root: str) -> tuple[list[str], list[Problem]]:
    problems: list[Problem] = []
    names, known = children_or_problem(disk, root, problems), disk.remembered_each(real_root, _has_manifest)
    return [n for n in names if (known[n] if n in known else _has_manifest(disk, join(real_root, n)))], problems


def _has_manifest(disk: Disk, folder: str) -> bool:
    try:
        return META_FOLDER in disk.children(folder)
    except UnreadableError:
        return False  # reported with the skills
