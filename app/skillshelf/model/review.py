"""What the user last saw of each skill."""

from collections.abc import Mapping
from typing import NamedTuple

from skillshelf.model.keys import SkillKey


class Seen(NamedTuple):
    """A skill, or what a plugin runs."""

    key: SkillKey
    name: str
    path: str
    files: dict[str, str]  # a digest, by relative path
    pack: str = ""
    owner: str = ""  # the project folder that it belongs to; empty if it loads everywhere
    costs: Mapping[str, int] = {}  # of its whole entry, by each agent in which it was on
    rechecked: str = ""  # the latest passed date that the user has accepted, as 2026-08-30


class OwnDate(NamedTuple):
    key: SkillKey
    day: str
