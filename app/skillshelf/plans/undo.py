"""The plan that takes a change back."""

import json
from collections.abc import Iterator

from skillshelf.plans.history import History
from skillshelf.plans.simulation import Simulation
from skillshelf.plans.wishes import place_key
from skillshelf.skills import editing
from skillshelf.skills.change import Change, Rewrite
from skillshelf.skills.disk import Kind
from skillshelf.skills.errors import RefusalError
from skillshelf.skills.inventory import Inventory
from skillshelf.skills.jsonc import value_at
from skillshelf.skills.plan import Edit, Move, Plan, Target


def plan_undo(inventory: Inventory, history: History, number: int | None = None) -> Plan:
    """Steps that are already reversed are left out. One that later work stands in the way of is a refusal."""
    change = history.find(number)
    try:
        return _plan(inventory, history, change)
    except RefusalError as refusal:
        raise RefusalError(f"Change {change.number} ({change.title}) was not undone. {refusal}") from refusal


def _plan(inventory: Inventory, history: History, change: Change) -> Plan:
    if later := history.undone_by.get(change.number):
        raise RefusalError(f"Change {later} has already done that.")
    earlier = history.before(change).intents
    plan = Plan(
        title=f"Undo “{change.title}”" if not change.undoes else f"Undo change {change.number}",
        moves=tuple(_moves(inventory, change)),
        edits=tuple(edit for rewrite in change.rewrites if rewrite.back for edit in _edits(inventory, rewrite)),
        intents=tuple(earlier.get(intent[:3], intent._replace(target=Target.ON)) for intent in change.intents),
        hidden=change.revealed,
        undoes=change.number,
    )
    if plan.is_empty:
        raise RefusalError("Everything is already as it was before it.")
    simulation = Simulation(inventory, plan)
    if problem := next(simulation.new_problems(), None):
        raise RefusalError(f"That would break {problem}")
    # A plugin that loses the last of its listed skills loads others in their place.
    places = {intent.place for intent in change.intents}
    for shift in simulation.shifts if not plan.edits else ():
        if shift.rises and shift.placement.source.plugin and place_key(shift.placement) not in places:
            raise RefusalError(f"After the changes since, that would switch {shift.placement.name} on.")
    return plan


def _moves(inventory: Inventory, change: Change) -> Iterator[Move]:
    disk, shorten = inventory.disk, inventory.workspace.shorten
    for was, now in reversed(change.moves):
        there, taken = (disk.own_kind(disk.locate(path)) is not Kind.MISSING for path in (now, was))
        if there and taken:
            raise RefusalError(f"{shorten(was)} exists again, and would be overwritten.")
        if not there and not taken:
            raise RefusalError(f"{shorten(now)} is no longer there.")
        if there:
            yield Move(disk.locate(now), disk.locate(was))


def _edits(inventory: Inventory, rewrite: Rewrite) -> Iterator[Edit]:
    file, name = inventory.disk.resolve(rewrite.file), inventory.workspace.shorten(rewrite.file)
    values = editing.parse(name, rewrite.back[0].syntax, editing.content_of(inventory.disk, file))
    written = {edit.subject: edit.value for edit in rewrite.edits}
    for back in rewrite.back:
        now = value_at(values, *back.keys)
        if back.action == "set" and now not in (back.value, written[back.subject]):
            since = "removed" if now is None else f"set to {json.dumps(now, default=str)}"
            raise RefusalError(f"{'.'.join(back.keys)} in {name} has since been {since}.")
        if editing.apply(values, back):
            yield back._replace(file=file)
