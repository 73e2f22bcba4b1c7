"""The plan that takes a change back, made in three stages.

1. `steps` reverses the change's own steps, as far as the disk still allows.
2. `side_effects` drops those that would now switch something else.
3. `meaning` adds whatever else restores what the user had, such as in the copy that an update has installed since.
"""

from dataclasses import replace

from skillshelf.model.disk import Kind
from skillshelf.model.errors import RefusalError
from skillshelf.model.inventory import Inventory
from skillshelf.model.plan import Change, Plan
from skillshelf.plans.history import History
from skillshelf.plans.switching.move_checks import MoveChecks
from skillshelf.plans.undo.meaning import Meaning
from skillshelf.plans.undo.side_effects import without_side_effects
from skillshelf.plans.undo.steps import ReversedSteps


def plan_undo(inventory: Inventory, history: History, number: int | None = None) -> Plan:
    """Returns the plan that takes back the change with this number, or else the latest one that stands.

    What is already back counts as done. What cannot come back is skipped, and holds up nothing else.
    """
    if number is None:
        return _plan_for_latest(inventory, history)
    change = history.find(number)
    if not history.can_undo(change):
        undo = history.undone_by.get(number)
        cause = f"Change {undo} has already done that." if undo else "It changed no file."
        raise RefusalError(f"Change {number} ({change.title}) was not undone. {cause}")
    return _plan_for(inventory, history, change)


def _plan_for_latest(inventory: Inventory, history: History) -> Plan:
    """Repeated undos walk back through the history. They pass a refused change for as long as it would be again."""
    for change in reversed(history.standing):
        if not history.can_undo(change):
            continue
        plan = _plan_for(inventory, history, change)
        is_impossible = plan.is_empty and plan.skipped
        if not (is_impossible and history.was_refused(change)):
            return plan
    raise RefusalError("There is nothing to undo.")


def _plan_for(inventory: Inventory, history: History, change: Change) -> Plan:
    if change.project and inventory.disk.kind(change.project) is Kind.FOLDER:
        inventory = inventory.at(change.project)
    move_checks = MoveChecks(inventory)
    decisions = [decision for decision in change.decisions if decision.agent in inventory.agents]

    steps = ReversedSteps(inventory, history, change, move_checks)
    plan = steps.plan(_title(history, change))
    plan = without_side_effects(plan, inventory, move_checks, change.title, decisions)
    plan = Meaning(inventory, history, change, move_checks, steps).restore(plan, decisions)

    if plan.is_empty and not plan.skipped:
        return replace(plan, notes=(*plan.notes, "Everything was already as before it."))
    return plan


def is_redone_by_undo(history: History, change: Change) -> bool:
    """Returns whether taking this change back would repeat the original change, as it does after one undo."""
    undos = len(_chain(history, change)) - 1
    return undos % 2 == 1


def _title(history: History, change: Change) -> str:
    """Returns "Undo" or "Redo" with the title of the change that a chain of undos started from."""
    original = _chain(history, change)[-1]
    if original.undoes:  # a record is missing, so the start cannot be told
        return f"Undo change {change.number}"
    verb = "Redo" if is_redone_by_undo(history, change) else "Undo"
    return f"{verb} “{original.title}”"


def _chain(history: History, change: Change) -> list[Change]:
    """Returns the change, the one that it undid, and so on back, as far as the history has them."""
    chain = [change]
    while change.undoes and change.undoes < change.number and change.undoes in history.by_number:
        change = history.by_number[change.undoes]
        chain.append(change)
    return chain
