"""Edits that an update or a reinstall has written over, and the plan that makes them again."""

from collections.abc import Iterator
from dataclasses import replace

from skillshelf.model.errors import RefusalError
from skillshelf.model.inventory import Inventory, Skill
from skillshelf.model.plan import Plan, Skipped, Splice
from skillshelf.plans.edits.descriptions import meant_description, plan_description
from skillshelf.plans.edits.guards import content_of, is_overwritten_by_updates
from skillshelf.plans.edits.repairs import plan_repair, repairable
from skillshelf.plans.history import History


def overwritten(inventory: Inventory, history: History) -> list[tuple[Skill, Splice]]:
    """What the user has typed over an edit in a file of their own is their last word, and does not count."""
    edits = history.standing_edits
    return inventory.cached(Splice, lambda: list(_overwritten(inventory, history)), edits) if edits else []


def _overwritten(inventory: Inventory, history: History) -> Iterator[tuple[Skill, Splice]]:
    for splice in history.standing_edits:
        if not (skill := inventory.by_key.get(splice.key)):
            continue
        try:
            content = content_of(inventory.disk, skill)
        except RefusalError:
            continue
        updated = is_overwritten_by_updates(inventory, skill)
        if splice.text:
            now = meant_description(content.decode(errors="replace"))
            if now != splice.text and (now == splice.was or updated):
                yield skill, splice
        elif (updated or splice.found_in(content)) and repairable(inventory, [skill]):
            yield skill, splice


def plan_edits_again(inventory: Inventory, history: History) -> Plan:
    """A description can only be set in a sound file, so where a repair is due too, this plan makes that first."""
    lost = overwritten(inventory, history)
    broken = [skill for skill, splice in lost if not splice.text]
    plan = plan_repair(inventory, broken) if broken else Plan("")
    repaired = inventory.after(plan)
    for skill, splice in lost:
        try:
            if splice.text:
                plan = plan.then(plan_description(repaired, repaired.by_file.get(skill.file, skill), splice.text))
        except RefusalError as refusal:
            plan = replace(plan, skipped=(*plan.skipped, Skipped(skill.name, str(refusal))))
    return plan
