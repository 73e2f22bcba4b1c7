"""Finds what needs a folder, file or link where it is: a hook, a server, a plugin, an instruction file or a skill.

Paths are found in text without running it, so one that a program works out is missed.
"""

import os
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from skillshelf.analysis.contents.named_paths import NamedPaths
from skillshelf.analysis.projects import KnownProjects
from skillshelf.disk.git import Repositories
from skillshelf.disk.letter_case import as_stored, folded
from skillshelf.model import parking
from skillshelf.model.agent_setup import children_or_problem
from skillshelf.model.disk import Disk, Kind, is_within, join, waypoints
from skillshelf.model.inventory import Inventory, Skill
from skillshelf.model.placement import is_switchable
from skillshelf.model.switches import Plugin
from skillshelf.plans.safety.mentions import Mentions
from skillshelf.plans.safety.pointers import Pointer, Pointers, pointers_of

_PROSE = (".md", ".mdx", ".markdown", ".txt", ".rst", ".html")


class _Reference(NamedTuple):
    """A path that is written in one of a skill's files."""

    skill: Skill
    pointer: Pointer

    @property
    def file(self) -> str:
        return join(os.path.dirname(self.skill.file), self.pointer.holder)

    @property
    def is_in_script(self) -> bool:
        """A script fails without the path, while a model that reads prose may do without."""
        return self.file != self.skill.file and not self.file.lower().endswith(_PROSE)


class Needs:
    """Answers for one plan. Git and the other projects are not watched, so the answers can go stale."""

    def __init__(self, inventory: Inventory) -> None:
        self.known_projects = KnownProjects(inventory)
        self.git = Repositories(inventory.disk, inventory.workspace.home)
        self._inventory = inventory
        self._references: dict[str, list[_Reference]] = {}

    @classmethod
    def afresh(cls, inventory: Inventory) -> "Needs":
        """Returns new answers for a planner, and keeps them for `latest`."""
        needs = cls(inventory)
        _kept(inventory)[:] = [needs]
        return needs

    @classmethod
    def latest(cls, inventory: Inventory) -> "Needs":
        """Returns the answers that the last planner used, so that checking its plan reads nothing twice."""
        kept = _kept(inventory)
        return kept[0] if kept else cls.afresh(inventory)

    def of(self, place: str, going_off: Collection[object] = ()) -> str:
        """Returns what would stop working without the place, such as "the plugin kit"; empty if nothing was found.

        The scripts of skills that are off, or `going_off`, do not count.
        """
        stored = self._as_stored(place)
        for plugin in self._plugins_by_place.get(stored, ()):
            if plugin.needed_by or self._inventory.switches(plugin.agent).plugin_extras(plugin):
                return f"the plugin {plugin.name}"
        if stored in self._settings_by_place:
            return self._settings_by_place[stored]
        for skill in self._linking_skills_by_place.get(stored, ()):
            if not is_within(skill.file, place):
                return f"a link in the skill {skill.name}"
        for reference in self._references_to(place):
            skill = reference.skill
            if reference.is_in_script and skill.enabled and skill not in going_off:
                script = reference.pointer.holder.replace(os.sep, "/")
                return f"{script} in the skill {skill.name}"
        return ""

    def referrers(self, place: str) -> list[Skill]:
        """Returns the skills whose text, reference files or scripts name the place or something in it."""
        return list(dict.fromkeys(reference.skill for reference in self._references_to(place)))

    def _references_to(self, place: str) -> list[_Reference]:
        """Returns those from outside the place."""
        if place not in self._references:
            candidates = self._references_by_name.get(folded(os.path.basename(place)), ())
            outside = (reference for reference in candidates if not is_within(reference.file, place))
            self._references[place] = [reference for reference in outside if self._leads_through(reference, place)]
        return self._references[place]

    def _leads_through(self, reference: _Reference, place: str) -> bool:
        word = reference.pointer.path
        bases = self._bases(reference)
        paths = self._named_paths.meant(word, bases)
        if not paths and reference.is_in_script:  # an import has no suffix, and a file's name may be a variable
            paths = self._named_paths.meant(word.rpartition("/")[0], bases)
        stored = self._as_stored(place)
        return any(stored in self._waypoints(self._unwatched_disk, path) for path in paths)

    def _bases(self, reference: _Reference) -> list[str]:
        """Returns the folders from which a relative path in a skill's file may start."""
        skill = reference.skill
        folder = self._live_folder(skill)
        beside_holder = os.path.dirname(join(folder, reference.pointer.holder))
        bases = [folder, beside_holder, self._inventory.workspace.project]
        if reference.is_in_script:  # it may join the path to the home as it runs
            bases.append(self._inventory.workspace.home)
        for placement in skill.placements:
            if placement.source.plugin and placement.source.root:
                bases.append(os.path.dirname(placement.source.root))
        return bases

    def _live_folder(self, skill: Skill) -> str:
        """Returns where the skill's folder is while the skill is on."""
        return os.path.dirname(parking.unparked(self._inventory.disk, skill.placements))

    def _waypoints(self, disk: Disk, path: str) -> set[str]:
        """Returns them as the disk spells them, since a link's target may be spelled in other letters."""
        return set(map(self._as_stored, waypoints(disk, path)))

    def _as_stored(self, place: str) -> str:
        if not self._inventory.workspace.ignores_case:
            return place
        return as_stored(self._unwatched_disk, place)  # it lists every folder above the place

    @property
    def _unwatched_disk(self) -> Disk:
        return self.known_projects.projects.disk

    @cached_property
    def _named_paths(self) -> NamedPaths:
        return NamedPaths(self._unwatched_disk, self._inventory.workspace)

    @cached_property
    def _plugins_by_place(self) -> Mapping[str, Sequence[Plugin]]:
        found = defaultdict(list)
        for plugin in self._inventory.plugins.values():
            for place in self._waypoints(self._inventory.disk, plugin.folder):
                found[place].append(plugin)
        return found

    @cached_property
    def _pointers(self) -> Mapping[Skill, Pointers]:
        """Includes the skills that are off, as they are to work when they come back."""
        found = {}
        for skill in self._inventory.skills:
            if skill.has_file and any(map(is_switchable, skill.placements)):
                found[skill] = pointers_of(self._inventory.disk, skill.file)
        return found

    @cached_property
    def _references_by_name(self) -> Mapping[str, Sequence[_Reference]]:
        """Files each written path under every name in it, so that few have to be resolved."""
        found = defaultdict(list)
        for skill, pointers in self._pointers.items():
            for pointer in pointers.words:
                reference = _Reference(skill, pointer)
                names = folded(pointer.path).rstrip(".:").split("/")
                for name in set(names):
                    found[name].append(reference)
        return found

    @cached_property
    def _linking_skills_by_place(self) -> Mapping[str, Sequence[Skill]]:
        found = defaultdict(list)
        for skill, pointers in self._pointers.items():
            for link in pointers.links:
                target = os.path.join(self._live_folder(skill), os.path.dirname(link.holder), link.path)
                for place in self._waypoints(self._inventory.disk, target):
                    found[place].append(skill)
        return found

    @cached_property
    def _settings_by_place(self) -> Mapping[str, str]:
        """Maps each place to the first setting, instruction file or project's link that leads through it."""
        mentions = Mentions(self._inventory, self.known_projects, self.git).all()
        found: dict[str, str] = {}
        for what, path in self._named_paths.reached(mentions):
            for place in self._waypoints(self._unwatched_disk, path):
                found.setdefault(place, what)
        for link in self._links_of_other_projects():
            for place in self._waypoints(self._unwatched_disk, link):
                found.setdefault(place, f"the link {self._inventory.workspace.shorten(link)}")
        return found

    def _links_of_other_projects(self) -> Iterator[str]:
        """Leaves out this project's links, which a plan moves along with their target."""
        this_project, *others = self.known_projects.projects.folders
        roots = self._skill_roots(others) - self._skill_roots([this_project])
        for root in sorted(roots):
            for name, kind in children_or_problem(self._unwatched_disk, root, []).items():
                if kind is Kind.LINK:
                    yield join(root, name)

    def _skill_roots(self, projects: Sequence[str]) -> set[str]:
        roots: set[str] = set()
        for project in projects:
            for own in self.known_projects.own(self._unwatched_disk, project):
                roots.update(own.roots)
        return roots


def _kept(inventory: Inventory) -> list[Needs]:
    """Returns a slot that `Inventory.forget` empties, as every change does before it plans."""
    return inventory.cached(Needs, list)
