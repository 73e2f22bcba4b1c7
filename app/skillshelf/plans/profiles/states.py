"""Names an inventory's skills and plugins by keys that hold on another machine too, and reads their states."""

import os
from collections import defaultdict
from collections.abc import Collection, Mapping

from skillshelf.model import parked_names, parking
from skillshelf.model.agent_setup import Workspace
from skillshelf.model.choices import PLUGIN_SOURCE, Profile, ProfileKey
from skillshelf.model.disk import is_within
from skillshelf.model.inventory import Inventory, Skill
from skillshelf.model.placement import IN_PROJECT, Placement, SourceKind, State, is_switchable
from skillshelf.model.plan import Target
from skillshelf.model.switches import Plugin
from skillshelf.plans.switching.requests import current_target

NOW = "Now"

States = Mapping[ProfileKey, Target]
Subjects = Mapping[ProfileKey, Skill | Plugin]


def capture(inventory: Inventory, name: str = NOW) -> Profile:
    """Returns a profile of the states in every project, and of those in which this project differs."""
    here = _states(inventory)
    general = _states(inventory.everywhere)
    states = {key: general.get(key, state) for key, state in here.items()}
    for key, state in here.items():
        if is_in_plugin_that_is_off(key, general):  # only this project shows how the plugin's skills stand
            states[key] = state
        elif state is not states[key] and not is_in_plugin_that_is_off(key, here):
            states[key._replace(here=True)] = state
    return Profile(name, states, portable_path(inventory.workspace, inventory.workspace.project))


def general_states(profile: Profile) -> States:
    return {key: state for key, state in profile.states.items() if not key.here}


def is_in_plugin_that_is_off(key: ProfileKey, states: States) -> bool:
    return key.plugin is not None and states.get(key.plugin) is Target.OFF


def _states(inventory: Inventory) -> States:
    return {key: state_of(inventory, key, subject) for key, subject in subjects_of(inventory).items()}


def state_of(inventory: Inventory, key: ProfileKey, subject: Skill | Plugin) -> Target:
    if isinstance(subject, Plugin):
        return Target.ON if subject.on else Target.OFF
    return current_target(inventory, subject, key.agent)


def subjects_of(inventory: Inventory) -> Subjects:
    """Returns every plugin and skill that a profile has a state for, with one key for each agent."""
    subjects: dict[ProfileKey, Skill | Plugin] = {}
    for plugin in inventory.plugins.values():
        subjects[ProfileKey(plugin.agent, plugin.name)] = plugin

    def precedence(skill: Skill) -> tuple[bool, int]:
        """Of several copies from one place, the one that is there counts, or else the one parked last."""
        is_parked = parking.unparked(inventory.disk, skill.placements) != skill.file
        return is_parked, -parked_names.copy_number(skill.file)

    contested = contested_built_ins(inventory)
    for skill in sorted(inventory.skills, key=precedence):
        for key in _keys_of(inventory.workspace, skill):
            is_contested = skill.built_in and (key.agent, key.name) in contested
            if not is_contested:
                subjects.setdefault(key, skill)
    return subjects


def contested_built_ins(inventory: Inventory) -> set[tuple[str, str]]:
    """Returns the agent and name of each built-in whose state follows from a namesake's, and is nobody's choice."""
    other_names = set()
    hidden_built_ins = set()
    for agent in inventory.present:
        for placement in inventory.setup(agent.id).placements:
            if placement.source.kind is SourceKind.BUILT_IN:
                if placement.state in (State.SHADOWED, State.OFF):
                    hidden_built_ins.add((placement.agent, placement.name))
            elif not placement.parked:
                other_names.add((placement.agent, placement.name))
    return hidden_built_ins & other_names


def _keys_of(workspace: Workspace, skill: Skill) -> Collection[ProfileKey]:
    """Returns one key for each agent that has a switch for the skill, however many links lead to it."""
    keys = [_key(workspace, placement) for placement in skill.placements if _has_switch(placement)]
    return {key.agent: key for key in sorted(keys)}.values()


def _has_switch(placement: Placement) -> bool:
    return is_switchable(placement) and placement.state is not State.REJECTED


def _key(workspace: Workspace, placement: Placement) -> ProfileKey:
    source = placement.source
    if source.plugin or not placement.path or not source.root:
        folder = ""  # a plugin's folder changes with its version
    elif source.kind in IN_PROJECT and is_within(source.root, workspace.project):
        folder = source.root.removeprefix(workspace.project)
    else:
        folder = portable_path(workspace, source.root)
    place = f"{folder}/{parked_names.original(placement.entry)}"
    return ProfileKey(
        agent=placement.agent,
        name=placement.name,
        source=PLUGIN_SOURCE + source.plugin if source.plugin else source.kind.value,
        place=place.replace(os.sep, "/").strip("/"),
    )


def portable_path(workspace: Workspace, folder: str) -> str:
    """Returns the folder's path from the home, or the last three parts of one outside it, with forward slashes."""
    if is_within(folder, workspace.home):
        parts = folder.removeprefix(workspace.home).split(os.sep)
    else:
        parts = folder.split(os.sep)[-3:]
    return "/".join(part for part in parts if part) or "."


def pair_keys(first: Collection[ProfileKey], second: Collection[ProfileKey]) -> Mapping[ProfileKey, ProfileKey]:
    """Returns, for each key of `first` that has one, the key of the same skill or plugin in `second`.

    A skill that is kept in another folder is still the same one, unless namesakes leave a doubt.
    """
    pairs = {key: key for key in first if key in second}
    rest_of_first = _without_places([key for key in first if key not in pairs])
    rest_of_second = _without_places([key for key in second if key not in pairs])
    for placeless, keys in rest_of_first.items():
        candidates = rest_of_second.get(placeless, [])
        if len(keys) == 1 and len(candidates) == 1:
            pairs[keys[0]] = candidates[0]
    return pairs


def _without_places(keys: list[ProfileKey]) -> Mapping[ProfileKey, list[ProfileKey]]:
    """Groups the keys that differ only in their place."""
    groups = defaultdict(list)
    for key in keys:
        groups[key._replace(place="")].append(key)
    return groups
