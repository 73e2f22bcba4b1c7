"""What the findings need to know about one agent."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import ClassVar

from skillshelf.skills.agent import Loadout, Part, Problem
from skillshelf.skills.disk import Disk
from skillshelf.skills.faults import Fault
from skillshelf.skills.fences import NO_FRONTMATTER
from skillshelf.skills.placement import Placement
from skillshelf.skills.workspace import Workspace

Rejections = Mapping[Fault, tuple[str, ...]]  # the words by which a rejected placement's reason names each fault

# Common additions to the specification. `Checks.fields` says which agents know each.
MANUAL_FIELD = "disable-model-invocation"
TRIGGER_FIELD = "when_to_use"
FIELD_DEFAULTS = {MANUAL_FIELD: "false", "user-invocable": "true"}


@dataclass
class Installation:
    """What installing a pack adds to an empty home. The keys are paths relative to that home."""

    files: dict[str, bytes] = field(default_factory=dict)
    links: dict[str, str] = field(default_factory=dict)
    problems: list[Problem] = field(default_factory=list)  # with the pack's own manifests and settings
    notes: list[str] = field(default_factory=list)


class Checks(Part):
    module = "checks"
    fields: frozenset[str] = frozenset()  # the optional frontmatter fields that change what the agent does
    # A rejection that matches none of these, or a fault that the file does not have, is shown with its own reason.
    rejections: ClassVar[Rejections] = {
        Fault.ENCODING: (NO_FRONTMATTER,),
        Fault.NO_FRONTMATTER: (NO_FRONTMATTER,),
        Fault.INVALID_YAML: ("not valid YAML",),
        Fault.NO_DESCRIPTION: ("no description", "description is not text"),
        Fault.NO_NAME: ("no name", "name is not text"),
    }

    def personal_folder(self, workspace: Workspace) -> str:
        """Where to put a skill for this agent alone. Every agent that has this part gives one."""
        return ""

    def is_accident(self, loadout: Loadout, placement: Placement) -> bool:
        """Whether a readable, rightly named file that does not load was meant to."""
        return False

    def install(self, disk: Disk, pack: str, skills: Mapping[str, str], home: str) -> Installation:
        """`skills` holds the pack's skill folders by name."""
        root = os.path.relpath(self.personal_folder(Workspace(home, home)), home).replace(os.sep, "/")
        return Installation(links={f"{root}/{name}": folder for name, folder in skills.items()})
