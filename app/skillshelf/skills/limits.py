"""How large a skill may be. The limits on frontmatter are in `yaml_tree`."""

from skillshelf.skills.disk import Disk, Kind, join
from skillshelf.skills.errors import UnreadableError
from skillshelf.skills.walk import BULKY, DEPTH_LIMIT

SKILL_FILE_LIMIT = 1_000_000  # bytes
FILES_LIMIT = 5000  # files and folders in one skill


class TooLargeError(UnreadableError):
    pass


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
