"""Reads a change's result back from the disk, and names each part of its plan that is not there."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from skillshelf.analysis.projects import in_project
from skillshelf.changes import files
from skillshelf.changes.rollback import is_there
from skillshelf.formats import settings_edits
from skillshelf.model import record_lists
from skillshelf.model.errors import RefusalError
from skillshelf.model.inventory import Inventory
from skillshelf.model.keys import SkillKey
from skillshelf.model.plan import Edit, Plan, RecordEdit, Skipped, Target, digest
from skillshelf.plans.edits.guards import file_after
from skillshelf.plans.switching.requests import label, level_of
from skillshelf.store.record_files import read_lists

_WRITTEN_OVER = "Another program has written over the change."


class _Switch(NamedTuple):
    project: str
    agent: str
    key: SkillKey


Levels = Mapping[_Switch, Target | None]


def expected_levels(inventory: Inventory, plan: Plan) -> Levels:
    """Returns where the plan's switches are to stand. Call it while the files are still in place."""
    return _levels(lambda project: inventory.at(project).after(plan), plan)


def missed_goals(inventory: Inventory, plan: Plan, expected: Levels) -> tuple[Skipped, ...]:
    """Returns what the inventory, which is from after the change, does not show."""
    missed = list(_missed_switches(inventory, plan, expected))
    missed += [Skipped(name, _WRITTEN_OVER) for name in _written_over(inventory, plan)]
    return tuple(dict.fromkeys(missed))


def _levels(inventory_at: Callable[[str], Inventory], plan: Plan) -> Levels:
    levels = {}
    for project in plan.projects:
        inventory = inventory_at(project)
        for decision in plan.decisions:
            switch = _Switch(project, decision.agent, decision.key)
            levels[switch] = level_of(inventory, decision.agent, decision.key)
    return levels


def _missed_switches(inventory: Inventory, plan: Plan, expected: Levels) -> Iterator[Skipped]:
    for switch, level in _levels(inventory.at, plan).items():
        wanted = expected[switch]
        if level is wanted:
            continue
        there = inventory.at(switch.project)
        title = inventory.agents[switch.agent].title
        reason = f"It is {level or 'gone'} in {title} {in_project(inventory, there)}, and was to be {wanted}."
        yield Skipped(label(there, switch.agent, switch.key), reason)


def _written_over(inventory: Inventory, plan: Plan) -> Iterator[str]:
    """Yields the name of each file, skill or link that is not as the plan's steps left it."""
    shorten = inventory.workspace.shorten
    for file, edits in settings_edits.by_file(plan.edits).items():
        if not _has_settings(inventory, file, edits):
            yield shorten(file)

    last_splices = {splice.file: splice for splice in plan.splices}
    for splice in last_splices.values():
        if digest(files.read(file_after(plan, splice.file))) != splice.after:
            yield splice.name

    for link in plan.links:
        should_be_there = not link.removed
        if is_there(link) != should_be_there:
            yield os.path.basename(link.path)

    if not plan.decisions:  # the moves of a switch are judged by where the switch stands
        for move in plan.moves:
            if not os.path.lexists(move.destination):
                yield shorten(move.destination)

    for file, record_edits in record_lists.by_file(plan.records).items():
        if not _has_records(record_edits):
            yield shorten(file)


def _has_settings(inventory: Inventory, file: str, edits: Sequence[Edit]) -> bool:
    """Returns whether applying the edits again would change nothing."""
    try:
        content = settings_edits.content_of(inventory.disk, file)
        _, edits_back = settings_edits.edited(content, edits)  # as a whole, since one may build on another
        return not edits_back
    except RefusalError:
        return False


def _has_records(edits: Sequence[RecordEdit]) -> bool:
    """Returns whether all the edits of one stored file can be taken back in memory, as they build on each other."""
    try:
        lists = read_lists(edits[0])
    except (RefusalError, OSError):
        return False
    return all(lists.apply(edit.reversed()) for edit in reversed(edits))
