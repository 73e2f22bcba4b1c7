"""Defines the records of the review: what the user last saw of each skill, and the dates."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from skillshelf.model.keys import SkillKey


class Seen(NamedTuple):
    """Records a skill, or the rest of a plugin, as it was at the first look or the last accept."""

    key: SkillKey
    name: str
    path: str
    files: dict[str, str]  # a digest, by relative path
    pack: str = ""
    owner: str = ""  # the project folder that it belongs to; empty if it loads everywhere
    costs: Mapping[str, int] = {}  # of its whole entry, by each agent in which it was on
    version: str = ""  # empty if that is not known
    dangers: Sequence[str] | None = None  # an id for each; None if they are not known
    is_misnamed: bool = False  # its file is skill.md or the like, so it loads only after a repair


class OwnDate(NamedTuple):
    """Records the day after which the user wants to check a skill again."""

    key: SkillKey
    day: str  # as 2026-08-30


class CheckedDates(NamedTuple):
    """Records which of an author's passed dates the user has accepted."""

    key: SkillKey
    days: Sequence[str]
