"""Finding skill files that an agent passes over."""

from collections.abc import Iterator

from skillshelf.skills.disk import Disk, Kind, join
from skillshelf.skills.errors import UnreadableError

SKILL_FILE = "SKILL.md"
DEPTH_LIMIT = 8
BULKY = frozenset({".git", "node_modules", ".venv", "venv", "__pycache__"})


def skill_files(disk: Disk, folder: str, depth: int = DEPTH_LIMIT) -> Iterator[str]:
    """Files named SKILL.md, in any case, in and below a folder. Links to folders and `BULKY` ones are not entered."""
    try:
        children = disk.children(folder)
    except UnreadableError:
        return
    for name, kind in sorted(children.items()):
        if kind is not Kind.FOLDER:
            if name.lower() == "skill.md":
                yield join(folder, name)
        elif depth and name not in BULKY:
            yield from skill_files(disk, join(folder, name), depth - 1)
