"""What is staged on the what-if page. It names skills by key, so it outlives any one inventory."""

from collections.abc import Sequence
from typing import NamedTuple

from skillshelf.skills.keys import SkillKey
from skillshelf.skills.plan import Target


class StagedSwitch(NamedTuple):
    key: SkillKey  # of a skill or a plugin
    name: str  # to show if it goes from the disk
    target: Target
    agent: str  # empty for every agent
    here: bool


class StagedBudget(NamedTuple):
    agent: str
    model: str
    tokens: int | None
    amount: int | None
    describe: bool


class TriedDescription(NamedTuple):
    key: SkillKey
    name: str
    text: str


class Staged(NamedTuple):
    switches: tuple[StagedSwitch, ...] = ()
    budget: StagedBudget | None = None
    descriptions: tuple[TriedDescription, ...] = ()

    def with_switches(self, more: Sequence[StagedSwitch]) -> "Staged":
        """Each replaces those that it could contradict."""
        agents = {switch.key: switch.agent for switch in more}
        kept = (s for s in self.switches if s.key not in agents or (s.agent and agents[s.key] not in ("", s.agent)))
        return self._replace(switches=(*more, *kept))

    def without_switch(self, subject: str, agent: str) -> "Staged":
        return self._replace(switches=tuple(s for s in self.switches if (s.key.id, s.agent) != (subject, agent)))

    def with_description(self, tried: TriedDescription) -> "Staged":
        return self._replace(descriptions=tuple({d.key: d for d in (*self.descriptions, tried)}.values()))

    def without_description(self, skill: str) -> "Staged":
        return self._replace(descriptions=tuple(d for d in self.descriptions if d.key.id != skill))
