"""Turns the files of format version 1, which named skills by path, into those of today, which hold keys."""

import os
from typing import Any

from skillshelf.agents import known_agents
from skillshelf.model import parking
from skillshelf.model.disk import is_within
from skillshelf.model.inventory import Inventory
from skillshelf.model.keys import EVERYWHERE, Scope, SkillKey, short_id
from skillshelf.model.plan import Decision, Move, Target


def place_key(place: str, agent: str) -> SkillKey:
    """Returns the key for a place: a path, `agent:name` for a built-in, `plugin/name` for its skill, or a plugin."""
    is_built_in = place.partition(":")[0] in known_agents()
    if os.path.isabs(place) or is_built_in:
        return SkillKey(place)
    plugin, _, name = place.partition("/")
    return SkillKey(name, plugin, agent)


def upgraded_pins(content: dict[str, Any]) -> dict[str, Any]:
    """Returns the pins with keys. A place did not say which agent's plugin it meant, so it gets a key for each."""
    pins = []
    for pin in content["pins"]:
        keys = []
        for place in pin["places"]:
            keys += [place_key(place, agent) for agent in known_agents()]
        pins.append({"name": pin["name"], "keys": list(dict.fromkeys(keys))})
    return {"pins": pins}


def upgraded_change(record: dict[str, Any]) -> dict[str, Any]:
    """Returns a record of the history in the form of version 2, which calls its decisions "intents"."""
    moves = [Move(*move) for move in record["moves"]]
    decisions = []
    for agent, place, project, target, only_agent in record["intents"]:
        key = place_key(place, agent)
        decision = Decision(
            agent=agent,
            key=key,
            scope=Scope("folder", project) if project else EVERYWHERE,
            target=Target(target),
            before=_state_before(place, key, Target(target), moves),
            only_agent=only_agent,
        )
        decisions.append(decision)
    return {"change": record | {"intents": decisions, "scope": None}}


def _state_before(place: str, key: SkillKey, target: Target, moves: list[Move]) -> Target:
    """Returns how a skill stood before a change, as far as its moves tell. The record did not say."""
    name = key.place.rpartition(":")[2]
    before = target
    for source, destination in moves:
        parks = parking.parks(source, destination)
        live = source if parks else destination
        has_its_name = os.path.basename(live).removesuffix(".md") == name
        moves_this_skill = is_within(place, live) or (key.plugin and has_its_name)
        if not moves_this_skill:
            continue
        if not parks:
            before = Target.OFF
        elif key.plugin:
            # Only for a plugin's skill. The move alone brings any other back, and a setting may have had it off too.
            before = Target.ON
    return before


def upgraded_staged(inventory: Inventory, content: dict[str, Any]) -> dict[str, Any]:
    """Returns the staged changes with keys. They held hashes of paths, which only an inventory can turn back."""
    projects = {}
    for project, (switches, budget, descriptions) in content["projects"].items():
        there = inventory.at(project)
        projects[project] = {
            "switches": [_with_key(there, switch) for switch in switches],
            "budget": budget,
            "descriptions": [_with_key(there, description) for description in descriptions],
        }
    return {"projects": projects}


def _with_key(inventory: Inventory, item: list[Any]) -> list[Any]:
    old_id, name, *rest = item
    return [_key(inventory, old_id, name), name, *rest]


def _key(inventory: Inventory, old_id: str, name: str) -> SkillKey:
    """Returns the key for an id, which was `agent:` and a plugin's name in hex, or the hash of a skill's path."""
    agent, colon, plugin = old_id.partition(":")
    if colon:
        return SkillKey("", bytes.fromhex(plugin).decode(), agent)
    for skill in inventory.skills:
        live_path = parking.unparked(inventory.disk, skill.placements)
        if old_id in (skill.id, short_id(live_path)):
            return skill.key
    for skill in inventory.skills:
        if skill.key.plugin and skill.name == name:  # an update has changed its path since
            return skill.key
    return SkillKey(name)
