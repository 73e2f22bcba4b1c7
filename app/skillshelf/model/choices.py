"""What the user has chosen: the agent and window to show, staged changes, pins and profiles."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from skillshelf.model.errors import RefusalError
from skillshelf.model.keys import EVERYWHERE, Scope, SkillKey, short_id
from skillshelf.model.plan import Target

PLUGIN_SOURCE = "plugin:"
WINDOW_LIMIT = 1_000_000_000
_WINDOW = re.compile(r"([0-9]{1,12}(?:\.[0-9]{1,6})?)([km]?)")
_FACTORS = {"": 1, "k": 1000, "m": 1_000_000}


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


class Pin(NamedTuple):
    name: str
    keys: tuple[SkillKey, ...]  # of each way to the skill, so that it outlasts the loss of one
    scope: Scope = EVERYWHERE

    @property
    def id(self) -> str:
        return short_id(" ".join(key.id for key in self.keys) + self.scope.path)


class ProfileKey(NamedTuple):
    """A skill or a whole plugin, in one agent: its `SkillKey` in a form that holds in another home too."""

    agent: str
    name: str
    source: str = ""  # `PLUGIN_SOURCE` and the plugin's key, or else the scope; empty for a whole plugin
    place: str = ""  # tells namesakes apart. It is only compared, never opened
    here: bool = False  # the state is for the profile's project, and differs from that for every other

    @property
    def is_plugin(self) -> bool:
        return not self.source

    @property
    def plugin(self) -> "ProfileKey | None":
        """The plugin that the skill is in."""
        return (
            ProfileKey(self.agent, self.source.removeprefix(PLUGIN_SOURCE))
            if self.source.startswith(PLUGIN_SOURCE)
            else None
        )

    @property
    def label(self) -> str:
        return f"the plugin {self.name}" if self.is_plugin else self.name


class Profile(NamedTuple):
    name: str
    states: Mapping[ProfileKey, Target]
    project: str = ""  # where it was saved, written as a place is

    def state(self, key: ProfileKey) -> Target | None:
        return self.states.get(key) or self.states.get(key._replace(here=False))


def parse_window(typed: str) -> int:
    found = _WINDOW.fullmatch(re.sub(r"[\s_]|,(?=\d{3})", "", typed.lower()))
    tokens = round(float(found[1]) * _FACTORS[found[2]]) if found else 0
    if not 1000 <= tokens <= WINDOW_LIMIT:
        raise RefusalError(f"“{typed[:40]}” is not a window. Give 1k to 1000M tokens, such as 200k, 1M or 128000.")
    return tokens


class Choice(NamedTuple):
    """What the user picked; None leaves it to the agent's own default."""

    agent: str | None = None
    model: str | None = None
    tokens: int | None = None
