"""Every switch that could make room, from the least disruptive to the most."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from enum import Enum
from functools import cached_property
from typing import NamedTuple

from skillshelf.analysis.duplicates import Duplicates, Kinship, Redundant, find_duplicates
from skillshelf.analysis.view import View
from skillshelf.model.fit_model import FitModel
from skillshelf.model.inventory import Skill
from skillshelf.model.keys import short_id
from skillshelf.model.placement import ENABLED, WITH_TEXT, State
from skillshelf.model.plan import Target
from skillshelf.model.switches import Plugin
from skillshelf.plans.fit.packs import pack_name
from skillshelf.plans.switching.requests import supported_targets


class Tier(Enum):
    """In the order in which they are used, each with its heading."""

    NEEDED = "First, so that the pins can be described"
    COPY = "Switch off spare copies"
    NEAR_COPY = "Switch off near copies"
    UNUSED_NAME = "No use seen: name only"
    ALREADY_CUT = "In use, and already cut: name only"
    UNUSED_MANUAL = "No use seen: manual only"
    UNUSED_OFF = "No use seen: off"
    PLUGIN = "Switch off whole plugins"
    BUILT_IN_NAME = "Built-ins: name only"
    BUILT_IN = "Built-ins: out of the catalog"
    USED_NAME = "In use: name only"
    USED_MANUAL = "In use: manual only"
    USED_OFF = "In use: off"


ORDER = {tier: number for number, tier in enumerate(Tier)}
_UNUSED = {Target.NAME_ONLY: Tier.UNUSED_NAME, Target.MANUAL_ONLY: Tier.UNUSED_MANUAL, Target.OFF: Tier.UNUSED_OFF}
_USED = {Target.NAME_ONLY: Tier.USED_NAME, Target.MANUAL_ONLY: Tier.USED_MANUAL, Target.OFF: Tier.USED_OFF}


class Candidate(NamedTuple):
    tier: Tier
    subject: Skill | Plugin
    target: Target
    files: tuple[str, ...]  # of the entries that it changes
    root: str  # where they come from
    kept: Skill | None = None  # the copy that stands in for it


class Candidates:
    def __init__(self, view: View, model: FitModel, pins: Collection[Skill]) -> None:
        self.view, self.model = view, model
        self._pins = pins
        self._switches = view.inventory.switches(view.agent.id)
        self._entries = {view.inventory.by_file[file]: entry for file, entry in view.catalog.by_file.items()}
        self.members: dict[Plugin, list[Skill]] = defaultdict(list)  # the skills that are on, listed or not
        self._shadowed: dict[str, list[Skill]] = defaultdict(list)
        for placement in view.setup.placements:
            skill = view.inventory.by_file[placement.file]
            if placement.state in ENABLED and (plugin := self._switches.plugins.get(placement.source.plugin)):
                self.members[plugin].append(skill)
            if placement.state is State.SHADOWED and skill not in self._entries:
                self._shadowed[placement.name].append(skill)
        self.uses = {skill: view.usage.of(skill).least_uses for skill in self._entries}

    def replacements(self, skill: Skill) -> Sequence[Skill]:
        """Shadowed namesakes, which would take its line if it went off alone."""
        return self._shadowed.get(self._entries[skill].placement.name, ())

    def pack(self, subject: Skill | Plugin) -> str:
        return pack_name(self.view, subject)

    def listed(self, plugin: Plugin) -> list[Skill]:
        return [skill for skill in dict.fromkeys(self.members[plugin]) if skill in self._entries]

    def plugin_uses(self, plugin: Plugin) -> int:
        return sum(self.view.usage.of(skill).least_uses for skill in set(self.members[plugin]))

    def whole_plugin(self, plugin: Plugin) -> Candidate:
        files = tuple(skill.file for skill in self.listed(plugin))
        return Candidate(
            Tier.USED_OFF if self.plugin_uses(plugin) else Tier.PLUGIN, plugin, Target.OFF, files, plugin.name
        )

    def frees(self, option: Candidate) -> int:
        return sum(self.model.frees(file, option.target) for file in option.files)

    def in_order(self, spared: Collection[str]) -> list[Candidate]:
        """Within a tier the least used go first, and then the pack that frees the most, which makes for few decisions.

        `spared` holds ids of skills, plugins and packs, and names of tiers, that must not be used.
        """
        found: list[Candidate] = []
        open_skills = {s for s in self._entries if s not in self._pins and s.id not in spared}
        open_skills = {s for s in open_skills if short_id(self.pack(s)) not in spared}
        last_ones: set[Skill] = set()
        for plugin, members in self.members.items():
            listed = self.listed(plugin)
            if plugin.id in spared or short_id(plugin.name) in spared:
                open_skills.difference_update(listed)
            elif not listed or not open_skills.issuperset(listed):
                continue
            elif not all(Target.OFF in self._targets[skill] for skill in listed):
                open_skills.difference_update(listed)
                found.append(self.whole_plugin(plugin))
            elif len(listed) == len(set(members)) and (
                Tier.PLUGIN.name in spared or self._switches.plugin_extras(plugin)
            ):
                # The plugin would go with its last skill, hooks and servers and all, so that one is held back.
                last_ones.add(min(listed, key=lambda s: (-self.uses[s], self.model.frees(s.file, Target.OFF))))
        for skill in self._entries:
            if skill in last_ones:
                found.append(self._candidate(Tier.USED_OFF if self.uses[skill] else Tier.PLUGIN, skill, Target.OFF))
            elif skill in open_skills:
                found += [*self._as_copy(skill), *self.for_skill(skill)]

        by_pack = Counter[tuple[Tier, str]]()
        for option in found:
            by_pack[option.tier, self.pack(option.subject)] += self.frees(option)

        def disruption(option: Candidate) -> tuple[object, ...]:
            subject, pack = option.subject, self.pack(option.subject)
            uses = self.plugin_uses(subject) if isinstance(subject, Plugin) else self.uses[subject]
            return ORDER[option.tier], uses, -by_pack[option.tier, pack], pack, -self.frees(option)

        return sorted((r for r in found if r.tier.name not in spared and self.frees(r) > 0), key=disruption)

    def for_skill(self, skill: Skill) -> Iterator[Candidate]:
        """Off frees no more than manual only, so it is offered only where that is not."""
        entry, targets = self._entries[skill], self._targets[skill]
        leaving = next((target for target in (Target.MANUAL_ONLY, Target.OFF) if target in targets), None)
        for target in filter(None, (Target.NAME_ONLY if Target.NAME_ONLY in targets else None, leaving)):
            if not self.uses[skill] and skill.built_in:
                tier = Tier.BUILT_IN_NAME if target is Target.NAME_ONLY else Tier.BUILT_IN
            elif not self.uses[skill]:
                tier = _UNUSED[target]
            else:
                cut = target is Target.NAME_ONLY and entry.state not in WITH_TEXT
                tier = Tier.ALREADY_CUT if cut else _USED[target]
            yield self._candidate(tier, skill, target)

    def _as_copy(self, skill: Skill) -> Iterator[Candidate]:
        copy = self._copies.get(skill)
        if (
            not copy
            or copy.kept not in self._entries
            or self.replacements(skill)
            or Target.OFF not in self._targets[skill]
        ):
            return
        if copy.exact or not self.uses[skill]:
            yield self._candidate(Tier.COPY if copy.exact else Tier.NEAR_COPY, skill, Target.OFF)._replace(
                kept=copy.kept
            )

    def _candidate(self, tier: Tier, skill: Skill, target: Target) -> Candidate:
        return Candidate(tier, skill, target, (skill.file,), self._entries[skill].placement.source.root)

    @cached_property
    def _targets(self) -> Mapping[Skill, Sequence[Target]]:
        return {skill: supported_targets(self.view.inventory, skill, self.view.agent.id) for skill in self._entries}

    @cached_property
    def _copies(self) -> Mapping[Skill, Redundant]:
        """A pinned copy is the one to keep."""
        clusters = [
            cluster.keeping(pin) if (pin := next((s for s in cluster.skills if s in self._pins), None)) else cluster
            for cluster in find_duplicates(self.view).clusters
            if cluster.kind is not Kinship.SAME_NAME and sum(skill in self._entries for skill in cluster.skills) > 1
        ]
        return {copy.skill: copy for copy in Duplicates(clusters).redundant}
