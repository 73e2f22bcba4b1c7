"""Finds the client's plugins, and the skills that they ship. A plugin is a program, and none is run."""

import os
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple
from urllib.parse import unquote

from skillshelf.agents.opencode.places import cache_folder, own_folders
from skillshelf.model.agent_setup import Workspace, children_or_problem
from skillshelf.model.disk import Disk, Kind, ancestors, join

_PACKAGE_DEPTH = 3  # how far above a plugin's file its package may start, as for `.opencode/plugins/main.js`


class Plugin(NamedTuple):
    """Names one plugin."""

    name: str  # without a version or an address, which can hold a credential
    folder: str  # of its package; empty if that is not on disk


def named_plugins(disk: Disk, workspace: Workspace, config_file: str, entries: Any) -> Iterator[Plugin]:
    """Yields the plugins in a config's `plugin` list, where each is a text, or a list of that and its options."""
    if not isinstance(entries, list):
        return
    for entry in entries:
        spec = entry[0] if entry and isinstance(entry, list) else entry
        if not isinstance(spec, str) or "\0" in spec:
            continue
        if spec.startswith("file://"):
            spec = unquote(spec.removeprefix("file://")).replace("\0", "")
        if spec.startswith(".") or os.path.isabs(spec):
            yield _local_plugin(disk, workspace, workspace.absolute(spec, os.path.dirname(config_file)))
        else:
            yield _downloaded_plugin(disk, workspace, spec)


def plugins_in_folders(disk: Disk, workspace: Workspace) -> Iterator[Plugin]:
    """Yields the scripts that the client starts because they lie in one of its folders of plugins."""
    for _, config_folder in own_folders(disk, workspace):
        for folder in (join(config_folder, "plugin"), join(config_folder, "plugins")):
            for name in sorted(children_or_problem(disk, folder, [])):
                if name.endswith((".js", ".ts")):
                    yield _local_plugin(disk, workspace, join(folder, name))


def _local_plugin(disk: Disk, workspace: Workspace, path: str) -> Plugin:
    name = os.path.basename(path)
    real = disk.resolve(path)
    if disk.kind(real) is Kind.FOLDER:
        return Plugin(name, real)
    for folder in islice(ancestors(os.path.dirname(real)), _PACKAGE_DEPTH):
        if folder == workspace.home:
            break
        if disk.kind(join(folder, "package.json")) is Kind.FILE:
            return Plugin(name, folder)
    return Plugin(name, "")


def _downloaded_plugin(disk: Disk, workspace: Workspace, spec: str) -> Plugin:
    """Returns the plugin for a package such as `kiln`, `@yard/kiln@2` or `kiln@git+https://…`."""
    version_start = spec.find("@", 1)
    name = spec if version_start < 0 else spec[:version_start]
    if ":" in name:
        return Plugin("one from an address", "")
    cache = cache_folder(workspace)
    for holder in (os.path.join(cache, "packages", spec), os.path.join(cache, "packages", f"{name}@latest"), cache):
        folder = os.path.normpath(os.path.join(holder, "node_modules", name))
        if disk.kind(folder) is Kind.FOLDER:
            return Plugin(name, folder)
    return Plugin(name, "")
