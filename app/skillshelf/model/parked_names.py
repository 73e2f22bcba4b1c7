"""The names by which parked skills are known. They need no disk, so that a skill's key can be made from them."""

import re

SUFFIX = "-disabled"
_COPY_NUMBER = re.compile(r"~copy([0-9]{1,6})(?=(?:\.md)?(?:$|[/\\]))")


def original(entry: str) -> str:
    """Returns a parked entry's name without its copy number."""
    return _COPY_NUMBER.sub("", entry)


def copy_number(path: str) -> int:
    """Returns the number in `pdf~copy2`; 1 for the first copy, which has none."""
    found = _COPY_NUMBER.search(path)
    return int(found[1]) if found else 1


def numbered(path: str, number: int) -> str:
    """Returns the path of that copy. A command's file keeps its `.md` at the end."""
    if number == 1:
        return path
    stem = path.removesuffix(".md")
    extension = path.removeprefix(stem)
    return f"{stem}~copy{number}{extension}"
