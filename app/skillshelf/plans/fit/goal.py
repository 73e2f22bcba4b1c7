"""The skills that must be described: the pinned ones, or else those in use."""

from collections.abc import Iterable
from typing import NamedTuple

from skillshelf.analysis.view import View
from skillshelf.model.inventory import Skill
from skillshelf.model.placement import State, is_switchable
from skillshelf.model.wording import count


class Goal(NamedTuple):
    skills: tuple[Skill, ...]
    pinned: bool

    @property
    def label(self) -> str:
        size = len(self.skills)
        return count(size, "pinned skill") if self.pinned else f"{count(size, 'skill')} in use"


def read_by_agent(view: View, skills: Iterable[Skill]) -> tuple[Skill, ...]:
    return tuple(s for s in dict.fromkeys(skills) if (p := s.placement(view.agent.id)) and is_switchable(p))


def in_use(view: View) -> list[Skill]:
    """The most used first. One that the user has already set to a softer state is meant to be there."""
    every = bool(view.inventory.switches(view.agent.id).describing_edits())  # one setting has made them all name only
    files = (e.placement.file for e in view.catalog.entries if every or e.placement.state is State.DESCRIBED)
    listed = map(view.inventory.by_file.get, files)
    uses = {skill: view.usage.of(skill).uses for skill in listed if skill}
    return sorted((skill for skill in uses if uses[skill]), key=lambda skill: -uses[skill])


def goal_for(view: View, pinned: Iterable[Skill]) -> Goal:
    """Pins are shared by all agents, and each counts for those that read its skill."""
    skills = read_by_agent(view, pinned)
    return Goal(skills, pinned=True) if skills else Goal(tuple(in_use(view)), pinned=False)


def states(view: View, skills: Iterable[Skill]) -> dict[Skill, State]:
    """For skills of any inventory, such as the one before a plan."""

    def state(skill: Skill) -> State:
        entry = view.catalog.by_file.get(skill.file)
        if entry:
            return entry.state
        moved = view.inventory.by_id.get(skill.id)
        return view.state(moved) if moved else State.NOT_LOADED

    return {skill: state(skill) for skill in skills}
