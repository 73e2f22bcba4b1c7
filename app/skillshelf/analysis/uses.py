"""Counts each skill's uses, from the logs of every agent and from the agents' own counts."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from skillshelf.analysis.contents.named_paths import NamedPaths
from skillshelf.disk.git import repository_folders
from skillshelf.model.disk import Disk, Kind, is_within
from skillshelf.model.inventory import Inventory, Skill
from skillshelf.model.keys import SkillKey
from skillshelf.model.logs import LoggedSkill, RefusedCall, Tally, UsageHistory
from skillshelf.model.parking import unparked
from skillshelf.model.placement import ENABLED, Placement, SourceKind, by_visibility
from skillshelf.model.switches import Mention
from skillshelf.model.wording import ago, count, no_use_seen, sentence_case


class SkillUsage(NamedTuple):
    """Holds what the records show of one skill, over all agents."""

    uses: int  # can exceed typed plus chosen: an agent's own count reaches back before its logs
    typed: int  # logged uses that the user asked for by name
    chosen: int  # logged uses that the model chose
    last_used: float | None
    since: float | None  # how far back the records reach
    described: bool | None  # whether its description ever reached a model; None where no log can tell
    tallies: Sequence[Tally]
    refused: Sequence[RefusedCall] = ()  # calls that did not start it, which are no uses
    hook: str = ""  # the one that loads it as each conversation starts, which no log counts
    by_agent: Mapping[str, int] = {}  # `uses`, by the id of each agent that has any

    @property
    def is_wanted(self) -> bool:
        """Returns whether something asks for it, even if no use was seen."""
        return bool(self.uses or self.refused or self.hook)

    @property
    def least_uses(self) -> int:
        """Returns the uses by which to weigh skills against each other. One that is wanted has at least one."""
        if self.is_wanted:
            return max(self.uses, 1)
        return self.uses


class Usage:
    """Matches the names and paths in the logs with the skills of one inventory."""

    def __init__(self, inventory: Inventory, history: UsageHistory) -> None:
        self.history = history
        self._inventory = inventory
        self._lies_in_repository: dict[str, bool] = {}

    def may_have_uses(self, skill: Skill) -> bool:
        """Returns whether a log or an agent's count names the skill. Most have neither, and `of` takes far longer."""
        return skill.key in self._tallies_by_skill or any(placement.uses for placement in skill.placements)

    def of(self, skill: Skill) -> SkillUsage:
        """Returns the skill's uses in all agents together."""
        agents = {placement.agent for placement in skill.placements}
        tallies = self._tallies_by_skill.get(skill.key, ())
        uses_by_agent: dict[str, int] = defaultdict(int)
        typed = 0
        chosen = 0
        last_used = 0.0
        for tally in tallies:
            uses_by_agent[tally.subject.agent] += tally.uses
            last_used = max(last_used, tally.last)
            if tally.typed:
                typed += tally.uses
            else:
                chosen += tally.uses

        for placement in skill.placements:
            if not placement.uses or not self._answers_to_name(skill, placement):
                continue
            own_count = self.own_count(skill, placement)
            # An agent's count and its logs hold the same uses, so they are never added.
            uses_by_agent[placement.agent] = max(uses_by_agent[placement.agent], own_count)
            if own_count and placement.last_used:
                not_in_future = min(placement.last_used, self._inventory.now)
                last_used = max(last_used, not_in_future)

        return SkillUsage(
            uses=sum(uses_by_agent.values()),
            typed=typed,
            chosen=chosen,
            last_used=last_used or None,
            since=self._latest_start(agents),
            described=self._was_described_in_any(skill, agents),
            tallies=tallies,
            refused=self._refused_by_skill.get(skill.key, ()),
            hook=self._start_hook_by_file.get(skill.file, ""),
            by_agent=uses_by_agent,
        )

    def _answers_to_name(self, skill: Skill, placement: Placement) -> bool:
        """Returns whether the agent would run this skill by the placement's name, and not a namesake."""
        return self._placement_by_name[placement.agent, placement.name].file == skill.file

    def _latest_start(self, agents: Collection[str]) -> float | None:
        """Returns the moment from which all of these agents that keep records have them."""
        starts = [self.since(agent) for agent in agents]
        return max(filter(None, starts), default=None)

    def _was_described_in_any(self, skill: Skill, agents: Collection[str]) -> bool | None:
        """Returns whether any of the agents was sent the skill's description, or None if none of them has logs."""
        if any(self.was_described(skill, agent) for agent in agents):
            return True
        if self.history.starts.keys().isdisjoint(agents):
            return None
        return False

    def own_count(self, skill: Skill, placement: Placement) -> int:
        """Returns the agent's own count, less the calls that it counted and that then failed to start the skill."""
        failed = 0
        for call in self._refused_by_skill.get(skill.key, ()):
            if call.failed and call.subject.agent == placement.agent:
                failed += 1
        return max(0, placement.uses - failed)

    def was_described(self, skill: Skill, agent: str) -> bool:
        """Returns whether a logged conversation of the agent was sent its description, and not only a namesake's."""
        if (agent, skill.key) not in self._described:
            return False
        is_projects_own = all(placement.source.kind is SourceKind.PROJECT for placement in skill.placements)
        if is_projects_own:
            return self._project_has_logs
        return True

    @cached_property
    def _project_has_logs(self) -> bool:
        return any(self._is_ours(project) for project in self.history.projects if project)

    def verdict(self, skill: Skill) -> str:
        """Returns a sentence or two on the skill's use, which claim no more than the records show."""
        usage = self.of(skill)
        sentences = []
        if usage.hook:
            sentences.append(f"{usage.hook} loads it at each start.")

        if usage.uses:
            sentences.extend(self._sentences_on_uses(usage))
        elif not usage.hook:
            sentences.extend(self._sentences_on_no_use(skill, usage))

        if usage.refused:
            sentences.append(f"{count(len(usage.refused), 'call')} did not start it.")
        return " ".join(sentences)

    def _sentences_on_uses(self, usage: SkillUsage) -> list[str]:
        used = f"Used {count(usage.uses, 'time')}"
        if usage.last_used:
            used += f", last {ago(usage.last_used, self._inventory.now)}"
        sentences = [f"{used}."]

        logged = []
        if usage.typed:
            logged.append(f"{usage.typed:,} typed")
        if usage.chosen:
            logged.append(f"{usage.chosen:,} chosen by the model")
        if logged:
            sentences.append(f"The logs show {' and '.join(logged)}.")
        return sentences

    def _sentences_on_no_use(self, skill: Skill, usage: SkillUsage) -> list[str]:
        """Returns that no use was seen, whether the model had the chance, and where uses could have gone unseen."""
        sentences = [sentence_case(no_use_seen(usage.since)) + "."]
        if not self.history.complete:
            sentences.append("Some logs are not read yet.")
        elif usage.described and not usage.refused:
            sentences.append("The model was shown its description, and did not choose it.")
        elif usage.described is False:
            sentences.append("No logged conversation showed the model its description.")

        agents = self._inventory.agents
        loaded_in = {agents[placement.agent].title for placement in skill.placements if placement.state in ENABLED}
        if unlogged := sorted(loaded_in.intersection(self.unlogged_agents)):
            sentences.append(f"Uses in {', '.join(unlogged)} cannot be seen.")
        return sentences

    def since(self, agent: str) -> float | None:
        """Returns how far back the agent's records reach, or None if it has none."""
        return self._start_by_agent.get(agent)

    def owner(self, subject: LoggedSkill, project: str = "") -> SkillKey | None:
        """Returns the key of the skill that a log of that project means, if the skill is still there."""
        if subject.file:
            return self._owner_of_path(subject)
        return self._owner_of_name(subject, project)

    def _owner_of_name(self, subject: LoggedSkill, project: str) -> SkillKey | None:
        placement = self._placement_by_name.get((subject.agent, subject.name))
        if placement is None:
            return None
        is_projects_own = placement.source.kind is SourceKind.PROJECT
        if is_projects_own and project and not self._is_ours(project):
            return None  # the log means another project's namesake
        return self._inventory.by_file[placement.file].key

    def _owner_of_path(self, subject: LoggedSkill) -> SkillKey | None:
        """Returns the key of the skill that is at the path, or was until it was parked or its plugin updated."""
        by_file = self._inventory.by_file
        if subject.file in by_file:
            return by_file[subject.file].key
        if skill := self._inventory.by_key.get(SkillKey(subject.file)):
            return skill.key
        if parked_file := self._parked_by_place.get(subject.file):
            return by_file[parked_file].key

        # An update puts a plugin into another folder, so only the name is left to go by.
        placement = self._placement_by_name.get((subject.agent, subject.name))
        if placement and placement.source.plugin:
            return by_file[placement.file].key
        return None

    def is_this_project(self, project: str) -> bool:
        """Returns whether a log's project certainly lies in the inventory's repository."""
        disk = self._unwatched_disk
        if not project:
            return False
        if project not in self._lies_in_repository:
            ours = repository_folders(disk, self._inventory.workspace.project)[-1]
            theirs = repository_folders(disk, project)[-1]
            self._lies_in_repository[project] = is_within(theirs, ours)
        return self._lies_in_repository[project]

    def _is_ours(self, project: str) -> bool:
        """Returns whether a log's project may be in the inventory's repository."""
        # One of our worktrees may have been deleted, so a folder counts as another project only while it is there.
        return self.is_this_project(project) or self._unwatched_disk.kind(project) is not Kind.FOLDER

    @cached_property
    def _unwatched_disk(self) -> Disk:
        return self._inventory.projects().disk

    @cached_property
    def unlogged_agents(self) -> Sequence[str]:
        """Returns the titles of the agents on this machine whose logs are not read."""
        return [agent.title for agent in self._inventory.present if not agent.logs]

    @cached_property
    def _placements(self) -> Sequence[Placement]:
        placements: list[Placement] = []
        for agent in self._inventory.present:
            placements.extend(self._inventory.setup(agent.id).placements)
        return placements

    @cached_property
    def _placement_by_name(self) -> Mapping[tuple[str, str], Placement]:
        """Returns, for an agent and a name, the placement that the agent would run. A name goes before an alias."""
        most_visible_first = by_visibility(self._placements)
        by_name: dict[tuple[str, str], Placement] = {}
        for placement in most_visible_first:
            by_name.setdefault((placement.agent, placement.name), placement)
        for placement in most_visible_first:
            if placement.alias:
                by_name.setdefault((placement.agent, placement.alias), placement)
        return by_name

    @cached_property
    def _parked_by_place(self) -> Mapping[str, str]:
        """Returns the parked files by the paths that they have while they are on."""
        disk = self._inventory.disk
        return {unparked(disk, [placement]): placement.file for placement in self._placements if placement.parked}

    @cached_property
    def _start_by_agent(self) -> Mapping[str, float]:
        """Returns each agent's first logged conversation or, if that is earlier, the oldest last use that it counts."""
        starts = dict(self.history.starts)
        for placement in self._placements:
            last_used = placement.last_used or 0
            earliest_so_far = starts.get(placement.agent, self._inventory.now)
            if 0 < last_used < earliest_so_far:
                starts[placement.agent] = last_used
        return starts

    @cached_property
    def _tallies_by_skill(self) -> Mapping[SkillKey | None, Sequence[Tally]]:
        tallies = defaultdict(list)
        for tally in self.history.tallies:
            tallies[self.owner(tally.subject, tally.project)].append(tally)
        return tallies

    @cached_property
    def _refused_by_skill(self) -> Mapping[SkillKey | None, Sequence[RefusedCall]]:
        calls = defaultdict(list)
        for call in self.history.refused:
            calls[self.owner(call.subject, call.project)].append(call)
        return calls

    @cached_property
    def _described(self) -> set[tuple[str, SkillKey | None]]:
        """Returns the pairs of an agent and a skill whose description reached its model."""
        return {(subject.agent, self.owner(subject, project)) for subject, project in self.history.described}

    @cached_property
    def _start_hook_by_file(self) -> Mapping[str, str]:
        """Returns, for the real path of each file that a start hook names, what the user knows that hook as."""
        inventory = self._inventory
        hooks: list[tuple[Mention, tuple[str, ...]]] = []
        for agent in inventory.present:
            hooks.extend(agent.checks.start_hooks(inventory.setup(agent.id)))
        if not hooks:
            return {}

        disk = self._unwatched_disk
        reached = NamedPaths(disk, inventory.workspace).reached(hooks)
        return {disk.resolve(path): hook for hook, path in reached}
