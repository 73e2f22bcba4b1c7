"""Finding skill files that an agent passes over."""

from collections.abc import Collection, Iterator

from skillshelf.model.disk import Disk, Kind, join
from skillshelf.model.errors import UnreadableError

SKILL_FILE = "SKILL.md"
DEPTH_LIMIT = 8
FILES_LIMIT = 5000  # files and folders in one skill
BULKY = frozenset({".git", "node_modules", ".venv", "venv", "__pycache__"})


def skill_file_among(names: Collection[str], ignores_case: bool) -> str:
    """The name that opening SKILL.md reaches in a folder that holds these."""
    if not ignores_case or SKILL_FILE in names:
        return SKILL_FILE
    return next((name for name in names if name.lower() == "skill.md"), SKILL_FILE)


def skill_files(disk: Disk, folder: str, depth: int = DEPTH_LIMIT) -> Iterator[str]:
    """Files named SKILL.md, in any case, in and below a folder. Links to folders and `BULKY` ones are not entered."""
    try:
        children = disk.children(folder)
    except UnreadableError:
        return
    if SKILL_FILE in children and Kind.FOLDER in children.values() and has_too_many_files(disk, folder):
        depth = 0
    for name, kind in sorted(children.items()):
        if kind is not Kind.FOLDER:
            if name.lower() == "skill.md":
                yield join(folder, name)
        elif depth and name not in BULKY:
            yield from skill_files(disk, join(folder, name), depth - 1)


def has_too_many_files(disk: Disk, folder: str) -> bool:
    """Stops at the limit. Like the search for skills, it enters no link and no `BULKY` folder."""
    room, waiting = FILES_LIMIT, [(disk.resolve(folder), 0)]
    while waiting:
        folder, depth = waiting.pop()
        try:
            children = disk.children(folder)
        except UnreadableError:
            continue
        if (room := room - len(children)) < 0:
            return True
        inner = (name for name, kind in children.items() if kind is Kind.FOLDER and name not in BULKY)
        waiting += [(join(folder, name), depth + 1) for name in inner if depth < DEPTH_LIMIT]
    return False
