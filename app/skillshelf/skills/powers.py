"""What an agent runs, or allows without asking, because a skill's file says so."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

from skillshelf.skills.agent import Part
from skillshelf.skills.disk import Disk


class Powers(NamedTuple):
    substitutions: Sequence[str]  # shell commands that run as the skill loads
    hooks: Sequence[str]  # each as "event: what it runs"
    tools: Sequence[str]  # pre-approved


class PowerReader(Part, ABC):
    module = "powers"

    @abstractmethod
    def read(self, disk: Disk, file: str) -> Powers:
        """Raises `UnreadableError`."""
