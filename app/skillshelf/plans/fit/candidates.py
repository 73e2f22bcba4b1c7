"""Lists every switch that could make room, from the least disruptive to the most."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from enum import Enum
from functools import cached_property
from typing import NamedTuple

from skillshelf.analysis.advice import advice_for, pack_name
from skillshelf.analysis.duplicates import Cluster, Duplicates, Kinship, Redundant, find_duplicates
from skillshelf.analysis.view import View
from skillshelf.model.fit_model import FitModel
from skillshelf.model.inventory import Skill
from skillshelf.model.placement import ENABLED, WITH_TEXT, State
from skillshelf.model.plan import Target
from skillshelf.model.switches import Plugin
from skillshelf.plans.switching.requests import supported_targets


class Tier(Enum):
    """The kinds of step, in the order in which they are used, each with its heading."""

    NEEDED = "First, so that the chosen skills can be described"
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
    """Knows what each listed skill and plugin of one view can be switched to, and what that would give up."""

    def __init__(self, view: View, model: FitModel, kept: Collection[Skill], here: bool) -> None:
        """`kept` holds the skills that no step may touch. With `here`, every step is for this project alone."""
        self.view = view
        self.model = model
        self.here = here
        self.advice = advice_for(view, here)
        self._kept = kept
        self._switches = view.inventory.switches(view.agent.id)
        self._entries = {view.inventory.by_file[file]: entry for file, entry in view.catalog.by_file.items()}
        self._must_stay_loadable = self.advice.needed_by_others(kept)

        self.members: dict[Plugin, list[Skill]] = defaultdict(list)  # the skills that are on, listed or not
        self._shadowed: dict[str, list[Skill]] = defaultdict(list)  # by name
        for placement in view.setup.placements:
            skill = view.inventory.by_file[placement.file]
            plugin = self._switches.plugins.get(placement.source.plugin)
            if plugin and placement.state in ENABLED and skill not in self.members[plugin]:
                self.members[plugin].append(skill)
            if placement.state is State.SHADOWED and skill not in self._entries:
                self._shadowed[placement.name].append(skill)

    def beyond_project(self) -> list[Skill]:
        """Returns the listed skills that a trim for this project cannot switch, and one for every project could."""
        if not self.here:
            return []
        inventory = self.view.inventory
        reachable = {file for candidate in self._all(refused=()) for file in candidate.files}
        found = []
        for skill in self._entries:
            if skill.file in reachable or skill in self._kept or self._targets[skill]:
                continue
            if supported_targets(inventory, skill, self.view.agent.id):
                found.append(skill)
        return found

    def shadowed_by(self, skill: Skill) -> Sequence[Skill]:
        """Returns the namesakes that would take the skill's line if it went off alone."""
        return self._shadowed.get(self._entries[skill].placement.name, ())

    def listed(self, plugin: Plugin) -> list[Skill]:
        return [skill for skill in self.members[plugin] if skill in self._entries]

    def uses(self, subject: Skill | Plugin) -> int:
        skills = self.members[subject] if isinstance(subject, Plugin) else [subject]
        return sum(map(self.advice.weight, skills))

    def frees(self, candidate: Candidate) -> int:
        return sum(self.model.frees(file, candidate.target) for file in candidate.files)

    def whole_plugin(self, plugin: Plugin) -> Candidate:
        files = tuple(skill.file for skill in self.listed(plugin))
        return Candidate(self._tier_with_plugin(plugin), plugin, Target.OFF, files, root=plugin.name)

    def _tier_with_plugin(self, subject: Skill | Plugin) -> Tier:
        """Returns the tier of a step that takes a whole plugin off."""
        return Tier.USED_OFF if self.uses(subject) else Tier.PLUGIN

    def in_order(self, refused: Collection[str]) -> list[Candidate]:
        """Returns the candidates that free room, without the skills and plugins whose ids are among `refused`.

        Within a tier the least used go first, and then the pack that frees the most, which makes for few decisions.
        """
        candidates = [candidate for candidate in self._all(refused) if self.frees(candidate) > 0]
        packs = {candidate.subject: pack_name(self.view, candidate.subject) for candidate in candidates}
        freed_by_pack = Counter[tuple[Tier, str]]()
        for candidate in candidates:
            freed_by_pack[candidate.tier, packs[candidate.subject]] += self.frees(candidate)

        def disruption(candidate: Candidate) -> tuple[int, int, int, str, int]:
            pack = packs[candidate.subject]
            uses = self.uses(candidate.subject)
            return ORDER[candidate.tier], uses, -freed_by_pack[candidate.tier, pack], pack, -self.frees(candidate)

        return sorted(candidates, key=disruption)

    def _all(self, refused: Collection[str]) -> Iterator[Candidate]:
        free = {skill for skill in self._entries if skill not in self._kept and skill.id not in refused}
        staying = self._must_stay_loadable.union(self._kept)
        held_back: set[Skill] = set()
        for plugin in self.members:
            listed = self.listed(plugin)
            if plugin.id in refused:
                free.difference_update(listed)
            elif not listed or not free.issuperset(listed) or not staying.isdisjoint(self.members[plugin]):
                continue  # some skill stays, and so does the plugin
            elif not all(Target.OFF in self._targets[skill] for skill in listed):
                free.difference_update(listed)
                yield self.whole_plugin(plugin)
            elif len(listed) == len(self.members[plugin]) and self._switches.plugin_extras(plugin):
                # The plugin would go with its last skill, hooks and servers and all, so that one goes late.
                held_back.add(min(listed, key=self._best_to_keep))

        for skill in self._entries:
            if skill in held_back:
                yield self._candidate(self._tier_with_plugin(skill), skill, Target.OFF)
            elif skill in free:
                yield from self._as_copy(skill)
                yield from self.for_skill(skill)

    def _best_to_keep(self, skill: Skill) -> tuple[int, int]:
        """Returns a sort key that puts the most used first, and of those the one that takes the least room."""
        return -self.uses(skill), self.model.frees(skill.file, Target.OFF)

    def for_skill(self, skill: Skill) -> Iterator[Candidate]:
        """Yields name only, and then the mildest way out of the catalog, where the skill can have them."""
        targets = self._targets[skill]
        if Target.NAME_ONLY in targets:
            yield self._candidate(self._tier(skill, Target.NAME_ONLY), skill, Target.NAME_ONLY)
        if skill in self._must_stay_loadable:
            return
        for target in (Target.MANUAL_ONLY, Target.OFF):  # off frees no more than manual only
            if target in targets:
                yield self._candidate(self._tier(skill, target), skill, target)
                return

    def _tier(self, skill: Skill, target: Target) -> Tier:
        stays_listed = target is Target.NAME_ONLY
        if not self.advice.is_unused(skill):
            is_cut = self._entries[skill].state not in WITH_TEXT
            return Tier.ALREADY_CUT if stays_listed and is_cut else _USED[target]
        if skill.built_in:
            return Tier.BUILT_IN_NAME if stays_listed else Tier.BUILT_IN
        return _UNUSED[target]

    def _as_copy(self, skill: Skill) -> Iterator[Candidate]:
        """Yields the step that switches the skill off in favour of its copy, if that is possible."""
        copy = self._copies.get(skill)
        if not copy or skill in self._must_stay_loadable:
            return
        if self.shadowed_by(skill) or Target.OFF not in self._targets[skill]:
            return
        if copy.exact:
            yield self._candidate(Tier.COPY, skill, Target.OFF, kept=copy.kept)
        elif self.advice.is_unused(skill):
            yield self._candidate(Tier.NEAR_COPY, skill, Target.OFF, kept=copy.kept)

    def _candidate(self, tier: Tier, skill: Skill, target: Target, kept: Skill | None = None) -> Candidate:
        root = self._entries[skill].placement.source.root
        return Candidate(tier, skill, target, files=(skill.file,), root=root, kept=kept)

    @cached_property
    def _targets(self) -> Mapping[Skill, Sequence[Target]]:
        inventory = self.view.inventory
        return {skill: supported_targets(inventory, skill, self.view.agent.id, self.here) for skill in self._entries}

    @cached_property
    def _copies(self) -> Mapping[Skill, Redundant]:
        """Returns the near copies and the spare ones whose stand-in is listed."""
        clusters = [self._around_kept(cluster) for cluster in find_duplicates(self.view).clusters]
        duplicates = Duplicates(clusters)
        return {copy.skill: copy for copy in (*duplicates.near, *duplicates.spare) if copy.kept in self._entries}

    def _around_kept(self, cluster: Cluster) -> Cluster:
        """Returns the cluster with a kept skill as the copy that stays, as one that is only chosen has no pin yet."""
        if cluster.kind is Kinship.SAME_NAME:
            return cluster
        for skill in cluster.skills:
            if skill in self._kept and skill in self._entries:
                return cluster.keeping(skill)
        return cluster
