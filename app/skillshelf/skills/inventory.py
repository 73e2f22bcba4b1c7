"""Every skill that any agent reaches, on one state of the disk."""

import hashlib
import os
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

from skillshelf.skills import editing
from skillshelf.skills.agent import Agent, Loadout
from skillshelf.skills.catalog import Catalog, Window
from skillshelf.skills.disk import Disk
from skillshelf.skills.errors import RefusalError
from skillshelf.skills.parking import SUFFIX, copy_number, follow, unparked
from skillshelf.skills.placement import ENABLED, RANK, Placement, SourceKind, State
from skillshelf.skills.plan import Plan
from skillshelf.skills.planned_disk import PlannedDisk
from skillshelf.skills.switches import Switches
from skillshelf.skills.workspace import Workspace

_CATALOGS_KEPT = 32


@dataclass(frozen=True, eq=False, slots=True)
class Skill:
    """One real file. A link to it is a second placement, never a second skill."""

    id: str  # the same whether the skill is on or off
    file: str
    placements: tuple[Placement, ...]  # the most visible first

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


class Inventory:
    """Immutable. Each part is worked out when first asked for, so a command pays only for what it shows."""

    def __init__(self, disk: Disk, workspace: Workspace, agents: Mapping[str, Agent], now: float) -> None:
        self.disk = disk
        self.workspace = workspace
        self.agents = agents
        self.now = now
        self._loadouts: dict[str, Loadout] = {}
        self._catalogs: dict[tuple[str, Window], Catalog] = {}
        self._switches: dict[str, Switches[Any]] = {}
        self._latest_after: tuple[object, Inventory] | None = None

    def after(self, plan: Plan) -> "Inventory":
        """The what-if: the same discovery, on the disk as the plan would leave it."""
        steps, latest = (plan.moves, plan.edits), self._latest_after
        if latest and latest[0] == steps:  # a plan is simulated to check it, and then again to show it
            return latest[1]
        writes = {
            file: content
            for file, edits in editing.by_file(plan.edits).items()
            if (content := editing.edited(editing.content_of(self.disk, file), edits)[0]) is not None
        }
        after = Inventory(PlannedDisk(self.disk, plan.moves, writes), self.workspace, self.agents, self.now)
        self._latest_after = steps, after
        return after

    def switches(self, agent: str) -> Switches[Any]:
        if agent not in self._switches:
            switches: Switches[Any] = self.agents[agent].part(Switches) or Switches()
            self._switches[agent] = switches.bound(self.disk, self.workspace, self.loadout(agent))
        return self._switches[agent]

    @cached_property
    def present(self) -> Sequence[Agent]:
        """The agents on this machine; the first known one if there is none."""
        known = list(self.agents.values())
        return [agent for agent in known if agent.is_present(self.disk, self.workspace)] or known[:1]

    def loadout(self, agent: str) -> Loadout:
        if agent not in self._loadouts:
            self._loadouts[agent] = self.agents[agent].load(self.disk, self.workspace)
        return self._loadouts[agent]

    def catalog(self, agent: str, window: Window) -> Catalog:
        if (catalog := self._catalogs.get((agent, window))) is None:
            if len(self._catalogs) >= _CATALOGS_KEPT:
                self._catalogs.clear()
            catalog = self._catalogs[agent, window] = self.loadout(agent).catalog(window, self.now)
        return catalog

    @cached_property
    def by_file(self) -> Mapping[str, Skill]:
        placements: dict[str, list[Placement]] = defaultdict(list)
        for agent in self.present:
            loadout = self.loadout(agent.id)
            for placement in (*loadout.placements, *loadout.passed_over()):
                placements[placement.file].append(placement)
        # A parked copy keeps its id, unless a newer skill has taken its old place.
        parked = sorted((file for file in placements if SUFFIX in file), key=copy_number)
        heirs = {unparked(self.disk, placements[file]): file for file in parked}
        places = {file: place for place, file in heirs.items() if place not in placements}
        skills = {}
        for file, found in placements.items():
            if len(found) > 1:
                found.sort(key=lambda placement: RANK[placement.state])
            skills[file] = Skill(short_id(places.get(file, file)), file, tuple(found))
        return skills

    @cached_property
    def skills(self) -> Sequence[Skill]:
        return list(self.by_file.values())

    @cached_property
    def by_id(self) -> Mapping[str, Skill]:
        return {skill.id: skill for skill in self.skills}

    def find(self, name_or_path: str, prefer_off: bool = False, agent: str | None = None) -> Skill:
        """The one skill that a user means. Copies that never load count only when nothing else has the name."""
        named = [s for s in self.skills if any(name_or_path in (p.name, p.alias or None) for p in s.placements)]
        named = [s for s in named if agent and s.placement(agent)] or named
        real = [s for s in named if s.placements[0].state is not State.NOT_LOADED] or named
        found = [s for s in real if any(p.state is State.OFF for p in s.placements)] if prefer_off else []
        found = found or [s for s in real if s.enabled] or real or self._at_path(name_or_path)
        if not found:
            raise RefusalError(f"No skill has the name or path “{name_or_path}”.")
        if len({unparked(self.disk, s.placements) for s in found}) == 1:  # one skill, or copies parked from one place
            return max(found, key=lambda skill: copy_number(skill.file))
        candidates = "".join(f"\n  {self.workspace.shorten(skill.file)}" for skill in found)
        raise RefusalError(f"“{name_or_path}” names {len(found)} skills. Give the path of one:{candidates}")

    def _at_path(self, typed: str) -> list[Skill]:
        path = self.workspace.absolute(typed, os.getcwd())
        candidates = (path, os.path.join(path, "SKILL.md"))
        files, moved = set(map(self.disk.resolve, candidates)), {follow(self.disk, c) for c in candidates}
        return [skill for skill in self.skills if skill.file in files] or [
            skill for skill in self.skills if skill.file in moved and any(p.parked for p in skill.placements)
        ]


@lru_cache(maxsize=50_000)
def short_id(path: str) -> str:
    """Routes and forms carry these, never paths."""
    return hashlib.blake2b(os.fsencode(path), digest_size=6).hexdigest()
