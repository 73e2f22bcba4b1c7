"""How much each skill is used, from the logs of every agent and from the agents' own counts."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from skillshelf.disk.git import repository_folders
from skillshelf.model.disk import Disk, Kind, is_within
from skillshelf.model.inventory import Inventory, Skill
from skillshelf.model.keys import SkillKey
from skillshelf.model.logs import Subject, Tally, UsageHistory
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


class Usage:
    def __init__(self, inventory: Inventory, history: UsageHistory) -> None:
        self.history = history
        self._inventory = inventory
        self._ours: dict[str, bool] = {}

    def of(self, skill: Skill) -> SkillUsage:
        tallies = self._tallies.get(skill.key, ())
        uses = {placement.agent: 0 for placement in skill.placements}
        since = max(filter(None, map(self.since, uses)), default=None)
        described = skill.key in self._described or (None if self.history.starts.keys().isdisjoint(uses) else False)
        typed, chosen, last = 0, 0, 0.0
        for tally in tallies:
            uses[tally.subject.agent] = uses.get(tally.subject.agent, 0) + tally.uses
            typed, chosen = (typed + tally.uses, chosen) if tally.typed else (typed, chosen + tally.uses)
            last = max(last, tally.last)
        for placement in skill.placements:
            if placement.uses and self._named[placement.agent, placement.name].file == skill.file:
                # An agent's count and its logs hold the same uses, so they are never added.
                uses[placement.agent] = max(uses[placement.agent], placement.uses)
                last = max(last, min(placement.last_used or 0, self._inventory.now))
        return SkillUsage(sum(uses.values()), typed, chosen, last or None, since, described, tallies)

    def verdict(self, skill: Skill) -> str:
        """A sentence or two on the skill's use, which claim no more than the records show."""
        usage = self.of(skill)
        if usage.uses:
            ways = ((usage.typed, "typed"), (usage.chosen, "chosen by the model"))
            logged = " and ".join(f"{number:,} {way}" for number, way in ways if number)
            last = f", last {ago(usage.last_used, self._inventory.now)}" if usage.last_used else ""
            return f"Used {count(usage.uses, 'time')}{last}." + (f" The logs show {logged}." if logged else "")
        sentences = [sentence_case(no_use_seen(usage.since)) + "."]
        if not self.history.complete:
            sentences.append("Some logs are not read yet.")
        elif usage.described:
            sentences.append("The model was shown its description, and did not choose it.")
        elif usage.described is False:
            sentences.append("No logged conversation showed the model its description.")
        agents = {self._inventory.agents[p.agent].title for p in skill.placements if p.state in ENABLED}
        if unlogged := sorted(agents.intersection(self.unlogged_agents)):
            sentences.append(f"Uses in {', '.join(unlogged)} cannot be seen.")
        return " ".join(sentences)

    def since(self, agent: str) -> float | None:
        return self._starts.get(agent)

    def owner(self, subject: Subject, project: str = "") -> SkillKey | None:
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
        return [p for agent in self._inventory.present for p in self._inventory.loadout(agent.id).placements]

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
    def _described(self) -> set[SkillKey | None]:
        return set(map(self.owner, self.history.described))
