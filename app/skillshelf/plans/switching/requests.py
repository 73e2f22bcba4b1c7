"""What can be asked of a plan, and cheap answers on where a skill stands and can go."""

import os
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from skillshelf.disk.git import scope_of
from skillshelf.model import parking
from skillshelf.model.catalog import Window
from skillshelf.model.disk import Disk, join
from skillshelf.model.inventory import Inventory, Skill
from skillshelf.model.keys import EVERYWHERE, Scope, SkillKey
from skillshelf.model.placement import ENABLED, IN_PROJECT, Placement, SourceKind, State, is_switchable
from skillshelf.model.plan import VISIBILITY, Target
from skillshelf.model.switches import Plugin

TURNS_ON = (Target.ON, Target.BACK_ON)
SOFTER = (Target.NAME_ONLY, Target.MANUAL_ONLY)


class SwitchRequest(NamedTuple):
    subject: Skill | Plugin
    target: Target
    agent: str | None = None  # None for every agent; a softer state then goes to those that have it
    here: bool = False  # for the inventory's project only
    in_place: bool = False  # by the agents' own switches, so that a project can outvote it

    @property
    def name(self) -> str:
        return self.subject.name if isinstance(self.subject, Skill) else f"the plugin {self.subject.name}"


class Budget(NamedTuple):
    agent: str
    window: Window
    amount: int | None  # at least this much, in the window's unit; None leaves it
    describe: bool = False  # also switch descriptions on, in an agent that leaves them all out


def plugin_off_only_here(inventory: Inventory, placement: Placement) -> bool:
    """Then a simulation, which runs in this project, cannot show what a change to the skill does in the others."""
    switches = inventory.switches(placement.agent)
    plugin = switches.plugins.get(placement.source.plugin)
    return plugin is not None and not plugin.on and switches.plugin_differs_elsewhere(plugin)


def level(inventory: Inventory, placement: Placement) -> Target:
    if placement.state not in ENABLED:
        return Target.OFF
    return inventory.switches(placement.agent).setting(placement)


def own_level(inventory: Inventory, placement: Placement) -> Target:
    """Where its own switch stands, whether or not its plugin is on."""
    if placement.parked or placement.state is State.OFF:
        return Target.OFF
    return inventory.switches(placement.agent).setting(placement)


def level_of(
    inventory: Inventory, agent: str, key: SkillKey, measure: Callable[[Inventory, Placement], Target] = level
) -> Target | None:
    """None if the agent finds no such skill or plugin."""
    if not key.place:
        plugin = inventory.switches(agent).plugins.get(key.plugin)
        return plugin and (Target.ON if plugin.on else Target.OFF)
    placements = inventory.placed(agent).get(key)
    return most_visible(measure(inventory, placement) for placement in placements) if placements else None


def label(inventory: Inventory, agent: str, key: SkillKey) -> str:
    if not key.place:
        return f"the plugin {key.plugin}"
    return next((p.name for p in inventory.placed(agent).get(key, ())), inventory.workspace.shorten(key.place))


def home_scope(disk: Disk, placement: Placement) -> Scope:
    """Where the agent can find it at all."""
    if placement.source.kind is not SourceKind.PROJECT:
        return EVERYWHERE
    return scope_of(disk, os.path.dirname(os.path.dirname(placement.source.root)))


def most_visible(targets: Iterable[Target]) -> Target:
    return max(targets, key=VISIBILITY.__getitem__, default=Target.OFF)


def current_target(inventory: Inventory, skill: Skill, agent: str) -> Target:
    """Where the skill's switch stands in the agent; off if the agent does not load it."""
    return most_visible(level(inventory, placement) for placement in skill.placements if placement.agent == agent)


def supported_targets(inventory: Inventory, skill: Skill, agent: str, here: bool = False) -> Sequence[Target]:
    """What is worth asking for, the most visible first. Only a plan can tell that nothing stands in the way."""
    switches, found = inventory.switches(agent), set[Target]()
    for placement in skill.placements:
        if placement.agent == agent and is_switchable(placement):
            local = placement.source.kind in IN_PROJECT
            found |= switches.targets(placement, here) or (switches.targets(placement, False) if local else set())
            if (local or not here) and (placement.parked or is_movable(inventory, placement)):
                found |= {Target.ON, Target.OFF}
    return [target for target in Target if target in found]


def is_movable(inventory: Inventory, placement: Placement) -> bool:
    """Git and what needs the folder have a say too, which takes longer to find out."""
    source = placement.source
    if not placement.entry or not source.root or parking.original(placement.entry) != placement.entry:
        return False
    if not parking.can_park(inventory.disk, source):
        return False
    if source.kind is SourceKind.PLUGIN:
        if not inventory.switches(placement.agent).moves_in_plugin(placement):
            return False
    elif source.kind not in (SourceKind.PERSONAL, *IN_PROJECT):
        return False
    # Inside a linked folder it is somebody else's file.
    return inventory.disk.locate(place := live_place(inventory.disk, placement)) == place


def live_place(disk: Disk, placement: Placement) -> str:
    return join(disk.resolve(placement.source.root), parking.original(placement.entry))


def in_project(inventory: Inventory, other: Inventory) -> str:
    if other.workspace.project == inventory.everywhere.workspace.project:
        return "in your other projects"
    return f"in {inventory.workspace.shorten(other.workspace.project)}"
