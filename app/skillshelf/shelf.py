"""The wiring: one index, and the inventories on it."""

import os
import secrets
import threading
import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from skillshelf.agents import known_agents
from skillshelf.analysis.projects import existing, recorded_projects
from skillshelf.analysis.view import Choice, View
from skillshelf.index.data_folder import data_folder
from skillshelf.index.database import open_database
from skillshelf.index.readings import Readings
from skillshelf.index.snapshot import Snapshot
from skillshelf.index.user_folders import UserFolders
from skillshelf.skills.errors import RefusalError
from skillshelf.skills.inventory import Inventory, short_id
from skillshelf.skills.workspace import Workspace

# Rankings fade with time, so an inventory is not kept for ever even when no file changes.
_INVENTORY_SECONDS = 600


class Shelf:
    def __init__(self, workspace: Workspace, folder: Path) -> None:
        self.workspace = workspace
        self.folder = folder
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise RefusalError(f"Could not create the data folder {folder}: {error.strerror}.") from error
        self.engine = open_database(folder)
        self.readings = Readings(self.engine)
        self.snapshot = Snapshot(self.readings)
        self.revision = secrets.token_hex(4)  # changes whenever a page would
        self.user_folders = UserFolders(folder)
        self._inventories: dict[str, Inventory] = {}
        self._projects: dict[str, str] = {}
        self.lock = threading.RLock()

    @classmethod
    def open(cls, home: str | None, project: str | None = None, added: Sequence[str] = ()) -> "Shelf":
        """A home given here ignores the environment's and the system's agent folders."""
        workspace = Workspace(
            home=os.path.realpath(home or Path.home()),
            project=os.path.realpath(project or os.curdir),
            added=tuple(map(os.path.realpath, added)),
            environment={} if home else dict(os.environ),
            system_root=None if home else Path.home().anchor,
        )
        return cls(workspace, data_folder(home and workspace.home))

    def close(self) -> None:
        self.readings.save()
        self.engine.dispose()

    def view(self, choice: Choice, project: str | None = None) -> View:
        project = project or self.workspace.project
        with self.lock:
            inventory = self._inventories.get(project)
            if inventory is None or time.time() - inventory.now > _INVENTORY_SECONDS:
                added = tuple(dict.fromkeys([*self.workspace.added, *self.user_folders.paths("extra")]))
                workspace = replace(self.workspace, project=project, added=added)
                inventory = Inventory(self.snapshot, workspace, known_agents(), time.time())
                self._inventories[project] = inventory
        return View(inventory, choice)

    def projects(self) -> Mapping[str, str]:
        """The projects to choose from, by id. The one that skillshelf started in is first."""
        with self.lock:
            if not self._projects:
                known = [*self.user_folders.paths("projects"), *recorded_projects(self.view(Choice()).inventory)]
                self._projects = {short_id(path): path for path in (self.workspace.project, *existing(known))}
            return self._projects

    def reconcile(self) -> None:
        """Catch up with the disk. Events, the timer and every change all come here."""
        with self.lock:
            if successor := self.snapshot.successor():
                self.snapshot = successor
                self.invalidate()
        self.readings.save()

    def invalidate(self) -> None:
        """Something that the pages show has changed."""
        with self.lock:
            self._inventories, self._projects = {}, {}
            self.revision = secrets.token_hex(4)
