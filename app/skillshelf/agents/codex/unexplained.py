"""Adds the entries that a log shows and the rules do not account for, as they too take room in the catalog."""

from collections.abc import Iterable, Sequence

from skillshelf.agents.codex.discovery import Root
from skillshelf.agents.codex.layouts import Listed
from skillshelf.agents.codex.observations import UnexplainedSkill
from skillshelf.model.disk import Disk, Kind, join
from skillshelf.model.logs import UNEXPLAINED
from skillshelf.model.placement import Placement


def with_unexplained(disk: Disk, placed: Sequence[Listed], unexplained: Sequence[UnexplainedSkill]) -> list[Listed]:
    """Returns the placed skills, with each unexplained one whose file is still there and that no rule has found."""
    skills = list(placed)
    if not unexplained:
        return skills
    explained = names_and_files(skill.placement for skill in placed)
    for skill in unexplained:
        if skill.name in explained or skill.file in explained:
            continue
        if disk.kind(join(skill.root, skill.route)) is not Kind.FILE:
            continue
        listed = Listed(skill.placement(), Root(UNEXPLAINED, skill.root), skill.route, after=skill.after)
        skills.insert(_index_of_root(skills, skill), listed)
    return skills


def _index_of_root(skills: Sequence[Listed], unexplained: UnexplainedSkill) -> int:
    """Returns where the skill's root was in the search: before the first of the roots that followed it in the log."""
    for index, skill in enumerate(skills):
        if skill.root.real in unexplained.later_roots:
            return index
    return len(skills)


def names_and_files(placements: Iterable[Placement]) -> set[str]:
    """Returns the names and real paths of the placements. An entry that has one of them is explained."""
    known = set()
    for placement in placements:
        known.add(placement.name)
        known.add(placement.file)
    return known
