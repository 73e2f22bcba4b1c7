"""Finding skill files that an agent passes over."""

import os
from collections.abc import Collection, Iterator

from skillshelf.model.disk import Disk, Kind, join
from skillshelf.model.errors import UnreadableError

SKILL_FILE = "SKILL.md"
DEPTH_LIMIT = 8
FILES_LIMIT = 5000  # files and folders in one skill
BULKY = frozenset({".git", "node_modules", ".venv", "venv", "__pycache__"})


def is_skill_file(path: str) -> bool:
    """Returns whether the file is a SKILL.md, in any case, and not a command, to which no specification applies."""
    return os.path.basename(path).lower() == SKILL_FILE.lower()


def skill_file_among(names: Collection[str], ignores_case: bool) -> str:
    """Returns the name that opening SKILL.md reaches in a folder that holds these."""
    if ignores_case and SKILL_FILE not in names:
        for name in names:
            if name.lower() == "skill.md":
                return name
    return SKILL_FILE


def skill_files(disk: Disk, folder: str, depth: int = DEPTH_LIMIT) -> Iterator[str]:
    """Yields the files named SKILL.md, in any case, in and below a folder. It enters no link and no `BULKY` folder."""
    try:
        children = disk.children(folder)
    except UnreadableError:
        return
    is_skill_with_folders = SKILL_FILE in children and Kind.FOLDER in children.values()
    if is_skill_with_folders and has_too_many_files(disk, folder):
        depth = 0
    for name, kind in sorted(children.items()):
        if kind is Kind.FOLDER:
            if depth and name not in BULKY:
                yield from skill_files(disk, join(folder, name), depth - 1)
        elif name.lower() == "skill.md":
            yield join(folder, name)


def has_too_many_files(disk: Disk, folder: str) -> bool:
    """Returns whether the folder holds more than the limit. Like `skill_files`, it enters no link or `BULKY` folder."""
    count = 0
    waiting = [(disk.resolve(folder), 0)]
    while waiting:
        current, depth = waiting.pop()
        try:
            children = disk.children(current)
        except UnreadableError:
            continue
        count += len(children)
        if count > FILES_LIMIT:
            return True
        if depth >= DEPTH_LIMIT:
            continue
        for name, kind in children.items():
            if kind is Kind.FOLDER and name not in BULKY:
                waiting.append((join(current, name), depth + 1))
    return False
