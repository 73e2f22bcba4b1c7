"""From what the user typed to keys, for every command and page."""

import os
from collections.abc import Collection, Sequence
from difflib import get_close_matches
from typing import NamedTuple

from skillshelf.analysis.diagnosis.elsewhere import find_elsewhere
from skillshelf.analysis.search.rows import Query, Row, row_for, select_rows
from skillshelf.analysis.view import View
from skillshelf.disk.walk import SKILL_FILE
from skillshelf.model.errors import RefusalError
from skillshelf.model.inventory import Inventory, Skill
from skillshelf.model.parking import copy_number, follow, unparked
from skillshelf.model.placement import ENABLED, LISTED, RANK, Placement, SourceKind, State, is_switchable
from skillshelf.model.switches import Plugin

_SUGGESTED = 5
_LEFTOVER = 3  # the greatest remoteness


def search(view: View, typed: str) -> Sequence[Row]:
    """The likeliest first: the very name before a part of it, and a skill that loads before a stray copy."""
    name = without_mark(typed).casefold()

    def likelihood(row: Row) -> tuple[int, ...]:
        own = row.placement.name.casefold()
        exact = name in (own, own.rpartition(":")[2], row.placement.alias.casefold())
        return (
            not exact,
            name not in own,
            _remoteness(row.skill, view.agent.id),
            name != own,
            RANK[row.state] if exact else 0,
        )

    return sorted(select_rows(view, Query(name, show="all")), key=likelihood) if name else []


class Lookup(NamedTuple):
    meant: Sequence[Row]  # every skill with that very name or path, the one that the agent would run first
    similar: Sequence[Row]  # those that hold the words, or else those with the nearest names


def look_up(view: View, typed: str) -> Lookup:
    """For a question, which unlike a change can be about several skills, and about one where no agent looks."""
    if not (typed := typed.strip()):
        return Lookup((), ())
    inventory, name, rows = view.inventory, without_mark(typed), search(view, typed)
    meant = [row_for(view, skill) for skill in _anywhere(view, typed)]
    meant = (
        meant
        or [
            row for row in rows if name.casefold() in (row.placement.name.casefold(), _short(row.placement).casefold())
        ][:1]
    )
    if not meant and not rows:
        near = (
            skill for name in _near(inventory, name) for skill in _candidates(inventory, name, view.agent.id, ENABLED)
        )
        rows = [row_for(view, skill) for skill in dict.fromkeys(near)]
    meant.sort(key=lambda row: RANK[row.state])
    return Lookup(meant, [row for row in rows if all(row.skill is not other.skill for other in meant)])


def resolve_anywhere(view: View, typed: str) -> list[Skill]:
    """Every skill with that very name or path, also where no agent looks. The one that the agent would run is first."""
    if not (found := _anywhere(view, typed)):
        raise _unknown(view.inventory, typed)
    return sorted(found, key=lambda skill: RANK[row_for(view, skill).state])


def _anywhere(view: View, typed: str) -> list[Skill]:
    """A copy in a marketplace's clone or a stale cache is less likely to be meant than one in another project."""
    found = _candidates(view.inventory, typed, view.agent.id, ())
    if any(_remoteness(skill, view.agent.id) < _LEFTOVER for skill in found):
        return found
    return find_elsewhere(view, without_mark(typed), view.inventory.workspace.absolute(typed, os.getcwd())) or found


def resolve(inventory: Inventory, typed: str, agent: str | None = None, prefer: Collection[State] = ENABLED) -> Skill:
    """A name, with or without its plugin's prefix, or a path. A near miss is only suggested.

    What the agent loads goes before a stray copy, the whole name before its last part, and then the preferred states.
    """
    return _only(inventory, typed, _candidates(inventory, typed, agent, prefer))


def _candidates(inventory: Inventory, typed: str, agent: str | None, prefer: Collection[State]) -> list[Skill]:
    name = without_mark(typed)

    def distance(skill: Skill) -> tuple[int, bool, bool]:
        placements = [p for p in skill.placements if p.agent == agent] or skill.placements
        exact = any({typed, name} & {p.name, p.alias} for p in skill.placements)
        return _remoteness(skill, agent), not exact, all(p.state not in prefer for p in placements)

    called = {typed, name} - {""}
    named = [s for s in inventory.skills if any(called & {p.name, p.alias, _short(p)} for p in s.placements)]
    nearest = min(map(distance, named), default=None)
    found = [skill for skill in named if distance(skill) == nearest] or _at_path(inventory, typed)
    if len({unparked(inventory.disk, s.placements) for s in found}) == 1:  # one skill, or copies parked from one place
        return [max(found, key=lambda skill: (skill.enabled, copy_number(skill.file)))]
    return found


def _unknown(inventory: Inventory, typed: str) -> RefusalError:
    return RefusalError(f"No skill has the name or path “{typed}”.{_suggestion(inventory, without_mark(typed))}")


def _only(inventory: Inventory, typed: str, found: Sequence[Skill]) -> Skill:
    if not found:
        raise _unknown(inventory, typed)
    if len(found) == 1:
        return found[0]
    shorten = inventory.workspace.shorten
    candidates = "".join(f"\n  {shorten(s.file)}  ({s.name}, {_standing(inventory, s.placements[0])})" for s in found)
    raise RefusalError(f"“{typed}” names {len(found)} skills. Give the path of one:{candidates}")


def resolve_plugin(inventory: Inventory, typed: str, agent: str | None) -> list[Plugin]:
    """In every agent that has it."""
    known = (plugin for plugin in inventory.plugins.values() if agent in (None, plugin.agent))
    found = [plugin for plugin in known if typed in (plugin.name, plugin.name.rpartition("@")[0])]
    if len(names := sorted({plugin.name for plugin in found})) > 1:
        raise RefusalError(f"“{typed}” names {len(names)} plugins. Give one of: {', '.join(names)}.")
    if not found:
        raise RefusalError(f"No installed plugin is called “{typed}”.")
    return found


def resolve_source(inventory: Inventory, label: str, agent: str | None) -> list[Skill]:
    placed = [(s, p) for s in inventory.skills for p in s.placements if agent in (None, p.agent) and is_switchable(p)]
    if found := [skill for skill, placement in placed if placement.source.label.casefold() == label.casefold()]:
        return found
    labels = "".join(sorted({f"\n  {placement.source.label}" for _, placement in placed}))
    raise RefusalError(f"No source is called “{label}”. Choose from:{labels}")


def _standing(inventory: Inventory, placement: Placement) -> str:
    return f"in {inventory.agents[placement.agent].title}" if placement.state in LISTED else placement.state


def _short(placement: Placement) -> str:
    return placement.name.rpartition(":")[2]


def _at_path(inventory: Inventory, typed: str) -> list[Skill]:
    disk, path = inventory.disk, inventory.workspace.absolute(typed, os.getcwd())
    candidates = (path, os.path.join(path, SKILL_FILE))
    files, moved = set(map(disk.resolve, candidates)), {follow(disk, candidate) for candidate in candidates}
    return [skill for skill in inventory.skills if skill.file in files] or [
        skill for skill in inventory.skills if skill.file in moved and any(p.parked for p in skill.placements)
    ]


def _near(inventory: Inventory, name: str) -> list[str]:
    """A plugin's skill is near by its own part of the name, too."""
    placed = [p for skill in inventory.skills for p in skill.placements if is_switchable(p)]
    names = {_short(p).casefold(): p.name for p in placed} | {p.name.casefold(): p.name for p in placed}
    close = get_close_matches(name.casefold(), names) + [
        known for known in sorted(names) if name and name.casefold() in known
    ]
    return list(dict.fromkeys(names[known] for known in close))[:_SUGGESTED]


def _suggestion(inventory: Inventory, name: str) -> str:
    plugins = {p.source.plugin.rpartition("@")[0] for s in inventory.skills for p in s.placements if is_switchable(p)}
    near = ([f"--plugin {name}"] if name and name in plugins else []) + _near(inventory, name)
    return f"\nDid you mean {' or '.join(near[:_SUGGESTED])}?" if near else ""


def without_mark(typed: str) -> str:
    """Without the mark that calls a skill in a conversation."""
    return typed.strip().lstrip("/$")


def _remoteness(skill: Skill, agent: str | None) -> int:
    own = [placement for placement in skill.placements if agent in (None, placement.agent)]
    if any(map(is_switchable, own)):
        return 0
    if all(placement.source.kind is SourceKind.LEFTOVER for placement in skill.placements):
        return _LEFTOVER
    return 1 if own else 2
