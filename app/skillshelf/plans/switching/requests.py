"""What can be asked of a plan, and cheap answers on where a skill's switch stands and where it can go.

A switch's level is the `Target` at which it stands.
"""

import os
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from skillshelf.disk.git import scope_of
from skillshelf.model import parked_names, parking
from skillshelf.model.catalog import Window
from skillshelf.model.disk import Disk, join
from skillshelf.model.inventory import Inventory, Skill
from skillshelf.model.keys import EVERYWHERE, Scope, SkillKey, key_of
from skillshelf.model.placement import ENABLED, IN_PROJECT, Placement, SourceKind, State, is_switchable
from skillshelf.model.plan import VISIBILITY, Target
from skillshelf.model.switches import ON_OR_OFF, Plugin

TURNS_ON = (Target.ON, Target.BACK_ON)
SOFTER = (Target.NAME_ONLY, Target.MANUAL_ONLY)


class SwitchRequest(NamedTuple):
    """One skill or plugin, and where its switch is to stand."""

    subject: Skill | Plugin
    target: Target
    agent: str | None = None  # None for every agent; a softer state then goes to those that have it
    here: bool = False  # for the inventory's project only
    in_place: bool = False  # by the agents' own switches, so that a project can outvote it
    left_parked: frozenset[SkillKey] = frozenset()  # the ways to the skill that are not to come back with it

    @property
    def name(self) -> str:
        return self.subject.name if isinstance(self.subject, Skill) else f"the plugin {self.subject.name}"


class Budget(NamedTuple):
    """The room that an agent's catalog is to have."""

    agent: str
    window: Window
    amount: int | None  # at least this much, in the window's unit; None leaves it
    describe: bool = False  # also switch descriptions on, in an agent that leaves them all out
    here: bool = False  # for the inventory's project only
    fixed: bool = False  # the same in every window, and not a share of each, in an agent that has both settings


def concerned(inventory: Inventory, request: SwitchRequest, skill: Skill) -> list[Placement]:
    """Returns the skill's placements that a request is about."""
    only_where_possible = request.target in SOFTER and not request.agent
    found = []
    for placement in skill.placements:
        if request.agent not in (None, placement.agent) or not is_switchable(placement):
            continue
        if request.left_parked and key_of(placement) in request.left_parked:
            continue
        switches = inventory.switches(placement.agent)
        if only_where_possible and request.target not in switches.targets(placement, request.here):
            continue
        found.append(placement)
    return found


def plain_target(target: Target) -> Target:
    """Returns the target as the user reads it, to whom "back on" is just on."""
    return Target.ON if target in TURNS_ON else target


def plugin_off_only_here(inventory: Inventory, placement: Placement) -> bool:
    """Returns whether the skill's plugin is off in this project and on in others.

    Then a simulation, which runs in this project, cannot show what a change to the skill does in the others.
    """
    switches = inventory.switches(placement.agent)
    plugin = switches.plugins.get(placement.source.plugin)
    return plugin is not None and not plugin.on and switches.plugin_differs_elsewhere(plugin)


def level(inventory: Inventory, placement: Placement) -> Target:
    """Returns where its switch stands in effect, which is off if the agent does not load it for any cause."""
    if placement.state not in ENABLED:
        return Target.OFF
    return inventory.switches(placement.agent).setting(placement)


def own_level(inventory: Inventory, placement: Placement) -> Target:
    """Returns where its own switch stands, whether or not its plugin is on."""
    if placement.parked or placement.state is State.OFF:
        return Target.OFF
    return inventory.switches(placement.agent).setting(placement)


def level_of(
    inventory: Inventory, agent: str, key: SkillKey, measure: Callable[[Inventory, Placement], Target] = level
) -> Target | None:
    """Returns the level of the skill or plugin with this key; None if the agent finds no such one."""
    is_plugin = not key.place
    if is_plugin:
        plugin = inventory.switches(agent).plugins.get(key.plugin)
        if plugin is None:
            return None
        return Target.ON if plugin.on else Target.OFF
    placements = inventory.placed(agent).get(key)
    if not placements:
        return None
    return most_visible(measure(inventory, placement) for placement in placements)


def label(inventory: Inventory, agent: str, key: SkillKey) -> str:
    """Returns what to call the skill or plugin with this key, even if it is gone."""
    if not key.place:
        return f"the plugin {key.plugin}"
    placements = inventory.placed(agent).get(key)
    return placements[0].name if placements else inventory.workspace.shorten(key.place)


def home_scope(disk: Disk, placement: Placement) -> Scope:
    """Returns where the agent can find the skill at all: in its project, or else everywhere."""
    if placement.source.kind is not SourceKind.PROJECT:
        return EVERYWHERE
    project = os.path.dirname(os.path.dirname(placement.source.root))
    return scope_of(disk, project)


def most_visible(targets: Iterable[Target]) -> Target:
    """Returns off if there are none."""
    return max(targets, key=VISIBILITY.__getitem__, default=Target.OFF)


def current_target(inventory: Inventory, skill: Skill, agent: str) -> Target:
    """Returns where the skill's switch stands in the agent; off if the agent does not load it."""
    return most_visible(level(inventory, placement) for placement in skill.placements if placement.agent == agent)


def supported_targets(inventory: Inventory, skill: Skill, agent: str, here: bool = False) -> Sequence[Target]:
    """Returns what is worth asking for, the most visible first. Only a plan can tell that nothing is in the way."""
    found: set[Target] = set()
    for placement in skill.placements:
        if placement.agent == agent and is_switchable(placement):
            found |= _targets_of(inventory, placement, here)
    return [target for target in Target if target in found]


def _targets_of(inventory: Inventory, placement: Placement, here: bool) -> frozenset[Target]:
    """Returns what a setting or a move can reach. For a project's own skill, any switch counts as one for here."""
    switches = inventory.switches(placement.agent)
    is_local = placement.source.kind in IN_PROJECT
    targets = switches.targets(placement, here)
    if is_local and not targets:
        targets = switches.targets(placement, False)

    move_is_narrow_enough = is_local or not here
    if move_is_narrow_enough and (placement.parked or is_movable(inventory, placement)):
        return targets | ON_OR_OFF
    return targets


def is_movable(inventory: Inventory, placement: Placement) -> bool:
    """Returns whether it is of a kind that can be parked. `MoveChecks` has a say too, which takes longer to get."""
    source = placement.source
    if not placement.entry or not source.root:
        return False
    has_copy_number = parked_names.original(placement.entry) != placement.entry
    if has_copy_number or not parking.can_park(inventory.disk, source):
        return False
    if source.kind is SourceKind.PLUGIN:
        if not inventory.switches(placement.agent).moves_in_plugin(placement):
            return False
    elif source.kind not in (SourceKind.PERSONAL, *IN_PROJECT):
        return False
    # Inside a linked folder it is somebody else's file.
    place = live_place(inventory.disk, placement)
    return inventory.disk.locate(place) == place


def live_place(disk: Disk, placement: Placement) -> str:
    """Returns where the folder, file or link that a switch moves is while the skill is on."""
    return join(disk.resolve(placement.source.root), parked_names.original(placement.entry))
