"""How much each skill is used, from the logs of every agent and from the agents' own counts."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from skillshelf.analysis.contents.named_paths import NamedPaths
from skillshelf.disk.git import repository_folders
from skillshelf.model.disk import Disk, Kind, is_within
from skillshelf.model.inventory import Inventory, Skill
from skillshelf.model.keys import SkillKey
from skillshelf.model.logs import LoggedSkill, RefusedCall, Tally, UsageHistory
from skillshelf.model.parking import unparked
from skillshelf.model.placement import ENABLED, RANK, Placement, SourceKind
from skillshelf.model.wording import ago, count, no_use_seen, sentence_case


class SkillUsage(NamedTuple):
    uses: int  # can exceed typed plus chosen: an agent's own count reaches back before its logs
    typed: int
    chosen: int
    last_used: float | None
    since: float | None  # how far back the records reach
    described: bool | None  # whether its description ever reached a model; None where no log can tell
    tallies: Sequence[Tally]
    refused: Sequence[RefusedCall] = ()  # calls that did not start it, which are no uses
    hook: str = ""  # the one that loads it as each conversation starts, which no log counts

    @property
    def is_wanted(self) -> bool:
        """Something asks for it, even if no use was seen."""
        return bool(self.uses or self.refused or self.hook)

    @property
    def least_uses(self) -> int:
        """For weighing skills against each other: one that a hook loads has at least one."""
        return max(self.uses, int(bool(self.hook)))


class Usage:
    def __init__(self, inventory: Inventory, history: UsageHistory) -> None:
        self.history = history
        self._inventory = inventory
        self._ours: dict[str, bool] = {}

    def of(self, skill: Skill) -> SkillUsage:
        tallies = self._tallies.get(skill.key, ())
        uses = {placement.agent: 0 for placement in skill.placements}
        since = max(filter(None, map(self.since, uses)), default=None)
        described = any(self.was_described(skill, agent) for agent in uses) or (
            None if self.history.starts.keys().isdisjoint(uses) else False
        )
        refused = self._refused.get(skill.key, ())
        typed, chosen, last = 0, 0, 0.0
        for tally in tallies:
            uses[tally.subject.agent] = uses.get(tally.subject.agent, 0) + tally.uses
            typed, chosen = (typed + tally.uses, chosen) if tally.typed else (typed, chosen + tally.uses)
            last = max(last, tally.last)
        for placement in skill.placements:
            if placement.uses and self._named[placement.agent, placement.name].file == skill.file:
                # An agent's count and its logs hold the same uses, so they are never added.
                uses[placement.agent] = max(uses[placement.agent], own := self.own_count(skill, placement))
                last = max(last, min(placement.last_used or 0, self._inventory.now) if own else 0)
        hook = self._hooks.get(skill.file, "")
        return SkillUsage(sum(uses.values()), typed, chosen, last or None, since, described, tallies, refused, hook)

    def own_count(self, skill: Skill, placement: Placement) -> int:
        """The agent's, less the calls that it counted and that then failed to start the skill."""
        calls = self._refused.get(skill.key, ())
        return max(0, placement.uses - sum(call.failed and call.subject.agent == placement.agent for call in calls))

    def was_described(self, skill: Skill, agent: str) -> bool:
        """Whether a logged conversation of the agent was sent its description, and not only a namesake's."""
        if (agent, skill.key) not in self._described:
            return False
        in_project = all(placement.source.kind is SourceKind.PROJECT for placement in skill.placements)
        return not in_project or self._has_own_logs

    @cached_property
    def _has_own_logs(self) -> bool:
        return any(map(self._is_ours, filter(None, self.history.projects)))

    def verdict(self, skill: Skill) -> str:
        """A sentence or two on the skill's use, which claim no more than the records show."""
        usage = self.of(skill)
        hook = f"{usage.hook} loads it at each start." if usage.hook else ""
        refused = f"{count(len(usage.refused), 'call')} did not start it." if usage.refused else ""
        seen = "" if hook and not usage.uses else self._seen(skill, usage)
        return " ".join(filter(None, [hook, seen, refused]))

    def _seen(self, skill: Skill, usage: SkillUsage) -> str:
        if usage.uses:
            ways = ((usage.typed, "typed"), (usage.chosen, "chosen by the model"))
            logged = " and ".join(f"{number:,} {way}" for number, way in ways if number)
            last = f", last {ago(usage.last_used, self._inventory.now)}" if usage.last_used else ""
            return f"Used {count(usage.uses, 'time')}{last}." + (f" The logs show {logged}." if logged else "")
        sentences = [sentence_case(no_use_seen(usage.since)) + "."]
        if not self.history.complete:
            sentences.append("Some logs are not read yet.")
        elif usage.described and not usage.refused:
            sentences.append("The model was shown its description, and did not choose it.")
        elif usage.described is False:
            sentences.append("No logged conversation showed the model its description.")
        agents = {self._inventory.agents[p.agent].title for p in skill.placements if p.state in ENABLED}
        if unlogged := sorted(agents.intersection(self.unlogged_agents)):
            sentences.append(f"Uses in {', '.join(unlogged)} cannot be seen.")
        return " ".join(sentences)

    def since(self, agent: str) -> float | None:
        return self._starts.get(agent)

    def owner(self, subject: LoggedSkill, project: str = "") -> SkillKey | None:
        """The skill that a log of this project means, if that is still there."""
        skills, named = self._inventory.by_file, self._named.get((subject.agent, subject.name))
        if not subject.file:
            if named and named.source.kind is SourceKind.PROJECT and project and not self._is_ours(project):
                return None  # another project's namesake
            return skills[named.file].key if named else None
        if skill := skills.get(subject.file) or self._inventory.by_key.get(SkillKey(subject.file)):
            return skill.key
        # Its plugin was updated into another folder, or it is parked in there.
        file = self._parked.get(subject.file) or (named.file if named and named.source.plugin else "")
        return skills[file].key if file else None

    def _is_ours(self, project: str) -> bool:
        """A worktree may be gone by now, so a folder counts as another project only while it is there."""
        if project not in self._ours:
            disk, own = self._disk, self._inventory.workspace.project
            tops = [repository_folders(disk, folder)[-1] for folder in (own, project)]
            self._ours[project] = is_within(tops[1], tops[0]) or disk.kind(project) is not Kind.FOLDER
        return self._ours[project]

    @cached_property
    def _disk(self) -> Disk:
        return self._inventory.projects().disk

    @cached_property
    def unlogged_agents(self) -> Sequence[str]:
        return [agent.title for agent in self._inventory.present if not agent.logs]

    @cached_property
    def _placements(self) -> Sequence[Placement]:
        return [p for agent in self._inventory.present for p in self._inventory.setup(agent.id).placements]

    @cached_property
    def _named(self) -> Mapping[tuple[str, str], Placement]:
        """Among namesakes, the uses go to the one that the agent would run."""
        placements = sorted(self._placements, key=lambda placement: RANK[placement.state])[::-1]
        return {(p.agent, p.alias): p for p in placements if p.alias} | {(p.agent, p.name): p for p in placements}

    @cached_property
    def _parked(self) -> Mapping[str, str]:
        return {unparked(self._inventory.disk, [p]): p.file for p in self._placements if p.parked}

    @cached_property
    def _starts(self) -> Mapping[str, float]:
        """An agent was already counting when it counted its oldest last use."""
        starts = dict(self.history.starts)
        for placement in self._placements:
            if 0 < (placement.last_used or 0) < starts.get(placement.agent, self._inventory.now):
                starts[placement.agent] = placement.last_used or 0
        return starts

    @cached_property
    def _tallies(self) -> Mapping[SkillKey | None, Sequence[Tally]]:
        tallies = defaultdict(list)
        for tally in self.history.tallies:
            tallies[self.owner(tally.subject, tally.project)].append(tally)
        return tallies

    @cached_property
    def _refused(self) -> Mapping[SkillKey | None, Sequence[RefusedCall]]:
        calls = defaultdict(list)
        for call in self.history.refused:
            calls[self.owner(call.subject, call.project)].append(call)
        return calls

    @cached_property
    def _described(self) -> set[tuple[str, SkillKey | None]]:
        return {(subject.agent, self.owner(subject, project)) for subject, project in self.history.described}

    @cached_property
    def _hooks(self) -> Mapping[str, str]:
        """By real path, the files that a start hook names."""
        inventory = self._inventory
        hooks = [hook for agent in inventory.present for hook in agent.checks.start_hooks(inventory.setup(agent.id))]
        reached = NamedPaths(self._disk, inventory.workspace).reached(hooks) if hooks else ()
        return {self._disk.resolve(path): what for what, path in reached}
