"""What the user has chosen: the agent and window to show, pins and profiles."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from skillshelf.model.errors import RefusalError
from skillshelf.model.keys import EVERYWHERE, Scope, SkillKey, short_id
from skillshelf.model.plan import Target

PLUGIN_SOURCE = "plugin:"
WINDOW_LIMIT = 1_000_000_000
_WINDOW = re.compile(r"([0-9]{1,12}(?:\.[0-9]{1,6})?)([km]?)")
_FACTORS = {"": 1, "k": 1000, "m": 1_000_000}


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
        """Returns the key of the plugin that the skill is in, if it is in one."""
        if not self.source.startswith(PLUGIN_SOURCE):
            return None
        return ProfileKey(self.agent, self.source.removeprefix(PLUGIN_SOURCE))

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
    """Returns the tokens of a window that is written as 200k, 1M or 128,000."""
    without_separators = re.sub(r"[\s_]|,(?=\d{3})", "", typed.lower())
    tokens = 0
    if found := _WINDOW.fullmatch(without_separators):
        number, suffix = found.groups()
        tokens = round(float(number) * _FACTORS[suffix])
    if not 1000 <= tokens <= WINDOW_LIMIT:
        raise RefusalError(f"“{typed[:40]}” is not a window. Give 1k to 1000M tokens, such as 200k, 1M or 128000.")
    return tokens


class Choice(NamedTuple):
    """What the user picked; None leaves it to the agent's own default."""

    agent: str | None = None
    model: str | None = None
    tokens: int | None = None
