"""Finds the user's projects and what each has of its own, and compares their catalogs."""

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
from skillshelf.model.parked_names import original
from skillshelf.model.placement import SourceKind
from skillshelf.model.switches import Plugin, Switches

_QUOTED = re.compile(r'"([^"\n]{1,200})"')


class ProjectBudget(NamedTuple):
    path: str
    own_entries: int  # from the project's own folders
    catalogs: Sequence[Catalog]


class OwnFiles(NamedTuple):
    """What one agent finds in one folder of a project."""

    switches: Switches[Any]
    folder: str
    files: list[str]  # settings, hooks and instruction files
    roots: list[str]  # folders of skills and commands


class _Words(NamedTuple):
    """The names that occur in a project's own files, case-folded."""

    in_settings: set[str]
    in_skill_folders: set[str]


def recorded_projects(inventory: Inventory) -> Iterator[str]:
    """Yields the folders that the agents were started in, by their own records."""
    for agent in inventory.present:
        if agent.projects:
            yield from agent.projects(inventory.disk, inventory.workspace)


def existing(folders: Iterable[str]) -> list[str]:
    """Returns the real paths of those that exist. Through a `Disk`, hundreds of old projects would each be watched."""
    found = set()
    for folder in set(folders):
        if os.path.isabs(folder) and os.path.isdir(folder):
            found.add(os.path.realpath(folder))
    return sorted(found)


def project_budget(view: View) -> ProjectBudget:
    kinds = [entry.placement.source.kind for entry in view.catalog.entries]
    return ProjectBudget(view.inventory.workspace.project, kinds.count(SourceKind.PROJECT), view.catalogs)


class KnownProjects:
    """Takes a quick look at each known project's own files, to tell where a simulation is worth it.

    A project with no setting or skill of some name treats the skills of that name like any other such project.
    With `in_settings`, only a setting counts, and a namesake among the project's skills does not.
    """

    def __init__(self, inventory: Inventory) -> None:
        self._inventory = inventory
        self._switches = [inventory.switches(agent.id) for agent in inventory.present]
        self._words: dict[str, _Words] = {}

    @cached_property
    def projects(self) -> Projects:
        """Lists the inventory's own first, and the worktrees of its repository whether they are known or not."""
        known = self._inventory.projects()
        own = self._inventory.workspace.project
        main_checkout = repository_folders(known.disk, own)[-1]
        folders = [own, *known.folders, main_checkout, *linked_worktrees(known.disk, main_checkout)]
        return Projects(list(dict.fromkeys(folders)), known.disk)

    def own(self, disk: Disk, project: str) -> Iterator[OwnFiles]:
        """Yields what each agent finds in each folder from the project up to its repository's root."""
        for folder in repository_folders(disk, project):
            if folder == self._inventory.workspace.home:  # its files are the user's, and no project's
                continue
            for switches in self._switches:
                files = present_in(disk, folder, switches.project_files)
                roots = present_in(disk, folder, switches.project_roots)
                yield OwnFiles(switches, folder, files, roots)

    def everywhere(self, names: Iterable[str], in_settings: bool = False) -> Inventory:
        """Returns an inventory that shows these as a project with nothing of its own would. Often this one does."""
        inventory = self._inventory
        if self._has_any(inventory.disk, inventory.workspace.project, names, in_settings):
            return inventory.everywhere
        return inventory

    def others(self, names: Collection[str], in_settings: bool = False) -> list[Inventory]:
        """Returns the projects in which skills or plugins of these names may stand otherwise than in this one."""
        found = [self.everywhere(names, in_settings)]
        for folder in self.projects.folders[1:]:
            if self._has_any(self.projects.disk, folder, names, in_settings):
                found.append(self._inventory.at(folder))
        return [other for other in found if other is not self._inventory]

    def _has_any(self, disk: Disk, project: str, names: Iterable[str], in_settings: bool) -> bool:
        if project not in self._words:
            self._words[project] = self._words_of(disk, project)
        words = self._words[project]
        known = words.in_settings if in_settings else words.in_settings | words.in_skill_folders
        return not known.isdisjoint(name.casefold() for name in names)

    def _words_of(self, disk: Disk, project: str) -> _Words:
        words = _Words(in_settings=set(), in_skill_folders=set())
        for own in self.own(disk, project):
            for root in own.roots:
                for entry in children_or_problem(disk, root, []):
                    words.in_skill_folders.add(original(entry).removesuffix(".md").casefold())
            for file in filter(is_settings, own.files):
                with suppress(UnreadableError):
                    text = decoded(disk.content(file)).casefold()
                    words.in_settings.update(_QUOTED.findall(text))
        return words


def is_settings(file: str) -> bool:
    return file.endswith((".json", ".jsonc", ".toml"))


def present_in(disk: Disk, folder: str, names: Iterable[str]) -> list[str]:
    """Returns the paths of those names, written with forward slashes, that exist in the folder."""
    paths = (os.path.join(folder, *name.split("/")) for name in names)
    return [path for path in paths if disk.kind(path) is not Kind.MISSING]


def names_of(inventory: Inventory, subjects: Iterable[Skill | Plugin]) -> set[str]:
    """Returns the names of these skills and plugins, of the skills' plugins, and of the plugins that depend on any."""
    names: set[str] = set()
    waiting: list[SkillKey] = []
    for subject in subjects:
        if isinstance(subject, Plugin):
            waiting.append(subject.key)
            continue
        for placement in subject.placements:
            names.add(placement.name)
            if placement.source.plugin:
                waiting.append(SkillKey(place="", plugin=placement.source.plugin, agent=placement.agent))

    for key in waiting:  # it grows on the way
        if key.plugin in names:
            continue
        names.add(key.plugin)
        if plugin := inventory.plugins.get(key):
            waiting += [key._replace(plugin=name) for name in plugin.needed_by]
    return names


def in_project(inventory: Inventory, other: Inventory) -> str:
    """Returns the words for where the other inventory is, such as "in ~/work/app"."""
    if other.workspace.project == inventory.everywhere.workspace.project:
        return "in your other projects"
    return f"in {inventory.workspace.shorten(other.workspace.project)}"
