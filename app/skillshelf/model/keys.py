"""What names a skill for as long as the user would call it the same one, and where a fact or a change holds."""

import hashlib
import os
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import Literal, NamedTuple

from skillshelf.model.parked_names import SUFFIX, original
from skillshelf.model.placement import Placement

_WIDTHS = {"folder": 0, "repository": 1, "everywhere": 2}
_PHRASES = {
    "folder": "in the folder {}",
    "repository": "in the repository {}, with its packages and worktrees",
    "everywhere": "in every project",
}


class SkillKey(NamedTuple):
    """Names a skill or a plugin. It is the same whether the skill is parked or on, and across updates."""

    place: str  # its path while it is on; its name if it is in a plugin or has no file; empty for a whole plugin
    plugin: str = ""
    agent: str = ""  # the one that installed the plugin

    @property
    def id(self) -> str:
        """Returns what routes and forms carry in place of a path."""
        if self.plugin:
            return short_id("\n".join((self.place, self.plugin, self.agent)))
        return short_id(self.place)


def key_of(placement: Placement) -> SkillKey:
    """Returns the key of one way to a skill. It is also the same after a reinstall into the same folder."""
    if placement.source.plugin:
        return SkillKey(placement.name, placement.source.plugin, placement.agent)
    if not placement.parked:
        return SkillKey(placement.path or placement.file)
    below_entry = placement.path.rpartition(SUFFIX + os.sep + placement.entry)[2]
    return SkillKey(os.path.join(placement.source.root, original(placement.entry)) + below_entry)


@lru_cache(maxsize=50_000)
def short_id(text: str) -> str:
    return hashlib.blake2b(text.encode("utf-8", "surrogatepass"), digest_size=6).hexdigest()


class Scope(NamedTuple):
    """Where a fact or a change holds."""

    kind: Literal["everywhere", "repository", "folder"]
    path: str = ""  # of the folder, or of the repository's main checkout

    def phrase(self, shorten: Callable[[str], str]) -> str:
        """Returns the words for it, such as "in every project"."""
        return _PHRASES[self.kind].format(shorten(self.path))


EVERYWHERE = Scope("everywhere")


def widest(scopes: Iterable[Scope]) -> Scope:
    """Returns the scope of the widest kind, and among those the one with the shortest path."""
    return max(scopes, key=_width, default=EVERYWHERE)


def _width(scope: Scope) -> tuple[int, int]:
    return _WIDTHS[scope.kind], -len(scope.path)
