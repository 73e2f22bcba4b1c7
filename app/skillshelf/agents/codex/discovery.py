"""The folders that the client scans, and every skill file under them, the parked ones included."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from skillshelf.agents.codex import client
from skillshelf.agents.codex.config import Config
from skillshelf.agents.codex.plugins.installed import Plugin
from skillshelf.agents.codex.walk import Walk, steps
from skillshelf.disk.walk import SKILL_FILE
from skillshelf.model import parking
from skillshelf.model.agent_setup import Problem, Workspace
from skillshelf.model.disk import Disk, join
from skillshelf.model.placement import Source, SourceKind

_NEVER_PARKED = (SourceKind.PLUGIN, SourceKind.SYNCED, SourceKind.BUILT_IN)  # the client rewrites these folders


class Root(NamedTuple):
    source: Source
    real: str
    plugin: Plugin | None = None


def find_roots(disk: Disk, workspace: Workspace, config: Config, plugins: Sequence[Plugin]) -> list[Root]:
    def root(kind: SourceKind, label: str, *parts: str) -> Root:
        path = os.path.join(*parts)
        return Root(Source(kind, label, path), disk.resolve(path))

    home, admin = client.codex_home(workspace), client.admin_folder(workspace)
    of_plugins = [Root(plugin.source(path), disk.resolve(path), plugin) for plugin in plugins for path in plugin.roots]
    project = client.project_folders(disk, workspace, config.markers)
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


class Found(NamedTuple):
    root: Root
    route: str  # from the root to the file
    path: str
    file: str
    entry: str
    parked: bool


def discover(disk: Disk, root: Root, walk: Walk, problems: list[Problem]) -> Iterator[Found]:
    """In the order in which the client meets them."""
    yield from _found(disk, root, walk, parked=False)
    if root.source.kind not in _NEVER_PARKED:
        parked_root = disk.resolve(parking.parked_root(disk, root.source))
        yield from _found(disk, root, Walk(disk, parked_root, problems, parked=True), parked=True)


def _found(disk: Disk, root: Root, walk: Walk, parked: bool) -> Iterator[Found]:
    reached = [(skill.route, skill.real) for skill in walk.skills]
    reached += [(route, skill.real) for skill in walk.skills for route in walk.other_routes(skill)]
    skills_below = Counter(step for route, _ in reached for step in steps(route) if step in walk.links)
    # Only these can have been parked whole, and what is inside them comes back with them.
    units = walk.links | {route for route, _ in reached}
    for route, real in reached:
        file = join(real, SKILL_FILE)
        if parked:
            entry = next((step for step in steps(route) if step in units), route)
            file = parking.follow(disk, file)
        else:
            # A link that leads to other skills too is no switch for this one.
            entry = next((step for step in steps(route) if skills_below.get(step) == 1), route)
        route += SKILL_FILE
        path = join(walk.root if parked else root.source.root, route)
        yield Found(root, route, path, file, entry.rstrip(os.sep) or SKILL_FILE, parked)
