"""The skills that must be described: the pinned ones, or else those in use."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from skillshelf.analysis.view import View
from skillshelf.plans.wishes import place_key
from skillshelf.skills.inventory import Inventory, Skill, short_id
from skillshelf.skills.placement import RANK, State, is_switchable
from skillshelf.skills.wording import count


class Pin(NamedTuple):
    """It names places and not files, so it outlasts a switch and a plugin's update."""

    name: str
    places: tuple[str, ...]

    @property
    def id(self) -> str:
        return short_id("\n".join(self.places))


class Goal(NamedTuple):
    skills: tuple[Skill, ...]
    pinned: bool

    @property
    def label(self) -> str:
        size = len(self.skills)
        return count(size, "pinned skill") if self.pinned else f"{count(size, 'skill')} in use"


def pin_of(skill: Skill) -> Pin:
    return Pin(skill.name, tuple(sorted({place_key(p) for p in skill.placements if is_switchable(p)})))


def pinned_skills(inventory: Inventory, pins: Sequence[Pin]) -> dict[Pin, Skill]:
    """A pin whose skill is gone, or belongs to another project, is left out."""
    by_place = {place: pin for pin in pins for place in pin.places}
    found = [
        (RANK[placement.state], pin, skill)
        for skill in (inventory.skills if pins else ())
        for placement in skill.placements
        if is_switchable(placement) and (pin := by_place.get(place_key(placement)))
    ]
    best = {pin: skill for _, pin, skill in sorted(found, key=lambda match: -match[0])}
    return {pin: best[pin] for pin in pins if pin in best}


def read_by_agent(view: View, skills: Iterable[Skill]) -> tuple[Skill, ...]:
    return tuple(s for s in dict.fromkeys(skills) if (p := s.placement(view.agent.id)) and is_switchable(p))


def in_use(view: View) -> list[Skill]:
    """The most used first. One that the user has already set to a softer state is meant to be there."""
    files = (entry.placement.file for entry in view.catalog.entries if entry.placement.state is State.DESCRIBED)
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
