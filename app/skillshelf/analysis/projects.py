"""The user's projects, and how their catalogs compare."""

import os
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any, NamedTuple

from skillshelf.analysis.view import View
from skillshelf.disk.git import linked_worktrees, repository_folders
from skillshelf.formats.encoding import decoded
from skillshelf.model.agent_setup import children_or_problem
from skillshelf.model.catalog import Catalog
from skillshelf.model.disk import Disk, Kind
from skillshelf.model.errors import UnreadableError
from skillshelf.model.inventory import Inventory, Projects, Skill
from skillshelf.model.keys import SkillKey
from skillshelf.model.parking import original
from skillshelf.model.placement import SourceKind
from skillshelf.model.switches import Plugin, Switches

_QUOTED = re.compile(r'"([^"\n]{1,200})"')


class ProjectBudget(NamedTuple):
    path: str
    own_entries: int  # from the project's own folders
    catalogs: Sequence[Catalog]


def recorded_projects(inventory: Inventory) -> Iterator[str]:
    for agent in inventory.present:
        if agent.projects:
            yield from agent.projects(inventory.disk, inventory.workspace)


def existing(folders: Iterable[str]) -> list[str]:
    """Not through the disk view: hundreds of old projects would each be watched."""
    return sorted({os.path.realpath(f) for f in set(folders) if os.path.isabs(f) and os.path.isdir(f)})


def project_budget(view: View) -> ProjectBudget:
    own = [entry.placement.source.kind for entry in view.catalog.entries].count(SourceKind.PROJECT)
    return ProjectBudget(view.inventory.workspace.project, own, view.catalogs)


class KnownProjects:
    """A quick look at the files that each known project has of its own, to tell where a simulation is worth it."""

    def __init__(self, inventory: Inventory) -> None:
        self._inventory = inventory
        self._switches = [inventory.switches(agent.id) for agent in inventory.present]
        self._words: dict[str, tuple[set[str], set[str]]] = {}

    @cached_property
    def projects(self) -> Projects:
        """The inventory's own first, and the worktrees of its repository whether they are known or not."""
        folders, disk = self._inventory.projects()
        own = self._inventory.workspace.project
        main = repository_folders(disk, own)[-1]
        return Projects(list(dict.fromkeys([own, *folders, main, *linked_worktrees(disk, main)])), disk)

    def own(self, disk: Disk, project: str) -> Iterator[tuple[Switches[Any], str, list[str], list[str]]]:
        """For each agent and each folder of the project: the files, and the folders of skills, that are there."""
        for folder in repository_folders(disk, project):
            for switches in self._switches if folder != self._inventory.workspace.home else ():
                files, roots = (present_in(disk, folder, n) for n in (switches.project_files, switches.project_roots))
                yield switches, folder, files, roots

    def everywhere(self, names: Iterable[str], in_settings: bool = False) -> Inventory:
        """Where to learn how these stand in a project with nothing of its own. Often this one will do."""
        inventory = self._inventory
        return (
            inventory.everywhere
            if self._names_any(inventory.disk, inventory.workspace.project, names, in_settings)
            else inventory
        )

    def others(self, names: Collection[str], in_settings: bool = False) -> list[Inventory]:
        """The projects in which skills or plugins of these names may stand otherwise than in this one.

        With `in_settings`, a namesake in a project's folders is no reason to look.
        """
        folders, disk = self.projects
        found = [
            self._inventory.at(folder) for folder in folders[1:] if self._names_any(disk, folder, names, in_settings)
        ]
        return [other for other in (self.everywhere(names, in_settings), *found) if other is not self._inventory]

    def _names_any(self, disk: Disk, project: str, names: Iterable[str], in_settings: bool) -> bool:
        if project not in self._words:
            quoted, entries = self._words[project] = set[str](), set[str]()
            for _, _, files, roots in self.own(disk, project):
                for root in roots:
                    entries.update(
                        original(n).removesuffix(".md").casefold() for n in children_or_problem(disk, root, [])
                    )
                for file in filter(is_settings, files):
                    with suppress(UnreadableError):
                        quoted.update(_QUOTED.findall(decoded(disk.content(file)).casefold()))
        quoted, entries = self._words[project]
        return not (quoted if in_settings else quoted | entries).isdisjoint(name.casefold() for name in names)


def is_settings(file: str) -> bool:
    return file.endswith((".json", ".jsonc", ".toml"))


def present_in(disk: Disk, folder: str, names: Iterable[str]) -> list[str]:
    paths = (os.path.join(folder, *name.split("/")) for name in names)
    return [path for path in paths if disk.kind(path) is not Kind.MISSING]


def names_of(inventory: Inventory, subjects: Iterable[Skill | Plugin]) -> set[str]:
    """The words by which a project's own files would bear on them, or on the plugins that need them."""
    names: set[str] = set()
    plugins = []
    for subject in subjects:
        if isinstance(subject, Skill):
            names.update(placement.name for placement in subject.placements)
            plugins += [SkillKey("", p.source.plugin, p.agent) for p in subject.placements if p.source.plugin]
        else:
            plugins.append(subject.key)
    for key in plugins:  # it grows on the way
        if key.plugin not in names and (plugin := inventory.plugins.get(key)):
            plugins += [key._replace(plugin=name) for name in plugin.needed_by]
        names.add(key.plugin)
    return names
