"""What the pages know of the pins."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from skillshelf.analysis.view import View
from skillshelf.index.pins import Pins
from skillshelf.plans.fit.goal import Pin, pinned_skills
from skillshelf.shelf import Shelf
from skillshelf.skills.errors import RefusalError
from skillshelf.skills.inventory import Skill


class Pinned(NamedTuple):
    skills: Mapping[Skill, Pin]
    absent: Sequence[Pin]  # their skills are gone, or in another project
    problem: str = ""


def pinned(shelf: Shelf, view: View) -> Pinned:
    """A damaged file of pins must not take a page down."""
    try:
        pins = Pins(shelf.folder).all()
    except RefusalError as refusal:
        return Pinned({}, (), str(refusal))
    found = pinned_skills(view.inventory, pins)
    return Pinned({skill: pin for pin, skill in found.items()}, [pin for pin in pins if pin not in found])
