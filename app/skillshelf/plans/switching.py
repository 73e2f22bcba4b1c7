"""The plan that switches skills off or on."""

import os
from collections.abc import Sequence

from skillshelf.skills import parking
from skillshelf.skills.disk import Kind, join
from skillshelf.skills.errors import RefusalError
from skillshelf.skills.inventory import Inventory, Skill
from skillshelf.skills.placement import Placement, Scope, State
from skillshelf.skills.plan import Move, Plan, Skipped
from skillshelf.skills.wording import count

_WHY_NOT = {
    Scope.PROJECT: "It belongs to the project, and moving it would change the project's files.",
    Scope.ADDED: "It belongs to an added folder, and moving it would change that folder's files.",
    Scope.MANAGED: "It is managed by your organisation.",
    Scope.SYNCED: "It is synced from your account, and would come back.",
    Scope.PLUGIN: "It is part of a plugin. Switch the plugin off in the agent.",
    Scope.PLUGIN_IN_PLACE: "It is part of a plugin. Switch the plugin off in the agent.",
    Scope.LEFTOVER: "It never loads.",
    Scope.BUILT_IN: "It is built into the agent.",
}


def plan_switch(inventory: Inventory, skills: Sequence[Skill], on: bool) -> Plan:
    """Skills that cannot be switched are skipped. If none can, that is a refusal."""
    moves: list[Move] = []
    skipped, switched = [], []
    for skill in dict.fromkeys(skills):
        try:
            moves += _moves(inventory, skill, on)
            switched.append(skill.name)
        except RefusalError as refusal:
            skipped.append(Skipped(skill.name, str(refusal)))
    word = "on" if on else "off"
    if not switched:
        causes = [f"{name} was not switched {word}. {reason}" for name, reason in skipped[:5]]
        raise RefusalError("\n".join(causes) or "No skill is selected.")
    what = switched[0] if len(switched) == 1 else count(len(switched), "skill")
    return Plan(f"Switch {word} {what}", tuple(dict.fromkeys(moves)), tuple(skipped))


def _moves(inventory: Inventory, skill: Skill, on: bool) -> list[Move]:
    if on:
        placements = [placement for placement in skill.placements if placement.parked]
    else:
        placements = [p for p in skill.placements if not p.parked and p.state is not State.NOT_LOADED]
    if not placements:
        first = skill.placements[0]
        raise RefusalError(f"It is already {'on' if on else 'off'}." if first.parked or skill.enabled else first.reason)
    return [_move(inventory, placement) for placement in placements]


def _move(inventory: Inventory, placement: Placement) -> Move:
    if placement.source.scope in _WHY_NOT:
        raise RefusalError(_WHY_NOT[placement.source.scope])
    disk, shorten = inventory.disk, inventory.workspace.shorten
    root = placement.source.root
    live, parked = (join(base, placement.entry) for base in (disk.resolve(root), parking.parked_root(disk, root)))
    if disk.locate(live) != live:
        raise RefusalError(f"It is reached through the linked folder {shorten(os.path.dirname(live))}.")
    move = Move(disk.locate(parked), live) if placement.parked else Move(live, disk.locate(parked))
    if disk.own_kind(move.destination) is not Kind.MISSING:
        raise RefusalError(f"{shorten(move.destination)} already exists. Rename or remove one of the two first.")
    return move
