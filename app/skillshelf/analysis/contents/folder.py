"""Every file of a skill or a plugin, within limits, and what had to be left out."""

import os
from collections import deque
from collections.abc import Mapping
from typing import NamedTuple

from skillshelf.disk.walk import BULKY, FILES_LIMIT, SKILL_FILE
from skillshelf.model.disk import Disk, Kind, is_within, join
from skillshelf.model.errors import UnreadableError
from skillshelf.model.inventory import Skill

FOLDER_BYTES = 50_000_000  # that are read of one skill or plugin
PAST_FOLDER_BYTES = f"The files before it hold over {FOLDER_BYTES:,} bytes."
# What git, Python and file managers write as the skill is used.
_LITTER = frozenset({".git", "__pycache__", ".DS_Store", "Thumbs.db"})


class Folder(NamedTuple):
    """By relative path, with forward slashes."""

    files: Mapping[str, str]  # the real path
    left_out: Mapping[str, str]  # why


def folder_of(disk: Disk, skill: Skill) -> str:
    """Beside a linked SKILL.md, not beside its target, as the agent has it. A command has no folder."""
    folder, name = os.path.split(skill.placements[0].path)
    if name.lower() != SKILL_FILE.lower():
        return ""
    # A parked link can point at where its target was before it was parked too.
    return disk.resolve(folder) if disk.kind(folder) is Kind.FOLDER else os.path.dirname(skill.file)


def reach_of(folder: str, home: str) -> str:
    """How far a skill's links and calls are followed: in PACK/skills/NAME, to PACK, but never to the whole home."""
    parent = os.path.dirname(folder)
    return next((above for above in (os.path.dirname(parent), parent) if not is_within(home, above)), folder)


def list_folder(disk: Disk, top: str, reach: str, without: frozenset[str] = frozenset()) -> Folder:
    """Shallowest first, so that a large subfolder cannot crowd out the files beside it. `without` holds real paths."""
    files: dict[str, str] = {}
    left_out: dict[str, str] = {}
    waiting, seen, room = deque([("", top)]), {top}, FILES_LIMIT
    while waiting:
        prefix, folder = waiting.popleft()
        try:
            children = disk.children(folder)
        except UnreadableError as error:
            left_out[prefix or "./"] = str(error)
            continue
        for name in sorted(children.keys() - _LITTER):
            if (room := room - 1) < 0:
                return Folder(files, left_out | {"…": f"It holds more than {FILES_LIMIT:,} files and folders."})
            path, kind = join(folder, name), children[name]
            if kind is Kind.LINK:
                target = disk.own_target(path)
                inside = is_within(os.path.normpath(os.path.join(folder, target)), reach)
                if not inside or not is_within(path := disk.resolve(path), reach) or is_within(top, path):
                    left_out[prefix + name] = f"A link to {target}. Not followed."
                    continue
                kind = disk.own_kind(path)
            if path in without or path in seen:
                continue
            if kind is not Kind.FOLDER:
                files[prefix + name] = path
            elif name in BULKY:
                left_out[f"{prefix}{name}/"] = "Not looked into."
            else:
                seen.add(path)
                waiting.append((f"{prefix}{name}/", path))
    return Folder(files, left_out)
