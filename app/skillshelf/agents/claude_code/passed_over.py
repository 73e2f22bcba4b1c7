"""Finds the skill files near the client's folders that it never loads, each with the reason."""

import os
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from skillshelf.agents.claude_code.fields import FIELDS
from skillshelf.agents.claude_code.places import AGENT_ID, SYNCED_FOLDER
from skillshelf.agents.claude_code.plugins.installed import Plugin
from skillshelf.agents.claude_code.plugins.stores import Stores
from skillshelf.disk.walk import BULKY, SKILL_FILE, skill_files
from skillshelf.model.disk import Disk, Kind, is_within, join
from skillshelf.model.errors import UnreadableError
from skillshelf.model.placement import Placement, Source, SourceKind, State

_SYNCED = "Skills from claude.ai load only with a signed-in account, which cannot be seen on disk."
_NESTED = "It is nested too deep. Claude Code reads only skills/NAME/SKILL.md."
_LOOSE = "It lies loose in the skills folder. A skill is a folder that holds SKILL.md."
_CLONE = "It is in a marketplace's clone. Only a plugin's installed copy loads."
_STALE = "It is in a cached plugin version that is not the installed one."
_UNUSED_IN_PLUGIN = "It is not in a folder that the plugin loads skills from."
_LEFTOVERS = (("marketplaces", "Marketplace clones", _CLONE), ("cache", "Stale caches", _STALE))


class _Candidate(NamedTuple):
    """Holds a file, and the reason to give if it turns out not to be loaded."""

    path: str
    source: Source
    reason: str


def passed_over(
    disk: Disk, stores: Stores, sources: Sequence[Source], plugins: Sequence[Plugin], known: set[str]
) -> Iterator[Placement]:
    """Yields a placement for each file whose real path is not `known`, and adds that path to them."""
    for path, source, reason in _candidates(disk, stores, sources, plugins):
        file = disk.resolve(path)
        if file in known:
            continue
        known.add(file)
        if reason == _LOOSE:
            name = os.path.basename(path).removesuffix(".md")
        else:
            name = os.path.basename(os.path.dirname(path))
        yield Placement(AGENT_ID, name, source, path, file, State.NOT_LOADED, reason)


def _candidates(disk: Disk, stores: Stores, sources: Sequence[Source], plugins: Sequence[Plugin]) -> list[_Candidate]:
    """Returns the files in the skills folders, in the plugins, and in what installing plugins left behind."""
    candidates = []
    for source in sources:
        candidates += disk.remembered(disk.resolve(source.root), _misplaced_in, source)
    for plugin in plugins:
        source = Source(plugin.kind, plugin.label, plugin=plugin.key)
        reason = plugin.inactive or _UNUSED_IN_PLUGIN
        candidates += [_Candidate(path, source, reason) for path in _files_in(disk, plugin.folder)]
    for name, label, reason in _LEFTOVERS:
        source = Source(SourceKind.LEFTOVER, label)
        for store in (stores.own, *stores.seeds):
            candidates += [_Candidate(path, source, reason) for path in _files_in(disk, join(store, name))]
    return candidates


def is_misplaced(disk: Disk, placement: Placement) -> bool:
    """Returns True for a skill at the wrong depth, and False for a note that lies among the skills."""
    if placement.reason != _LOOSE:
        return placement.reason == _NESTED
    try:
        return bool(disk.read(placement.file, FIELDS).description)
    except UnreadableError:
        return False


def _files_in(disk: Disk, folder: str) -> list[str]:
    return disk.remembered(disk.resolve(folder), _files_reached_by, folder)


def _files_reached_by(disk: Disk, _real: str, folder: str) -> list[str]:
    return list(skill_files(disk, folder))


def _misplaced_in(disk: Disk, _real_root: str, source: Source) -> list[_Candidate]:
    """Returns, by path, the files in a skills folder that are not at `NAME/SKILL.md`."""
    try:
        children = disk.children(source.root)
    except UnreadableError:
        return []  # already a problem of the setup
    in_order = disk.remembered_each(disk.resolve(source.root), _is_in_order)
    candidates = []
    for name, kind in children.items():
        if in_order.get(name) or name in BULKY:
            continue
        child = join(source.root, name)
        if kind is Kind.FILE and name.endswith(".md") and name.lower() != "readme.md":
            candidates.append(_Candidate(child, source, _LOOSE))
        candidates += _misplaced_under(disk, child, source)
    return sorted(candidates)


def _is_in_order(disk: Disk, folder: str) -> bool:
    """Returns whether a folder holds its own skill file and no other. A `BULKY` one is not looked into."""
    if os.path.basename(folder) in BULKY:
        return True
    return list(skill_files(disk, folder)) == [join(folder, SKILL_FILE)]


def _misplaced_under(disk: Disk, folder: str, source: Source) -> Iterator[_Candidate]:
    synced = join(source.root, SYNCED_FOLDER)
    for path in skill_files(disk, folder):
        parent, _, file_name = path.rpartition(os.sep)
        if is_within(path, synced):
            yield _Candidate(path, Source(SourceKind.SYNCED, "Synced from claude.ai"), _SYNCED)
        elif parent != folder:
            yield _Candidate(path, source, _NESTED)
        elif file_name != SKILL_FILE:
            yield _Candidate(path, source, f"The file is named {file_name}. It must be exactly {SKILL_FILE}.")
