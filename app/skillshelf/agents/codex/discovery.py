"""Every skill file under the client's roots, the parked ones included."""

import os
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from skillshelf.agents.codex.roots import Root
from skillshelf.agents.codex.walk import Walk, steps
from skillshelf.disk.walk import SKILL_FILE
from skillshelf.model import parking
from skillshelf.model.disk import Disk, join
from skillshelf.model.loadout import Problem
from skillshelf.model.placement import SourceKind

_NEVER_PARKED = (SourceKind.PLUGIN, SourceKind.BUILT_IN)  # the client rewrites these folders


class Found(NamedTuple):
    root: Root
    route: str  # from the root to the file
    path: str
    file: str
    entry: str
    parked: bool


def discover(disk: Disk, root: Root, walk: Walk, problems: list[Problem]) -> Iterator[Found]:
    """In the order in which the client meets them."""
    yield from _found(disk, root, walk, parked=False)
    if root.source.kind not in _NEVER_PARKED:
        parked_root = disk.resolve(parking.parked_root(disk, root.source))
        yield from _found(disk, root, Walk(disk, parked_root, problems, parked=True), parked=True)


def _found(disk: Disk, root: Root, walk: Walk, parked: bool) -> Iterator[Found]:
    reached = [(skill.route, skill.real) for skill in walk.skills]
    reached += [(route, skill.real) for skill in walk.skills for route in walk.other_routes(skill)]
    skills_below = Counter(step for route, _ in reached for step in steps(route) if step in walk.links)
    # Only these can have been parked whole, and what is inside them comes back with them.
    units = walk.links | {route for route, _ in reached}
    for route, real in reached:
        file = join(real, SKILL_FILE)
        if parked:
            entry = next((step for step in steps(route) if step in units), route)
            file = parking.follow(disk, file)
        else:
            # A link that leads to other skills too is no switch for this one.
            entry = next((step for step in steps(route) if skills_below.get(step) == 1), route)
        route += SKILL_FILE
        path = join(walk.root if parked else root.source.root, route)
        yield Found(root, route, path, file, entry.rstrip(os.sep) or SKILL_FILE, parked)
