"""Finds the skills that pins stand for."""

from collections.abc import Sequence

from skillshelf.disk.git import repository_folders, scope_of
from skillshelf.model.choices import Pin
from skillshelf.model.disk import Kind
from skillshelf.model.inventory import Inventory, Skill
from skillshelf.model.keys import Scope, SkillKey, key_of
from skillshelf.model.placement import is_switchable, rank_of


def project_scope(inventory: Inventory) -> Scope:
    """Returns where a pin for this project holds: its whole repository, or its folder if it is in none."""
    top = repository_folders(inventory.disk, inventory.workspace.project)[-1]
    return scope_of(inventory.disk, top)


def pin_of(skill: Skill) -> Pin:
    """Returns a pin for every project. It has no keys if no agent loads the skill."""
    ways = sorted({key_of(placement) for placement in skill.placements if is_switchable(placement)})
    if not ways:
        return Pin(skill.name, keys=())
    return Pin(skill.name, keys=tuple(dict.fromkeys([skill.key, *ways])))


def pinned_skills(inventory: Inventory, pins: Sequence[Pin]) -> dict[Pin, Skill]:
    """Returns each pin's most visible skill. A pin whose skill is gone, or in another project, is left out."""
    found = {}
    for pin in pins:
        skills = [inventory.by_key[key] for key in pin.keys if key in inventory.by_key]
        if skills:
            found[pin] = min(skills, key=lambda skill: rank_of(skill.placements[0]))
    return found


def is_gone(inventory: Inventory, pin: Pin) -> bool:
    """Returns whether a pin that has no skill here has lost it, and is not merely for another project's skill."""
    return all(_is_lost(inventory, key) for key in pin.keys)


def _is_lost(inventory: Inventory, key: SkillKey) -> bool:
    if key.plugin:
        # A plugin that is not here may be installed for another project. One that is here has dropped the skill.
        return key._replace(place="") in inventory.plugins
    return inventory.disk.kind(key.place) is Kind.MISSING
