import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from skillshelf.skills.disk import is_within


@dataclass(frozen=True)
class Workspace:
    """Where, and with what environment, an agent would start."""

    home: str
    project: str
    added: tuple[str, ...] = ()  # extra folders given to the agent
    environment: Mapping[str, str] = field(default_factory=dict, hash=False, repr=False)
    system_root: str | None = None  # the root under which folders like /etc count; None to ignore them
    learned: Mapping[str, Any] = field(default_factory=dict, hash=False, repr=False)  # by agent: see `Learner`

    def shorten(self, path: str) -> str:
        """A path as people write it."""
        return "~" + path[len(self.home) :] if is_within(path, self.home) else path

    def absolute(self, path: str, base: str | None = None) -> str:
        """The reverse: `~` is this home, and a relative path starts at `base`, or else at the project."""
        if path == "~" or path.startswith(("~/", "~" + os.sep)):
            path = self.home + path[1:]
        return os.path.normpath(os.path.join(base or self.project, path))
