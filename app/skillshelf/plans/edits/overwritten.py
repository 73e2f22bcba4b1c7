"""Finds the edits that an update or a reinstall has written over, and plans to make them again."""

from dataclasses import replace

from skillshelf.analysis.findings.written import meant_description
from skillshelf.model.errors import RefusalError
from skillshelf.model.inventory import Inventory, Skill
from skillshelf.model.plan import Plan, Skipped, Splice
from skillshelf.plans.edits.descriptions import plan_description
from skillshelf.plans.edits.guards import content_of, is_overwritten_by_updates
from skillshelf.plans.edits.repairs import plan_repair, repairable
from skillshelf.plans.history import History


def overwritten(inventory: Inventory, history: History) -> list[tuple[Skill, Splice]]:
    """Returns each lost edit with its skill."""
    edits = history.standing_edits
    if not edits:
        return []
    return inventory.cached(Splice, lambda: _overwritten(inventory, history), edits)


def _overwritten(inventory: Inventory, history: History) -> list[tuple[Skill, Splice]]:
    found = []
    for splice in history.standing_edits:
        skill = inventory.by_key.get(splice.key)
        if skill and _is_lost(inventory, skill, splice):
            found.append((skill, splice))
    return found


def _is_lost(inventory: Inventory, skill: Skill, splice: Splice) -> bool:
    """What the user has typed over an edit in a file of their own is their last word, and does not count."""
    try:
        content = content_of(inventory.disk, skill)
    except RefusalError:
        return False
    gets_updates = is_overwritten_by_updates(inventory, skill)

    if _is_repair(splice):
        may_be_broken_again = gets_updates or splice.found_in(content) is not None
        return may_be_broken_again and bool(repairable(inventory, [skill]))

    description = meant_description(content.decode(errors="replace"))
    if description == splice.text:
        return False
    return gets_updates or description == splice.was


def _is_repair(splice: Splice) -> bool:
    return not splice.text


def plan_edits_again(inventory: Inventory, history: History) -> Plan:
    """Returns the plan that makes the lost edits again. Repairs come first, as a description needs a sound file."""
    lost = overwritten(inventory, history)
    broken = [skill for skill, splice in lost if _is_repair(splice)]
    plan = plan_repair(inventory, broken) if broken else Plan("")

    repaired = inventory.after(plan)
    for skill, splice in lost:
        if _is_repair(splice):
            continue
        try:
            plan = plan.then(plan_description(repaired, repaired.by_file.get(skill.file, skill), splice.text))
        except RefusalError as refusal:
            plan = replace(plan, skipped=(*plan.skipped, Skipped(skill.name, str(refusal))))
    return plan
