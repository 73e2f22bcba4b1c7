"""Puts the client's rules together for one state of the disk."""

import os
import re
from collections.abc import Iterator
from itertools import groupby
from typing import Any

from skillshelf.agents.copilot.fitting import budget_window, fit
from skillshelf.agents.copilot.places import AGENT_ID, Root, command_roots, settings_file, skill_roots
from skillshelf.agents.copilot.reading import COMMAND, SKILL, name_fault
from skillshelf.disk.scan import FixedSetup, Reach, Scanner, shadowed
from skillshelf.formats.jsonc import read_jsonc, strings_at
from skillshelf.formats.xml_catalog import BuiltIns, escaped, xml_entry
from skillshelf.model.agent_setup import Workspace
from skillshelf.model.catalog import Entry
from skillshelf.model.disk import Disk, is_within
from skillshelf.model.placement import ENABLED, Placement, SourceKind, State

BUILT_INS = BuiltIns.beside(__file__)
_REACH = Reach(inside_skills=False)
_SPACES = re.compile(" +")
_OWNS_NAME = (State.DESCRIBED, State.MANUAL_ONLY)


def load(disk: Disk, workspace: Workspace) -> FixedSetup:
    scanner = Scanner(AGENT_ID, disk, [])
    settings = read_jsonc(disk, settings_file(workspace), scanner.problems)
    disabled, where = set(strings_at(settings, "disabledSkills")), workspace.shorten(settings_file(workspace))
    found = list(_settled(_discovered(scanner, workspace, settings), workspace, settings))
    # The client sorts before it leaves out disabled and manual skills, so those too break a run.
    entries, unlisted = [], [placement for placement, _ in found if placement.state not in _OWNS_NAME]
    for _, run in groupby((pair for pair in found if pair[0].state in _OWNS_NAME), lambda pair: pair[1].run):
        for placement, root in sorted(run, key=lambda pair: pair[0].name):
            if placement.name in disabled:
                unlisted.append(placement.becomes(State.OFF, f"It is in disabledSkills in {where}."))
            elif placement.state is State.DESCRIBED:
                entries.append(_entry(placement, root))
            else:
                unlisted.append(placement)
    return FixedSetup(
        placements=(*(entry.placement for entry in entries), *unlisted),
        problems=tuple(dict.fromkeys(scanner.problems)),
        only_catalog=fit(entries, budget_window(workspace.environment)),
        scanner=scanner,
        out_of_reach="Copilot CLI does not look in dot folders, or below a folder that holds a SKILL.md.",
    )


def _discovered(scanner: Scanner, workspace: Workspace, settings: dict[str, Any]) -> Iterator[tuple[Placement, Root]]:
    for root in skill_roots(scanner.disk, workspace, settings, scanner.problems):
        yield from ((skill, root) for skill in scanner.skills(root.source, SKILL, _REACH))
    for built_in in BUILT_INS.placements(AGENT_ID):
        yield built_in, Root(built_in.source, "builtin", "built in")
    for root in command_roots(scanner.disk, workspace, scanner.problems):
        yield from ((command, root) for command in scanner.commands(root.source, COMMAND))


def _settled(
    found: Iterator[tuple[Placement, Root]], workspace: Workspace, settings: dict[str, Any]
) -> Iterator[tuple[Placement, Root]]:
    """The first skill of a name wins, even one that is then not listed."""
    where = workspace.shorten(settings_file(workspace))
    ignored = [
        workspace.absolute(path)
        for path in strings_at(settings, "ignoredSkillsLocations")
        if os.path.isabs(path) or path.startswith("~")
    ]
    owners: dict[str, Placement] = {}
    for placement, root in found:
        fault = name_fault(placement.name)
        placement = placement if fault else placement._replace(name=_SPACES.sub("-", placement.name))
        if placement.state not in ENABLED:
            pass
        elif any(is_within(root.source.root, folder) for folder in ignored):
            placement = placement.becomes(State.OFF, f"Its folder is in ignoredSkillsLocations in {where}.")
        elif fault:
            placement = placement.becomes(State.REJECTED, fault)
        elif (owner := owners.setdefault(placement.name, placement)) is not placement:
            placement = shadowed(placement, owner, workspace)
        yield placement, root


def _entry(placement: Placement, root: Root) -> Entry:
    if placement.source.kind is SourceKind.BUILT_IN:
        return BUILT_INS.entry(placement, root.location, indent="")
    return xml_entry(placement, escaped(placement.description), root.location, indent="")
