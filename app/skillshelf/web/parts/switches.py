"""Prepares a skill's on/off switch for templates/parts/switch.html."""

import json
from collections.abc import Mapping
from typing import NamedTuple

from skillshelf.analysis.search.rows import Row
from skillshelf.model.inventory import Skill
from skillshelf.model.placement import State


class Toggle(NamedTuple):
    skill_id: str
    name: str
    is_on: bool  # in the chosen agent
    fields: Mapping[str, str]  # what a click posts to /switch


def toggle_of(row: Row) -> Toggle | None:
    """Returns the switch of a skill, or None if no switch would bring it on.

    Off is for every agent. On is for the chosen agent alone, if another still has the skill.
    """
    skill = row.skill
    if not skill.enabled and not _can_come_on(skill):
        return None
    is_on = skill.enabled and not row.is_off
    is_on_elsewhere = skill.enabled and row.is_off
    only = row.view.agent.id if is_on_elsewhere else ""
    return Toggle(skill.id, row.placement.name, is_on, _fields(skill.id, is_on, only))


def turned(skill_id: str, is_on: bool) -> str:
    """Returns the JSON by which app.js turns a switch whose change is done, without waiting for the whole page."""
    return json.dumps({"is_on": is_on, "fields": _fields(skill_id, is_on, only="")})


def _fields(skill_id: str, is_on: bool, only: str) -> dict[str, str]:
    return {"skill": skill_id, "to": "off" if is_on else "on", "only": only}


def _can_come_on(skill: Skill) -> bool:
    placement = skill.placements[0]
    is_in_installed_plugin = bool(placement.source.plugin and placement.source.root)
    return placement.state is State.OFF or is_in_installed_plugin
