"""The `[[skills.config]]` entries of the user's config, which switch single skills off and on."""

import os
from typing import NamedTuple

from skillshelf.agents.codex.config import Layer
from skillshelf.model.disk import Disk
from skillshelf.model.loadout import Workspace


class Rule(NamedTuple):
    position: int  # among all the entries
    enabled: bool
    selector: str  # "name" or "path"


class Rules:
    def __init__(self, disk: Disk, workspace: Workspace, user: Layer) -> None:
        self._latest: dict[tuple[str, str], Rule] = {}
        for position, entry in enumerate(user.get("skills", "config") or ()):
            if "name" in entry and "path" not in entry:
                key = ("name", entry["name"].strip())
            elif "path" in entry and "name" not in entry:
                key = ("path", disk.resolve(workspace.absolute(entry["path"], os.path.dirname(user.path))))
            else:
                continue
            self._latest[key] = Rule(position, entry["enabled"], key[0])

    def deciding(self, name: str, file: str) -> Rule | None:
        """The last entry that matches a skill's full name or real path."""
        return max(filter(None, map(self._latest.get, (("name", name), ("path", file)))), default=None)
