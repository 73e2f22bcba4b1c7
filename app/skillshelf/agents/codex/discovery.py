"""Finds the folders that the client scans, and every skill file under them, the parked ones included."""

import os
from collections import Counter
from collections.abc import Container, Iterator, Sequence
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
    """Names a folder that the client searches for skills."""

    source: Source
    real: str
    plugin: Plugin | None = None


class Found(NamedTuple):
    """Describes one way to a skill file."""

    root: Root
    route: str  # from the root to the file
    path: str  # with links unresolved
    file: str  # the real path
    entry: str  # what a switch moves, relative to the root
    parked: bool


def find_roots(disk: Disk, workspace: Workspace, config: Config, plugins: Sequence[Plugin]) -> list[Root]:
    """Returns the roots in the client's order. A folder that is two roots gives all its skills to the first."""
    by_real_path: dict[str, Root] = {}
    for root in _all_roots(disk, workspace, config, plugins):
        by_real_path.setdefault(root.real, root)
    return list(by_real_path.values())


def _all_roots(disk: Disk, workspace: Workspace, config: Config, plugins: Sequence[Plugin]) -> Iterator[Root]:
    def root(kind: SourceKind, label: str, *parts: str) -> Root:
        path = os.path.join(*parts)
        return Root(Source(kind, label, path), disk.resolve(path))

    for folder in config.project_configs:
        yield root(SourceKind.PROJECT, "Project", folder, "skills")

    home = client.codex_home(workspace)
    yield root(SourceKind.PERSONAL, "Personal", home, "skills")
    yield root(SourceKind.PERSONAL, "Personal, shared", workspace.home, ".agents", "skills")
    yield root(SourceKind.BUILT_IN, "Built in", home, "skills", ".system")
    if admin_folder := client.admin_folder(workspace):
        yield root(SourceKind.MANAGED, "Managed", admin_folder, "skills")

    yield from _plugin_roots(disk, plugins)

    for folder in reversed(client.project_folders(disk, workspace, config.markers)):
        yield root(SourceKind.PROJECT, "Project, shared", folder, ".agents", "skills")


def _plugin_roots(disk: Disk, plugins: Sequence[Plugin]) -> list[Root]:
    """Returns the roots of all the plugins, in the order of their paths."""
    roots = []
    for plugin in plugins:
        for path in plugin.roots:
            roots.append(Root(plugin.source(path), disk.resolve(path), plugin))
    return sorted(roots, key=lambda root: root.source.root.split(os.sep))


def discover(disk: Disk, root: Root, walk: Walk, problems: list[Problem]) -> Iterator[Found]:
    """Yields the skill files of a root's walk in the order in which the client meets them, and then its parked ones."""
    yield from _found_in_place(root, walk)
    if root.source.kind not in _NEVER_PARKED:
        parked_root = disk.resolve(parking.parked_root(disk, root.source))
        parked_walk = Walk(disk, parked_root, problems, parked=True)
        yield from _found_parked(disk, root, parked_walk)


def _found_in_place(root: Root, walk: Walk) -> Iterator[Found]:
    ways = _ways_to_skills(walk)
    skills_below_link: Counter[str] = Counter()
    for route, _ in ways:
        for step in steps(route):
            if step in walk.links:
                skills_below_link[step] += 1
    # A link that leads to other skills too is no switch for this one.
    links_to_one_skill = {link for link, skills in skills_below_link.items() if skills == 1}

    for route, real in ways:
        yield Found(
            root=root,
            route=route + SKILL_FILE,
            path=join(root.source.root, route + SKILL_FILE),
            file=join(real, SKILL_FILE),
            entry=_entry(route, movable=links_to_one_skill),
            parked=False,
        )


def _found_parked(disk: Disk, root: Root, walk: Walk) -> Iterator[Found]:
    ways = _ways_to_skills(walk)
    # Only these can have been parked whole, and what is inside them comes back with them.
    links_and_skills = walk.links | {route for route, _ in ways}

    for route, real in ways:
        yield Found(
            root=root,
            route=route + SKILL_FILE,
            path=join(walk.root, route + SKILL_FILE),
            file=parking.follow(disk, join(real, SKILL_FILE)),
            entry=_entry(route, movable=links_and_skills),
            parked=True,
        )


def _ways_to_skills(walk: Walk) -> list[tuple[str, str]]:
    """Returns each route to a skill's folder with the folder's real path. The routes that the client takes go first."""
    ways = [(skill.route, skill.real) for skill in walk.skills]
    for skill in walk.skills:
        for route in walk.other_routes(skill):
            ways.append((route, skill.real))
    return ways


def _entry(route: str, movable: Container[str]) -> str:
    """Returns what a switch moves: the first movable folder on the route, or else the skill's own."""
    for step in steps(route):
        if step in movable:
            return step.rstrip(os.sep)
    if not route:
        return SKILL_FILE  # it lies in the root itself
    return route.rstrip(os.sep)
