"""The folders that the client scans, in its order."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from skillshelf.agents.codex import places
from skillshelf.agents.codex.config import Config
from skillshelf.agents.codex.plugins import Plugin
from skillshelf.model.disk import Disk, join
from skillshelf.model.loadout import Workspace
from skillshelf.model.placement import Source, SourceKind


class Root(NamedTuple):
    source: Source
    real: str
    plugin: Plugin | None = None


def find_roots(disk: Disk, workspace: Workspace, config: Config, plugins: Sequence[Plugin]) -> list[Root]:
    def root(kind: SourceKind, label: str, *parts: str) -> Root:
        path = os.path.join(*parts)
        return Root(Source(kind, label, path), disk.resolve(path))

    home, admin = places.codex_home(workspace), places.admin_folder(workspace)
    of_plugins = [Root(plugin.source(path), disk.resolve(path), plugin) for plugin in plugins for path in plugin.roots]
    project = places.project_folders(disk, workspace, config.markers)
    roots = [
        *(root(SourceKind.PROJECT, "Project", folder, "skills") for folder in config.project_configs),
        root(SourceKind.PERSONAL, "Personal", home, "skills"),
        root(SourceKind.PERSONAL, "Personal, shared", workspace.home, ".agents", "skills"),
        root(SourceKind.BUILT_IN, "Built in", join(home, "skills"), ".system"),
        *([root(SourceKind.MANAGED, "Managed", admin, "skills")] if admin else []),
        *sorted(of_plugins, key=lambda found: found.source.root.split(os.sep)),
        *(root(SourceKind.PROJECT, "Project, shared", folder, ".agents", "skills") for folder in reversed(project)),
    ]
    # A folder that is two roots gives all its skills to the first.
    first: dict[str, Root] = {}
    for found in roots:
        first.setdefault(found.real, found)
    return list(first.values())
