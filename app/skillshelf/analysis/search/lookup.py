"""Finds the skills and plugins that the user means by what they typed, for every command and page."""

import os
from collections.abc import Collection, Iterator, Sequence
from difflib import get_close_matches
from enum import IntEnum
from typing import NamedTuple

from skillshelf.analysis.diagnosis.elsewhere import find_elsewhere
from skillshelf.analysis.search.rows import Query, Row, row_for, select_rows
from skillshelf.analysis.view import View
from skillshelf.disk.walk import SKILL_FILE
from skillshelf.model.errors import RefusalError
from skillshelf.model.inventory import Inventory, Skill
from skillshelf.model.parked_names import copy_number
from skillshelf.model.parking import follow, unparked
from skillshelf.model.placement import ENABLED, LISTED, RANK, Placement, SourceKind, State, is_switchable
from skillshelf.model.switches import Plugin
from skillshelf.model.wording import some

_SUGGESTED = 5


class _Remoteness(IntEnum):
    """Says how far a skill is from being one that the agent loads. The nearer, the likelier it is meant."""

    SWITCHABLE = 0  # the agent loads it, or would if it were on
    PASSED_OVER = 1  # it is in the agent's folders, but not where skills load from
    OTHER_AGENT = 2
    LEFTOVER = 3  # it is in a marketplace's clone or a stale cache


class Lookup(NamedTuple):
    """Holds the answer to a search for one skill."""

    meant: Sequence[Row]  # every skill with that very name or path, the one that the agent would run first
    similar: Sequence[Row]  # those that hold the words, or else those with the nearest names


def search(view: View, typed: str) -> Sequence[Row]:
    """Returns the skills that hold the words, the likeliest first.

    The very name goes before a part of it, and a skill that loads before a stray copy.
    """
    wanted = without_mark(typed).casefold()
    if not wanted:
        return []

    def likeliest_first(row: Row) -> tuple[int, ...]:
        name = row.placement.name.casefold()
        is_exact = wanted in (name, _unprefixed(name), row.placement.alias.casefold())
        is_in_name = wanted in name
        is_full_name = wanted == name
        remoteness = _remoteness(row.skill, view.agent.id)
        visibility = RANK[row.state] if is_exact else 0
        return not is_exact, not is_in_name, remoteness, not is_full_name, visibility

    rows = select_rows(view, Query(search=wanted, show="all"))
    return sorted(rows, key=likeliest_first)


def look_up(view: View, typed: str) -> Lookup:
    """Returns the skills for a question. Unlike a change, that can be about several, or one where no agent looks."""
    typed = typed.strip()
    if not typed:
        return Lookup(meant=(), similar=())

    name = without_mark(typed)
    similar = search(view, typed)
    meant = [row_for(view, skill) for skill in _find_anywhere(view, typed)]
    if not meant:
        meant = _first_named_in_any_case(similar, name)
    if not meant and not similar:
        similar = _rows_with_near_names(view, name)

    meant.sort(key=lambda row: RANK[row.state])
    meant_skills = {row.skill for row in meant}
    return Lookup(meant=meant, similar=[row for row in similar if row.skill not in meant_skills])


def _first_named_in_any_case(rows: Sequence[Row], name: str) -> list[Row]:
    """Returns the first row that has the name apart from its case, as a list of one or none."""
    wanted = name.casefold()
    for row in rows:
        row_name = row.placement.name.casefold()
        if wanted in (row_name, _unprefixed(row_name)):
            return [row]
    return []


def _rows_with_near_names(view: View, name: str) -> list[Row]:
    skills = []
    for near_name in _near_names(view.inventory, name):
        skills.extend(_best_matches(view.inventory, near_name, view.agent.id, prefer=ENABLED))
    return [row_for(view, skill) for skill in dict.fromkeys(skills)]


def resolve_anywhere(view: View, typed: str) -> list[Skill]:
    """Returns every skill with that very name or path, also where no agent looks. The one that would run is first."""
    found = _find_anywhere(view, typed)
    if not found:
        raise _no_such_skill(view.inventory, typed)
    return sorted(found, key=lambda skill: RANK[row_for(view, skill).state])


def _find_anywhere(view: View, typed: str) -> list[Skill]:
    """Returns the inventory's matches, or else those in other projects and accounts, or else the leftover ones."""
    in_inventory = _best_matches(view.inventory, typed, view.agent.id, prefer=())
    if any(_remoteness(skill, view.agent.id) is not _Remoteness.LEFTOVER for skill in in_inventory):
        return in_inventory

    # A copy in a marketplace's clone or a stale cache is less likely to be meant than one in another project.
    path = view.inventory.workspace.absolute(typed, os.getcwd())
    elsewhere = find_elsewhere(view, without_mark(typed), path)
    return elsewhere or in_inventory


def resolve(inventory: Inventory, typed: str, agent: str | None = None, prefer: Collection[State] = ENABLED) -> Skill:
    """Returns the one skill with that name, with or without its plugin's prefix, or at that path.

    Raises `RefusalError` if there are several or none. A near miss is only suggested.
    """
    found = _best_matches(inventory, typed, agent, prefer)
    if not found:
        raise _no_such_skill(inventory, typed)
    if len(found) > 1:
        raise _several_skills(inventory, typed, found)
    return found[0]


def _best_matches(inventory: Inventory, typed: str, agent: str | None, prefer: Collection[State]) -> list[Skill]:
    """Returns the skills that match the name equally well, or else those at the path."""
    found = _best_named(inventory, typed, agent, prefer)
    if not found:
        found = _at_path(inventory, typed)

    # Copies that were parked from one place count as one skill: the one that is on, or else the latest.
    places = {unparked(inventory.disk, skill.placements) for skill in found}
    if len(places) == 1:
        return [max(found, key=lambda skill: (skill.enabled, copy_number(skill.file)))]
    return found


def _best_named(inventory: Inventory, typed: str, agent: str | None, prefer: Collection[State]) -> list[Skill]:
    """Returns the best of the skills with that name.

    What the agent loads goes before a stray copy, the whole name before its last part, and then the preferred states.
    """
    spellings = {typed, without_mark(typed)}

    def distance(skill: Skill) -> tuple[int, bool, bool]:
        has_whole_name = any(spellings & {placement.name, placement.alias} for placement in skill.placements)
        in_agent = [placement for placement in skill.placements if placement.agent == agent]
        is_preferred = any(placement.state in prefer for placement in in_agent or skill.placements)
        return _remoteness(skill, agent), not has_whole_name, not is_preferred

    names = spellings - {""}  # or it would match every placement without an alias
    named = [skill for skill in inventory.skills if _has_any_name(skill, names)]
    nearest = min(map(distance, named), default=None)
    return [skill for skill in named if distance(skill) == nearest]


def _has_any_name(skill: Skill, names: Collection[str]) -> bool:
    for placement in skill.placements:
        if placement.name in names or placement.alias in names or _unprefixed(placement.name) in names:
            return True
    return False


def _at_path(inventory: Inventory, typed: str) -> list[Skill]:
    """Returns the skill whose file or folder is at the path, or else the one that was parked from there."""
    disk = inventory.disk
    path = inventory.workspace.absolute(typed, os.getcwd())
    candidates = (path, os.path.join(path, SKILL_FILE))

    files = {disk.resolve(candidate) for candidate in candidates}
    found = [skill for skill in inventory.skills if skill.file in files]
    if found:
        return found

    moved_to = {follow(disk, candidate) for candidate in candidates}
    for skill in inventory.skills:
        if skill.file in moved_to and any(placement.parked for placement in skill.placements):
            found.append(skill)
    return found


def resolve_plugin(inventory: Inventory, typed: str, agent: str | None) -> list[Plugin]:
    """Returns the plugin of that name, with or without its marketplace, in the agent or in each one that has it."""
    found = []
    for plugin in inventory.plugins.values():
        has_name = typed in (plugin.name, _without_marketplace(plugin.name))
        if has_name and agent in (None, plugin.agent):
            found.append(plugin)
    if not found:
        raise RefusalError(f"No installed plugin is called “{typed}”.")

    names = sorted({plugin.name for plugin in found})
    if len(names) > 1:
        raise RefusalError(f"“{typed}” names {len(names)} plugins. Give one of: {', '.join(names)}.")
    return found


def resolve_source(inventory: Inventory, label: str, agent: str | None) -> list[Skill]:
    """Returns the skills in the source with that label, once for each placement there."""
    found = []
    labels = set()
    for skill, placement in _switchable_placements(inventory):
        if agent not in (None, placement.agent):
            continue
        labels.add(placement.source.label)
        if placement.source.label.casefold() == label.casefold():
            found.append(skill)

    if not found:
        choices = "".join(f"\n  {known}" for known in sorted(labels))
        raise RefusalError(f"No source is called “{label}”. Choose from:{choices}")
    return found


def _switchable_placements(inventory: Inventory) -> Iterator[tuple[Skill, Placement]]:
    for skill in inventory.skills:
        for placement in skill.placements:
            if is_switchable(placement):
                yield skill, placement


def _several_skills(inventory: Inventory, typed: str, found: Sequence[Skill]) -> RefusalError:
    lines = [f"“{typed}” names {len(found)} skills. Give the path of one:"]
    for skill in found:
        placement = skill.placements[0]
        is_listed = placement.state in LISTED
        standing = f"in {inventory.agents[placement.agent].title}" if is_listed else placement.state
        lines.append(f"  {inventory.workspace.shorten(skill.file)}  ({skill.name}, {standing})")
    return RefusalError("\n".join(lines))


def _no_such_skill(inventory: Inventory, typed: str) -> RefusalError:
    message = f"No skill has the name or path “{typed}”."
    if suggestions := _suggestions(inventory, without_mark(typed)):
        message += f"\nDid you mean {' or '.join(suggestions)}?"
    for agent in inventory.present:
        if missing := agent.checks.missing_plugins(inventory.setup(agent.id)):
            message += f"\nIt may be in a plugin that is on in {agent.title}, but not installed: {some(missing)}."
    return RefusalError(message)


def _suggestions(inventory: Inventory, name: str) -> list[str]:
    """Returns what to type instead of an unknown name: the option for a plugin of that name, then near names."""
    plugins = {_without_marketplace(placement.source.plugin) for _, placement in _switchable_placements(inventory)}
    suggestions = []
    if name and name in plugins:
        suggestions.append(f"--plugin {name}")
    suggestions.extend(_near_names(inventory, name))
    return suggestions[:_SUGGESTED]


def _near_names(inventory: Inventory, name: str) -> list[str]:
    """Returns a few skills' names that are spelled much like this one, and then those that contain it."""
    names = [placement.name for _, placement in _switchable_placements(inventory)]
    # A plugin's skill is near by its own part of the name too, unless that is another skill's whole name.
    by_spelling = {_unprefixed(known).casefold(): known for known in names}
    by_spelling.update({known.casefold(): known for known in names})

    wanted = name.casefold()
    spellings = get_close_matches(wanted, by_spelling)
    if wanted:
        spellings.extend(spelling for spelling in sorted(by_spelling) if wanted in spelling)
    near = dict.fromkeys(by_spelling[spelling] for spelling in spellings)
    return list(near)[:_SUGGESTED]


def without_mark(typed: str) -> str:
    """Returns a name without the mark that calls a skill in a conversation."""
    return typed.strip().lstrip("/$")


def _unprefixed(name: str) -> str:
    """Returns the `name` of `plugin:name`."""
    return name.rpartition(":")[2]


def _without_marketplace(plugin: str) -> str:
    """Returns the `plugin` of `plugin@marketplace`, and "" for a key without a marketplace."""
    return plugin.rpartition("@")[0]


def _remoteness(skill: Skill, agent: str | None) -> _Remoteness:
    """Returns how far the skill is from the agent, or from the nearest agent if none is given."""
    in_agent = [placement for placement in skill.placements if agent in (None, placement.agent)]
    if any(map(is_switchable, in_agent)):
        return _Remoteness.SWITCHABLE
    if all(placement.source.kind is SourceKind.LEFTOVER for placement in skill.placements):
        return _Remoteness.LEFTOVER
    if in_agent:
        return _Remoteness.PASSED_OVER
    return _Remoteness.OTHER_AGENT
