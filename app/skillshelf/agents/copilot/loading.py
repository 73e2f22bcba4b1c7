"""Puts the client's rules together for one state of the disk."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any, NamedTuple

from skillshelf.agents.copilot.fitting import budget_window, fit
from skillshelf.agents.copilot.places import AGENT_ID, Root, command_roots, skill_roots
from skillshelf.agents.copilot.plugins import Installed, installed_plugins
from skillshelf.agents.copilot.reading import COMMAND, SKILL, name_fault
from skillshelf.agents.copilot.settings import Settings, read_settings, settings_file
from skillshelf.disk.scan import FixedSetup, Reach, Scanner, shadowed
from skillshelf.formats.jsonc import strings_at
from skillshelf.formats.xml_catalog import BuiltIns, escaped, xml_entry
from skillshelf.model.agent_setup import Workspace
from skillshelf.model.catalog import Entry
from skillshelf.model.disk import Disk, is_within
from skillshelf.model.placement import ENABLED, Placement, SourceKind, State

BUILT_INS = BuiltIns.beside(__file__)
_REACH = Reach(inside_skills=False)
_SPACES = re.compile(" +")
_OWNS_NAME = (State.DESCRIBED, State.MANUAL_ONLY)


class _Found(NamedTuple):
    """Holds a skill or a command, with the root that it was found in."""

    placement: Placement
    root: Root


@dataclass(frozen=True, kw_only=True)
class CopilotSetup(FixedSetup):
    """Adds what the switches for plugins need."""

    settings: Settings
    plugins: tuple[Installed, ...]


def load(disk: Disk, workspace: Workspace) -> CopilotSetup:
    """Returns what the client would find if it started in the workspace."""
    scanner = Scanner(AGENT_ID, disk, problems=[])
    settings = read_settings(disk, workspace, scanner.problems)
    plugins = tuple(installed_plugins(workspace, settings))
    disabled = set(strings_at(settings.user, "disabledSkills"))
    why_disabled = f"It is in disabledSkills in {workspace.shorten(settings_file(workspace))}."

    found = list(_settled(_discovered(scanner, workspace, settings.user, plugins), workspace, settings.user))
    owners = [skill for skill in found if skill.placement.state in _OWNS_NAME]
    unlisted = [skill.placement for skill in found if skill.placement.state not in _OWNS_NAME]
    entries = []
    # The client sorts before it leaves out disabled and manual skills, so those too separate two groups.
    for placement, root in _in_catalog_order(owners):
        if placement.name in disabled:
            unlisted.append(placement.becomes(State.OFF, why_disabled))
        elif placement.state is State.DESCRIBED:
            entries.append(_entry(placement, root))
        else:
            unlisted.append(placement)

    listed = [entry.placement for entry in entries]
    return CopilotSetup(
        settings=settings,
        plugins=plugins,
        placements=tuple(listed + unlisted),
        problems=tuple(dict.fromkeys(scanner.problems)),
        only_catalog=fit(entries, budget_window(workspace.environment)),
        scanner=scanner,
        out_of_reach="Copilot CLI does not look in dot folders, or below a folder that holds a SKILL.md.",
    )


def _discovered(
    scanner: Scanner, workspace: Workspace, settings: dict[str, Any], plugins: Sequence[Installed]
) -> Iterator[_Found]:
    """Yields the skills, the built-ins and then the commands, with the highest precedence first."""
    for root in skill_roots(scanner.disk, workspace, settings, plugins, scanner.problems):
        for skill in scanner.skills(root.source, SKILL, _REACH):
            yield _Found(skill, root)
    for built_in in BUILT_INS.placements(AGENT_ID):
        yield _Found(built_in, Root(built_in.source, location="builtin", group="built in"))
    for root in command_roots(scanner.disk, workspace, plugins, scanner.problems):
        for command in scanner.commands(root.source, COMMAND):
            yield _Found(command, root)


def _settled(found: Iterable[_Found], workspace: Workspace, settings: dict[str, Any]) -> Iterator[_Found]:
    """Yields each skill under the name that the client gives it, and marks those that cannot have that name.

    The first skill of a name wins, even one that is then not listed.
    """
    ignored_folders = _ignored_folders(workspace, settings)
    why_ignored = f"Its folder is in ignoredSkillsLocations in {workspace.shorten(settings_file(workspace))}."
    owners: dict[str, Placement] = {}
    for placement, root in found:
        fault = name_fault(placement.name)
        if not fault:
            placement = placement._replace(name=_SPACES.sub("-", placement.name))
        if root.why_off:
            placement = placement.becomes(State.NOT_LOADED, root.why_off)
        if placement.state not in ENABLED:
            yield _Found(placement, root)
            continue

        if any(is_within(root.source.root, folder) for folder in ignored_folders):
            placement = placement.becomes(State.OFF, why_ignored)
        elif fault:
            placement = placement.becomes(State.REJECTED, fault)
        elif placement.name in owners:
            placement = shadowed(placement, owners[placement.name], workspace)
        else:
            owners[placement.name] = placement
        yield _Found(placement, root)


def _ignored_folders(workspace: Workspace, settings: dict[str, Any]) -> list[str]:
    """Returns the folders in ignoredSkillsLocations. A relative path there has no effect."""
    folders = []
    for path in strings_at(settings, "ignoredSkillsLocations"):
        if os.path.isabs(path) or path.startswith("~"):
            folders.append(workspace.absolute(path))
    return folders


def _in_catalog_order(found: Sequence[_Found]) -> Iterator[_Found]:
    """Yields the skills with each run of neighbours from one group sorted by name."""
    for _, neighbours in groupby(found, key=lambda skill: skill.root.group):
        yield from sorted(neighbours, key=lambda skill: skill.placement.name)


def _entry(placement: Placement, root: Root) -> Entry:
    if placement.source.kind is SourceKind.BUILT_IN:
        return BUILT_INS.entry(placement, root.location, indent="")
    return xml_entry(placement, escaped(placement.description), root.location, indent="")
