"""Finds the installed plugins, and whether the settings have each one on."""

import os
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from skillshelf.agents.copilot.settings import PLUGINS_KEY, Settings
from skillshelf.formats.jsonc import read_jsonc, value_at
from skillshelf.model.agent_setup import Problem, Workspace
from skillshelf.model.disk import Disk, Kind

_MANIFEST_FOLDERS = (".plugin", "", os.path.join(".github", "plugin"), ".claude-plugin")  # the first one found counts


class Installed(NamedTuple):
    """Holds one plugin that the client's config.json records."""

    name: str
    marketplace: str  # empty if it was installed directly, and then no setting switches it
    folder: str
    on_for_user: bool  # in a project with no settings of its own
    why_off: str  # a sentence, if it is off in this project

    @property
    def key(self) -> str:
        return f"{self.name}@{self.marketplace}"


def installed_plugins(workspace: Workspace, settings: Settings) -> Iterator[Installed]:
    """Yields the plugins in the order of their records."""
    records = settings.state.get("installedPlugins")
    if not isinstance(records, list):
        return
    for record in records:
        folder = value_at(record, "cache_path")
        if isinstance(folder, str) and "\0" not in folder:
            yield _installed(record, workspace, settings)


def _installed(record: Mapping[str, Any], workspace: Workspace, settings: Settings) -> Installed:
    is_on = bool(record.get("enabled"))
    plugin = Installed(
        name=str(record.get("name")),
        marketplace=str(record.get("marketplace") or ""),
        folder=workspace.absolute(record["cache_path"]),
        on_for_user=is_on,
        why_off="",
    )
    where = f"its record in {workspace.shorten(settings.state_file)}"
    if plugin.marketplace:
        if settings.user_switches is not None:
            # This map replaces the records, so a plugin that it does not name is off.
            is_on = settings.user_switches.get(plugin.key, False)
            plugin = plugin._replace(on_for_user=is_on)
            where = f"{PLUGINS_KEY} in {workspace.shorten(settings.user_file)}"
        for file, switches in settings.project_switches.items():
            if plugin.key in switches:
                is_on = switches[plugin.key]
                where = f"{PLUGINS_KEY} in {workspace.shorten(file)}"
    if is_on:
        return plugin
    return plugin._replace(why_off=f"Its plugin {plugin.name} is off, as {where} does not switch it on.")


def read_manifest(disk: Disk, plugin_folder: str, problems: list[Problem]) -> dict[str, Any]:
    for holder in _MANIFEST_FOLDERS:
        path = os.path.join(plugin_folder, holder, "plugin.json")
        if disk.kind(path) is Kind.FILE:
            return read_jsonc(disk, path, problems)
    return {}
