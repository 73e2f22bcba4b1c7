"""Compares one agent's placements before and after a plan. Few of thousands differ, so the checks go by those."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from skillshelf.model.disk import ancestors
from skillshelf.model.inventory import Inventory
from skillshelf.model.placement import Placement
from skillshelf.model.plan import Plan

_ByFile = Mapping[str, Sequence[Placement]]


class Difference(NamedTuple):
    """Holds the placements on both sides. Files are named by where they are before the plan."""

    old: _ByFile
    new: _ByFile
    changed_files: Sequence[str]  # those whose placements differ in any way


def difference(before: Inventory, plan: Plan, agent: str) -> Difference:
    after = before.after(plan)

    def compare() -> Difference:
        old = before.setup(agent).by_file
        new = _under_old_paths(after.setup(agent).by_file, old, plan)
        changed_files = [file for file, placements in old.items() if new.get(file) != placements]
        changed_files += [file for file in new if file not in old]
        return Difference(old, new, changed_files)

    # The planner and the check of its plan both ask. An empty plan on `after` leads there too, from another start.
    return after.cached((Difference, agent), compare, basis=before)


def _under_old_paths(new: _ByFile, old: _ByFile, plan: Plan) -> _ByFile:
    """Returns the new placements, with those of each moved file under the path that it had."""
    if not plan.moves:
        return new
    by_old_path = dict(new)
    arrived = {file: by_old_path.pop(file) for file in new if file not in old}
    sources = sources_of(plan)
    for file, placements in arrived.items():
        old_path = path_before(sources, file)
        by_old_path[old_path] = [*by_old_path.get(old_path, ()), *placements]
    return by_old_path


def sources_of(plan: Plan) -> dict[str, str]:
    """Returns the source of each move, by its destination."""
    return {move.destination: move.source for move in plan.moves}


def path_before(sources: Mapping[str, str], path: str) -> str:
    """Returns where a path was before the moves of `sources_of`."""
    for folder in ancestors(path):
        if folder in sources:
            return sources[folder] + path[len(folder) :]
    return path
