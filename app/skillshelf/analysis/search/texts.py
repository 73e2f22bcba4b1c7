"""The text of a skill that the matcher compares."""

from typing import NamedTuple

from skillshelf.analysis.contents.invisible import plain_line
from skillshelf.analysis.findings.frontmatter import read_frontmatter
from skillshelf.model.placement import Placement


class SkillText(NamedTuple):
    name: str
    description: str  # as one line of plain text
    file: str  # the real path, from which the body is read; empty for a skill that has no file


def text_of(placement: Placement) -> SkillText:
    file = placement.file if placement.path else ""
    return SkillText(placement.name, plain_line(placement.description), file)


def description_in(skill_text: str) -> str:
    """Returns the description that a skill's author wrote, for a file from which the agent takes none."""
    frontmatter = read_frontmatter(skill_text.replace("\r\n", "\n"))
    return str((frontmatter.fields or {}).get("description") or "")
