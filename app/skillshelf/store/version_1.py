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
    """A place was a path, `agent:name` for a built-in, `plugin/name` for a plugin's skill, or a plugin."""
    if os.path.isabs(place) or place.partition(":")[0] in known_agents():
        return SkillKey(place)
    plugin, _, name = place.partition("/")
    return SkillKey(name, plugin, agent)


def upgraded_pins(content: dict[str, Any]) -> dict[str, Any]:
    def keys(places: list[str]) -> list[SkillKey]:
        return list(dict.fromkeys(place_key(place, agent) for place in places for agent in known_agents()))

    return {"pins": [{"name": pin["name"], "keys": keys(pin["places"])} for pin in content["pins"]]}


def upgraded_change(record: dict[str, Any]) -> dict[str, Any]:
    """It did not say how a skill stood before, so that is taken from the moves."""
    moves, decisions = [Move(*move) for move in record["moves"]], []
    for agent, place, project, target, only_agent in record["intents"]:
        key, before = place_key(place, agent), target
        name = key.place.rpartition(":")[2]
        for source, destination in moves:
            parks = parking.parks(source, destination)
            live = source if parks else destination
            if is_within(place, live) or (key.plugin and os.path.basename(live).removesuffix(".md") == name):
                # An agent that had it off by a setting too keeps it so: the move alone brings a path's skill back.
                before = Target.OFF if not parks else Target.ON if key.plugin else before
        scope = Scope("folder", project) if project else EVERYWHERE
        decisions.append(Decision(agent, key, scope, Target(target), Target(before), only_agent))
    return {"change": record | {"intents": decisions, "scope": None}}


def upgraded_staged(inventory: Inventory, content: dict[str, Any]) -> dict[str, Any]:
    """It held a hash of the path, which only the project's inventory can turn back."""
    projects = {}
    for project, (switches, budget, descriptions) in content["projects"].items():
        there = inventory.at(project)
        projects[project] = {
            "switches": [[_key(there, *switch[:2]), *switch[1:]] for switch in switches],
            "budget": budget,
            "descriptions": [[_key(there, *tried[:2]), *tried[1:]] for tried in descriptions],
        }
    return {"projects": projects}


def _key(inventory: Inventory, old_id: str, name: str) -> SkillKey:
    agent, is_plugin, plugin = old_id.partition(":")
    if is_plugin:
        return SkillKey("", bytes.fromhex(plugin).decode(), agent)
    same_path = (
        s for s in inventory.skills if old_id in (s.id, short_id(parking.unparked(inventory.disk, s.placements)))
    )
    updated = (s for s in inventory.skills if s.key.plugin and s.name == name)
    return next((skill.key for skill in (*same_path, *updated)), SkillKey(name))
