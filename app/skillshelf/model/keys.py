"""What names a skill for as long as the user would call it the same one, and where a fact or a change holds."""

import hashlib
import os
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import Literal, NamedTuple

from skillshelf.model import parking
from skillshelf.model.disk import join
from skillshelf.model.placement import Placement

_PHRASES = {
    "folder": "in the folder {}",
    "repository": "in the repository {}, with its packages and worktrees",
    "everywhere": "in every project",
}


class SkillKey(NamedTuple):
    """The same whether the skill is parked or on, and before and after its plugin's update."""

    place: str  # its path while it is on; its name if it is in a plugin or has no file; empty for a whole plugin
    plugin: str = ""
    agent: str = ""  # the one that installed the plugin

    @property
    def id(self) -> str:
        """Routes and forms carry this, never a path."""
        return short_id("\n".join(self) if self.plugin else self.place)


def key_of(placement: Placement) -> SkillKey:
    """The key of one way to a skill. It is also the same after a reinstall into the same folder."""
    if placement.source.plugin:
        return SkillKey(placement.name, placement.source.plugin, placement.agent)
    if not placement.parked:
        return SkillKey(placement.path or placement.file)
    inside = placement.path.rpartition(parking.SUFFIX + os.sep + placement.entry)[2]
    return SkillKey(join(placement.source.root, parking.original(placement.entry)) + inside)


@lru_cache(maxsize=50_000)
def short_id(text: str) -> str:
    return hashlib.blake2b(text.encode("utf-8", "surrogatepass"), digest_size=6).hexdigest()


class Scope(NamedTuple):
    kind: Literal["everywhere", "repository", "folder"]
    path: str = ""  # of the folder, or of the repository's main checkout

    def phrase(self, shorten: Callable[[str], str]) -> str:
        return _PHRASES[self.kind].format(shorten(self.path))


EVERYWHERE = Scope("everywhere")


def widest(scopes: Iterable[Scope]) -> Scope:
    return max(scopes, key=lambda scope: (list(_PHRASES).index(scope.kind), -len(scope.path)), default=EVERYWHERE)
