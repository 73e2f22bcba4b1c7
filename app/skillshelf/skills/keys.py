"""What names a skill for as long as the user would call it the same one: parked or on, before and after an update."""

import hashlib
import os
from functools import lru_cache
from typing import NamedTuple

from skillshelf.skills import parking
from skillshelf.skills.disk import join
from skillshelf.skills.placement import Placement


class SkillKey(NamedTuple):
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
