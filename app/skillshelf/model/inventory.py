"""Every skill that any agent reaches, on one state of the disk."""

import os
import threading
import weakref
from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

from skillshelf.model.agent import Agent
from skillshelf.model.agent_setup import Setup, Workspace
from skillshelf.model.catalog import Catalog, Window
from skillshelf.model.disk import Disk
from skillshelf.model.keys import SkillKey, key_of
from skillshelf.model.parking import SUFFIX, copy_number, unparked
from skillshelf.model.placement import ENABLED, RANK, Placement, SourceKind, fileless, is_switchable
from skillshelf.model.plan import Plan
from skillshelf.model.switches import Plugin, Switches

T = TypeVar("T")

_RESULTS_KEPT = 96
_NO_PROJECT = "no project of its own"
_KEEPING = threading.Lock()
_UNKNOWN: Any = object()


@dataclass(frozen=True, eq=False, slots=True)
class Skill:
    """One real file. A link to it is a second placement, never a second skill."""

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
        return next((placement for placement in self.placements if placement.agent == agent), None)


@dataclass
class _Result:
    basis: object
    value: Any = _UNKNOWN
    working: threading.RLock = field(default_factory=threading.RLock)

    def has(self, basis: object) -> bool:
        return self.basis is basis or self.basis == basis


class Projects(NamedTuple):
    """The user's known projects, with a disk on which to look into them without having each one watched."""

    folders: Sequence[str]
    disk: Disk


class Inventory:
    """Immutable. Each part is worked out when first asked for, so a command pays only for what it shows."""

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
        self._elsewhere: dict[str, Inventory] = {}
        self._setups: dict[str, Setup] = {}
        self._switches: dict[str, Switches[Any]] = {}
        self._latest_after: tuple[object, Inventory] | None = None
        self._simulated: list[weakref.ref[Inventory]] = []
        self._placed: dict[str, dict[SkillKey, list[Placement]]] = {}
        self._results: dict[Hashable, _Result] = {}

    def cached(self, key: Hashable, work: Callable[[], T], basis: object = None) -> T:
        """Keeps a result while `basis` stays the same, until `forget`."""
        with _KEEPING:
            result = self._results.pop(key, None)
            self._results[key] = result = result if result and result.has(basis) else _Result(basis)
            if len(self._results) > _RESULTS_KEPT:
                del self._results[next(iter(self._results))]  # the one that was asked for longest ago
        with result.working:  # a second request waits for the first one's result, rather than slowing it
            if result.value is _UNKNOWN:
                result.value = work()
        value: T = result.value
        return value

    def forget(self) -> None:
        """Drops every result but the catalogs, which rest on the disk alone. Others may rest on git or other projects.

        Also for one that is out of date: results point back to it, so only a rare full collection would free them.
        """
        with _KEEPING:
            self._results = {key: kept for key, kept in self._results.items() if isinstance(kept.value, Catalog)}
        others = [*self._elsewhere.copy().values(), *filter(None, (other() for other in self._simulated))]
        self._latest_after = None
        for other in others:
            other.forget()

    def after(self, plan: Plan) -> "Inventory":
        """The what-if: the same discovery, on the disk as the plan would leave it."""
        if plan.is_empty:
            return self
        steps, latest = plan.operations, self._latest_after
        if latest and latest[0] == steps:  # a plan is simulated to check it, and then again to show it
            return latest[1]
        after = self.on(self.disk.after(plan))
        self._latest_after = steps, after
        self._simulated.append(weakref.ref(after))
        return after

    def on(self, disk: Disk) -> "Inventory":
        other = Inventory(disk, self.workspace, self.agents, self.now, self.projects)
        other.present = self.present
        return other

    def at(self, project: str) -> "Inventory":
        """The same disk, for agents that start in another folder."""
        if project == self.workspace.project:
            return self
        if project not in self._elsewhere:
            other = Inventory(self.disk, replace(self.workspace, project=project), self.agents, self.now, self.projects)
            found = (a for a in self.agents.values() if a in self.present or a.is_present(self.disk, other.workspace))
            other.present, self._elsewhere[project] = list(found), other
        return self._elsewhere[project]

    @property
    def everywhere(self) -> "Inventory":
        """In a folder with nothing of its own, which stands for every such project."""
        return self.at(os.path.join(self.workspace.home, _NO_PROJECT))

    def placed(self, agent: str) -> Mapping[SkillKey, Sequence[Placement]]:
        """Quicker than `by_key`, as it needs no search for the files that the agent passes over."""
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
        """The agents on this machine; the first known one if there is none."""
        known = list(self.agents.values())
        return [agent for agent in known if agent.is_present(self.disk, self.workspace)] or known[:1]

    def setup(self, agent: str) -> Setup:
        if agent not in self._setups:
            self._setups[agent] = self.agents[agent].load(self.disk, self.workspace)
        return self._setups[agent]

    def catalog(self, agent: str, window: Window) -> Catalog:
        return self.cached((Catalog, agent, window), lambda: self.setup(agent).catalog(window, self.now))

    @cached_property
    def by_file(self) -> Mapping[str, Skill]:
        placements: dict[str, list[Placement]] = defaultdict(list)
        for agent in self.present:
            setup = self.setup(agent.id)
            for placement in (*setup.placements, *setup.passed_over()):
                placements[placement.file].append(placement)
        # A parked copy keeps its key, unless a newer skill has taken its old place.
        parked = sorted((file for file in placements if SUFFIX in file), key=copy_number)
        replacements = {unparked(self.disk, placements[file]): file for file in parked}
        places = {file: place for place, file in replacements.items() if place not in placements}
        skills, taken = {}, set[SkillKey]()
        for file, found in placements.items():
            if len(found) > 1:
                found.sort(key=lambda placement: RANK[placement.state])
            superseded = SUFFIX in file and file not in places and unparked(self.disk, found) != file
            key = None if superseded else _key_by_name(found)
            if key is None or key in taken:  # a plugin can give one name to a command and to a skill
                key = SkillKey(places.get(file, file))
            taken.add(key)
            skills[file] = Skill(key, file, tuple(found), superseded)
        return skills

    @cached_property
    def skills(self) -> Sequence[Skill]:
        return list(self.by_file.values())

    @cached_property
    def by_id(self) -> Mapping[str, Skill]:
        return {skill.id: skill for skill in self.skills}

    @cached_property
    def plugins(self) -> Mapping[SkillKey, Plugin]:
        return {plugin.key: plugin for agent in self.present for plugin in self.switches(agent.id).plugins.values()}

    @cached_property
    def by_key(self) -> Mapping[SkillKey, Skill]:
        """By its own key, and by that of each way to it. Of several copies, the one that loads has the key."""
        ways = [(p, skill) for skill in self.skills for p in skill.placements if is_switchable(p)]
        ways.sort(key=lambda way: (way[1].superseded, RANK[way[0].state]), reverse=True)
        return {key_of(p): skill for p, skill in ways} | {skill.key: skill for skill in self.skills}

    def subject(self, key: SkillKey) -> Skill | Plugin | None:
        return self.by_id.get(key.id) or self.by_key.get(key) if key.place else self.plugins.get(key)


def _key_by_name(placements: Sequence[Placement]) -> SkillKey | None:
    """For a skill whose path is the agent's to choose, and changes with an update."""
    for placement in placements:
        if placement.source.kind is SourceKind.PLUGIN and placement.source.root:
            return key_of(placement)
        if placement.source.kind is SourceKind.BUILT_IN:
            return SkillKey(fileless(placement.agent, placement.name))
    return None
