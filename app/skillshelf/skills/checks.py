"""What the findings need to know about one agent."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from skillshelf.skills.agent import Loadout, Part, Problem
from skillshelf.skills.disk import Disk
from skillshelf.skills.faults import Fault
from skillshelf.skills.placement import Placement


@dataclass
class Installation:
    """What installing a pack adds to an empty home. The keys are paths relative to that home."""

    files: dict[str, bytes] = field(default_factory=dict)
    links: dict[str, str] = field(default_factory=dict)
    problems: list[Problem] = field(default_factory=list)  # with the pack's own manifests and settings
    notes: list[str] = field(default_factory=list)


class Checks(Part):
    module = "checks"
    skills_folder: str  # the personal one, relative to the home, with forward slashes
    fields: frozenset[str] = frozenset()  # the optional frontmatter fields that change what the agent does
    rejects: frozenset[Fault] = frozenset()  # the faults for which it can reject a file

    def is_accident(self, loadout: Loadout, placement: Placement) -> bool:
        """Whether a readable, rightly named file that does not load was meant to."""
        return False

    def install(self, disk: Disk, pack: str, skills: Mapping[str, str], home: str) -> Installation:
        """`skills` holds the pack's skill folders by name."""
        return Installation(links={f"{self.skills_folder}/{name}": folder for name, folder in skills.items()})
