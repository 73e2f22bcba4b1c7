"""Holds every skill that any agent reaches, on one state of the disk."""

import os
import threading
import weakref
from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple, TypeVar

from skillshelf.model.agent import Agent
from skillshelf.model.agent_setup import Setup, Workspace
from skillshelf.model.catalog import Catalog, Window
from skillshelf.model.disk import Disk
from skillshelf.model.keys import SkillKey, key_of
from skillshelf.model.parked_names import SUFFIX, copy_number
from skillshelf.model.parking import unparked
from skillshelf.model.placement import ENABLED, Placement, SourceKind, by_visibility, fileless, is_switchable, rank_of
from skillshelf.model.plan import Plan
from skillshelf.model.switches import Plugin, Switches

T = TypeVar("T")

_RESULTS_KEPT = 96
_NO_PROJECT = "no project of its own"  # the name of a folder that is not expected to exist
_RESULTS_LOCK = threading.Lock()
_NOT_WORKED_OUT: Any = object()


@dataclass(frozen=True, eq=False, slots=True)
class Skill:
    """Stands for one real file. A link to it is a second placement, never a second skill."""

    key: SkillKey
    file: str
    placements: tuple[Placement, ...]  # the most visible first
    superseded: bool = False  # parked, and a newer copy has taken its place and its key

    @property
    def id(self) -> str:
        return self.key.id

    @property
    def name(self) -> str:
        return self.placements[0].name

    @property
    def enabled(self) -> bool:
        return self.placements[0].state in ENABLED

    @property
    def has_file(self) -> bool:
        return bool(self.placements[0].path)

    @property
    def built_in(self) -> bool:
        return self.placements[0].source.kind is SourceKind.BUILT_IN

    def placement(self, agent: str) -> Placement | None:
        """Returns the most visible of the agent's ways to this skill, if it has one."""
        for placement in self.placements:
            if placement.agent == agent:
                return placement
        return None


@dataclass
class _Result:
    """Holds one result of `Inventory.cached`."""

    basis: object
    value: Any = _NOT_WORKED_OUT
    working: threading.RLock = field(default_factory=threading.RLock)

    def rests_on(self, basis: object) -> bool:
        return self.basis is basis or self.basis == basis


class Projects(NamedTuple):
    """Holds the user's known projects, with a disk on which to look into them without having each one watched."""

    folders: Sequence[str]
    disk: Disk


class Inventory:
    """Holds what all agents find on one state of the disk, when they start in one project.

    Its answers never change. Each is worked out when first asked for, so a command pays only for what it shows.
    """

    def __init__(
        self,
        disk: Disk,
        workspace: Workspace,
        agents: Mapping[str, Agent],
        now: float,
        projects: Callable[[], Projects] | None = None,
    ) -> None:
        self.disk = disk
        self.workspace = workspace
        self.agents = agents
        self.now = now
        self.projects = projects or (lambda: Projects((), disk))
        self._in_other_projects: dict[str, Inventory] = {}
        self._setups: dict[str, Setup] = {}
        self._switches: dict[str, Switches[Any]] = {}
        self._latest_simulation: _Simulation | None = None
        self._simulated: list[weakref.ref[Inventory]] = []
        self._placed: dict[str, dict[SkillKey, list[Placement]]] = {}
        self._results: dict[Hashable, _Result] = {}  # in the order in which they were last asked for

    def cached(self, key: Hashable, work: Callable[[], T], basis: object = None) -> T:
        """Returns the result of `work`, and keeps it until `basis` changes or `forget` is called."""
        result = self._result_for(key, basis)
        with result.working:  # a second request waits for the first one's result, rather than slowing it
            if result.value is _NOT_WORKED_OUT:
                result.value = work()
        value: T = result.value
        return value

    def _result_for(self, key: Hashable, basis: object) -> _Result:
        """Returns the kept result or an empty new one, and drops the least recently used if there are too many."""
        with _RESULTS_LOCK:
            result = self._results.pop(key, None)
            if result is None or not result.rests_on(basis):
                result = _Result(basis)
            self._results[key] = result

            if len(self._results) > _RESULTS_KEPT:
                least_recent = next(iter(self._results))
                del self._results[least_recent]
        return result

    def forget(self) -> None:
        """Drops the cached results, here and in the inventories made from this one.

        Catalogs stay, as they rest on the disk alone. The others may rest on git or on other projects. Call this on an
        outdated inventory too: its results point back to it, so only a rare full garbage collection would free them.
        """
        with _RESULTS_LOCK:
            self._results = {key: kept for key, kept in self._results.items() if isinstance(kept.value, Catalog)}

        derived = list(self._in_other_projects.copy().values())  # another thread may be adding to it
        for reference in self._simulated:
            if simulated := reference():
                derived.append(simulated)
        self._latest_simulation = None
        for inventory in derived:
            inventory.forget()

    def after(self, plan: Plan) -> "Inventory":
        """Returns what the same discovery finds on the disk as the plan would leave it. Nothing is written."""
        if plan.is_empty:
            return self

        # A plan is simulated to check it, and then again to show it.
        operations = plan.operations
        latest = self._latest_simulation
        if latest and latest.operations == operations:
            return latest.inventory

        after = self.on(self.disk.after(plan))
        self._latest_simulation = _Simulation(operations, after)
        self._simulated.append(weakref.ref(after))
        return after

    def on(self, disk: Disk) -> "Inventory":
        """Returns the inventory of another disk, with the same agents counted as present."""
        other = Inventory(disk, self.workspace, self.agents, self.now, self.projects)
        other.present = self.present
        return other

    def at(self, project: str) -> "Inventory":
        """Returns the inventory of the same disk, for agents that start in another folder."""
        if project == self.workspace.project:
            return self
        if project not in self._in_other_projects:
            self._in_other_projects[project] = self._new_inventory_at(project)
        return self._in_other_projects[project]

    def _new_inventory_at(self, project: str) -> "Inventory":
        """Returns an inventory in which this one's agents are present, and so is any that only the project uses."""
        workspace = replace(self.workspace, project=project)
        present = []
        for agent in self.agents.values():
            if agent in self.present or agent.is_present(self.disk, workspace):
                present.append(agent)

        other = Inventory(self.disk, workspace, self.agents, self.now, self.projects)
        other.present = present
        return other

    @property
    def everywhere(self) -> "Inventory":
        """Returns the inventory in a folder with nothing of its own, which stands for every such project."""
        return self.at(os.path.join(self.workspace.home, _NO_PROJECT))

    def placed(self, agent: str) -> Mapping[SkillKey, Sequence[Placement]]:
        """Returns one agent's placements by key.

        It is quicker than `by_key`, as it needs no search for the files that the agent passes over.
        """
        if agent not in self._placed:
            found: dict[SkillKey, list[Placement]] = {}
            for placement in self.setup(agent).placements:
                found.setdefault(key_of(placement), []).append(placement)
            self._placed[agent] = found
        return self._placed[agent]

    def switches(self, agent: str) -> Switches[Any]:
        if agent not in self._switches:
            self._switches[agent] = self.agents[agent].switches(self.disk, self.workspace, self.setup(agent))
        return self._switches[agent]

    @cached_property
    def present(self) -> Sequence[Agent]:
        """Returns the agents on this machine, or the first known one if there is none."""
        known = list(self.agents.values())
        present = [agent for agent in known if agent.is_present(self.disk, self.workspace)]
        return present or known[:1]

    def setup(self, agent: str) -> Setup:
        if agent not in self._setups:
            self._setups[agent] = self.agents[agent].load(self.disk, self.workspace)
        return self._setups[agent]

    def catalog(self, agent: str, window: Window) -> Catalog:
        return self.cached((Catalog, agent, window), lambda: self.setup(agent).catalog(window, self.now))

    @cached_property
    def by_file(self) -> Mapping[str, Skill]:
        """Returns every skill by its real path, each with a key that no other has."""
        placements_by_file = self._placements_by_file()
        places_when_on = _places_when_on(self.disk, placements_by_file)

        skills = {}
        taken: set[SkillKey] = set()
        for file, found in placements_by_file.items():
            placements = by_visibility(found)
            may_have_lost_place = SUFFIX in file and file not in places_when_on
            superseded = may_have_lost_place and unparked(self.disk, placements) != file
            key = None if superseded else _key_by_name(placements)
            if key is None or key in taken:  # a plugin can give one name to a command and to a skill
                key = SkillKey(places_when_on.get(file, file))
            taken.add(key)
            skills[file] = Skill(key, file, tuple(placements), superseded)
        return skills

    def _placements_by_file(self) -> dict[str, list[Placement]]:
        placements: dict[str, list[Placement]] = defaultdict(list)
        for agent in self.present:
            setup = self.setup(agent.id)
            for placement in chain(setup.placements, setup.passed_over()):
                placements[placement.file].append(placement)
        return placements

    @cached_property
    def skills(self) -> Sequence[Skill]:
        return list(self.by_file.values())

    @cached_property
    def by_id(self) -> Mapping[str, Skill]:
        return {skill.id: skill for skill in self.skills}

    @cached_property
    def plugins(self) -> Mapping[SkillKey, Plugin]:
        """Returns the plugins that have a switch, of every agent on this machine."""
        plugins = {}
        for agent in self.present:
            for plugin in self.switches(agent.id).plugins.values():
                plugins[plugin.key] = plugin
        return plugins

    @cached_property
    def by_key(self) -> Mapping[SkillKey, Skill]:
        """Returns each skill by its own key, and by the key of each of its placements.

        Where the placements of several copies have one key, the copy that loads gets it.
        """
        candidates = []
        for skill in self.skills:
            for placement in skill.placements:
                if is_switchable(placement):
                    candidates.append((skill, placement))

        # The best come last, so that they overwrite the others.
        candidates.sort(key=_precedence, reverse=True)
        by_key = {key_of(placement): skill for skill, placement in candidates}
        for skill in self.skills:
            by_key[skill.key] = skill
        return by_key

    def subject(self, key: SkillKey) -> Skill | Plugin | None:
        """Returns the skill or the whole plugin that a key names, if it is there."""
        if not key.place:
            return self.plugins.get(key)
        if skill := self.by_id.get(key.id):
            return skill
        return self.by_key.get(key)


class _Simulation(NamedTuple):
    """Holds the inventory that a plan's operations would lead to."""

    operations: object
    inventory: Inventory


def _precedence(candidate: tuple[Skill, Placement]) -> tuple[bool, int]:
    """Returns a sort key that is lowest for the most visible placement of a skill that is not superseded."""
    skill, placement = candidate
    return skill.superseded, rank_of(placement)


def _places_when_on(disk: Disk, placements_by_file: Mapping[str, Sequence[Placement]]) -> dict[str, str]:
    """Returns, for each parked file that keeps its key, the path that it has while it is on.

    Of several parked copies from one place, the latest keeps the key. None does if a newer skill has taken the place.
    """
    parked_files = [file for file in placements_by_file if SUFFIX in file]
    latest_by_place = {}
    for file in sorted(parked_files, key=copy_number):
        place = unparked(disk, placements_by_file[file])
        latest_by_place[place] = file
    return {file: place for place, file in latest_by_place.items() if place not in placements_by_file}


def _key_by_name(placements: Sequence[Placement]) -> SkillKey | None:
    """Returns the key of a plugin's skill or a built-in, whose path changes with an update, and None for any other."""
    for placement in placements:
        if placement.source.kind is SourceKind.PLUGIN and placement.source.root:
            return key_of(placement)
        if placement.source.kind is SourceKind.BUILT_IN:
            return SkillKey(fileless(placement.agent, placement.name))
    return None
