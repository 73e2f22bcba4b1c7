"""Reads a skill's fields as its author meant them, before any agent adds to them or cuts them."""

from typing import NamedTuple

from skillshelf.analysis.findings.frontmatter import read_frontmatter
from skillshelf.model.disk import SKILL_FILE_LIMIT, Disk, Reader
from skillshelf.model.errors import UnreadableError
from skillshelf.model.inventory import Skill


class _Written(NamedTuple):
    description: str


def meant_fields(text: str) -> dict[str, object]:
    """Returns the fields in a file's text, read leniently."""
    plain = text.removeprefix("\ufeff").replace("\r\n", "\n")
    return read_frontmatter(plain).fields or {}


def meant_description(text: str) -> str:
    """Returns the description in a file's text, read leniently; empty if there is none."""
    value = meant_fields(text).get("description")
    return str(value).strip() if isinstance(value, str) else ""


def _read_description(content: bytes) -> _Written:
    return _Written(meant_description(content.decode(errors="replace")))


_WRITTEN = Reader("written description", _Written, _read_description, limit=SKILL_FILE_LIMIT)


def description_as_written(disk: Disk, skill: Skill) -> str:
    """Returns the field that `describe` would replace. If the file shows none, it is what an agent uses instead."""
    try:
        written = disk.read(skill.file, _WRITTEN).description
    except UnreadableError:
        written = ""
    return written or skill.placements[0].description
