"""Skill files near the client's folders that it never loads, each with the reason."""

import os
from collections.abc import Iterator, Sequence

from skillshelf.agents.claude_code.fields import FIELDS
from skillshelf.agents.claude_code.naming import SYNCED_FOLDER
from skillshelf.agents.claude_code.places import AGENT_ID
from skillshelf.agents.claude_code.plugins.installed import Plugin
from skillshelf.disk.walk import BULKY, SKILL_FILE, skill_files
from skillshelf.model.disk import Disk, Kind, is_within, join
from skillshelf.model.errors import UnreadableError
from skillshelf.model.placement import Placement, Source, SourceKind, State

_SYNCED = "Skills from claude.ai load only with a signed-in account, which cannot be seen on disk."
_NESTED = "It is nested too deep. Claude Code reads only skills/NAME/SKILL.md."
_LOOSE = "It lies loose in the skills folder. A skill is a folder that holds SKILL.md."
_CLONE = "It is in a marketplace's clone. Only a plugin's installed copy loads."
_STALE = "It is in a cached plugin version that is not the installed one."


def passed_over(
    disk: Disk, config: str, sources: Sequence[Source], plugins: Sequence[Plugin], known: set[str]
) -> Iterator[Placement]:
    """`known` holds the real paths that already have a placement."""
    candidates = [
        found for source in sources for found in disk.remembered(disk.resolve(source.root), _sorted_in, source)
    ]
    for plugin in plugins:
        source = Source(plugin.kind, plugin.label, plugin=plugin.key)
        reason = plugin.inactive or "It is not in a folder that the plugin loads skills from."
        candidates += [(path, source, reason) for path in _files_in(disk, plugin.folder)]
    for name, label, reason in (("marketplaces", "Marketplace clones", _CLONE), ("cache", "Stale caches", _STALE)):
        folder = os.path.join(config, "plugins", name)
        candidates += [(path, Source(SourceKind.LEFTOVER, label), reason) for path in _files_in(disk, folder)]
    for path, source, reason in candidates:
        if (file := disk.resolve(path)) not in known:
            known.add(file)
            name = os.path.basename(path)[:-3] if reason is _LOOSE else os.path.basename(os.path.dirname(path))
            yield Placement(AGENT_ID, name, source, path, file, State.NOT_LOADED, reason)


def is_misplaced(disk: Disk, placement: Placement) -> bool:
    """A skill at the wrong depth, as against a note that lies among the skills."""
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


def _sorted_in(disk: Disk, _real_root: str, source: Source) -> list[tuple[str, Source, str]]:
    return sorted(_in_skills_folder(disk, source))


def _holds_no_more(disk: Disk, folder: str) -> bool:
    """Than one skill. A `BULKY` one is not looked into."""
    return os.path.basename(folder) in BULKY or list(skill_files(disk, folder)) == [join(folder, SKILL_FILE)]


def _in_skills_folder(disk: Disk, source: Source) -> Iterator[tuple[str, Source, str]]:
    try:
        children = disk.children(source.root)
    except UnreadableError:
        return  # already a problem of the setup
    synced = join(source.root, SYNCED_FOLDER)
    root, are_plain = join(source.root, ""), disk.remembered_each(disk.resolve(source.root), _holds_no_more)
    for name, kind in children.items():
        if are_plain.get(name) or name in BULKY:
            continue
        folder = root + name
        if kind is Kind.FILE and name.endswith(".md") and name.lower() != "readme.md":
            yield folder, source, _LOOSE
        for path in skill_files(disk, folder):
            above, _, file_name = path.rpartition(os.sep)
            if is_within(path, synced):
                yield path, Source(SourceKind.SYNCED, "Synced from claude.ai"), _SYNCED
            elif above != folder:
                yield path, source, _NESTED
            elif file_name != SKILL_FILE:
                yield path, source, f"The file is named {file_name}. It must be exactly {SKILL_FILE}."
