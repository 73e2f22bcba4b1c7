"""What every action starts from: one index with the inventories on it, and a view of one of them."""

import os
import secrets
import threading
import time
from collections.abc import Collection, Mapping, Sequence, Set
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from skillshelf.agents import known_agents
from skillshelf.analysis.projects import existing, recorded_projects
from skillshelf.analysis.view import View
from skillshelf.disk.git import repository_folders
from skillshelf.disk.letter_case import ignores_case
from skillshelf.disk.snapshot import Snapshot
from skillshelf.index.database import Database
from skillshelf.index.readings import SavedReadings
from skillshelf.model.agent_setup import Setup, Workspace
from skillshelf.model.choices import Choice
from skillshelf.model.disk import ancestors
from skillshelf.model.inventory import Inventory, Projects
from skillshelf.model.keys import short_id
from skillshelf.model.logs import SentCatalog
from skillshelf.plans.history import History
from skillshelf.store.choices import UserFolders
from skillshelf.store.learned import Learned, changed_since
from skillshelf.store.records import Records
from skillshelf.store.stored import data_folder
from skillshelf.trials.jobs import Jobs
from skillshelf.usage.logbook import Logbook
from skillshelf.usage.self_check import SelfCheck, self_check

# Rankings fade with time, so an inventory is not kept for ever even when no file changes.
_INVENTORY_SECONDS = 600
_INVENTORIES_KEPT = 4  # of the projects that were shown last
_REPORT_SECONDS = 1.0  # between revisions while logs are read


class Shelf:
    is_demo = False

    def __init__(self, workspace: Workspace, folder: Path) -> None:
        self.workspace = workspace
        self.folder = folder
        self.database = Database(folder)
        self.readings = SavedReadings(self.database.connection)
        self.snapshot = Snapshot(self.readings)
        self.revision = secrets.token_hex(4)  # changes whenever a page would
        self.user_folders = UserFolders(folder)
        self._inventories: dict[str, Inventory] = {}
        self._projects: dict[str, str] = {}
        self._checks: dict[str, SelfCheck] = {}
        self.lock = threading.RLock()
        formats = {agent.id: logs for agent in known_agents().values() if (logs := agent.logs)}
        self.logbook = Logbook(self.database, folder, formats, workspace)
        self.learned = Learned(folder, known_agents(), workspace)
        self.trials = Jobs()
        self._peeked = False
        self._next_report = 0.0
        self._reported: object = (None, [])

    @classmethod
    def open(cls, home: str | None, project: str | None = None, added: Sequence[str] = ()) -> "Shelf":
        """A home given here ignores the environment's and the system's agent folders."""
        workspace = Workspace(
            home=os.path.realpath(home or Path.home()),
            project=os.path.realpath(project or os.curdir),
            added=tuple(map(os.path.realpath, added)),
            environment={} if home else dict(os.environ),
            system_root=None if home else Path.home().anchor,
            ignores_case=ignores_case(os.path.realpath(home or Path.home())),
        )
        shelf = cls(workspace, data_folder(home and workspace.home))
        shelf.trials.environment = dict(os.environ)
        return shelf

    def close(self) -> None:
        self.trials.stop()
        self.readings.save()
        self.database.close()

    def view(self, choice: Choice, project: str | None = None) -> View:
        project = project or self.workspace.project
        with self.lock:
            if not self._peeked:
                self._peeked = True
                self._learn(self.logbook.newest_catalogs())
            inventory = self._inventories.pop(project, None)
            if inventory is None or time.time() - inventory.now > _INVENTORY_SECONDS:
                if inventory:
                    inventory.forget()
                added = tuple(dict.fromkeys([*self.workspace.added, *self.user_folders.paths("extra")]))
                workspace = replace(self.workspace, project=project, added=added, learned=self.learned.observations)
                inventory = Inventory(self.snapshot, workspace, known_agents(), time.time(), self._unwatched_projects)
            self._inventories[project] = inventory
            if len(self._inventories) > _INVENTORIES_KEPT:
                self._inventories.pop(next(iter(self._inventories))).forget()
        return View(inventory, choice, self.logbook.history)

    def _unwatched_projects(self) -> Projects:
        return Projects(list(self.projects().values()), Snapshot(self.readings))

    def renewed(self, view: View, project: str | None = None) -> View:
        """The same agent, model and window, on the current inventory of this project or of the view's own."""
        return view.on(self.view(view.choice, project or view.inventory.workspace.project).inventory)

    def self_check(self, agent: str) -> SelfCheck | None:
        """The agent's last catalog beside the prediction for its project and model. None if it has logged none."""
        with self.lock:
            sent = self.learned.last.get(agent)
            if sent and agent not in self._checks:
                view = View(self._inventory_of(sent, self.learned.observations), Choice(agent, sent.model or None))
                self._checks[agent] = self_check(view, sent, changed_since(sent))
            return self._checks.get(agent)

    def _inventory_of(self, sent: SentCatalog, learned: Mapping[str, Any]) -> Inventory:
        project = os.path.abspath(sent.project or self.workspace.project)
        added = tuple(folder for folder in sent.added if os.path.isabs(folder))
        workspace = replace(self.workspace, project=project, added=added, learned=learned)
        return Inventory(self.snapshot, workspace, known_agents(), sent.moment)

    def _unlearned_setup(self, agent: str, sent: SentCatalog) -> Setup:
        return self._inventory_of(sent, {}).setup(agent)

    @property
    def log_problems(self) -> Sequence[str]:
        return [*self.logbook.problems, *filter(None, [self.learned.problem])]

    def read_logs(self) -> bool:
        """Reads one batch. True if more is waiting."""
        read = self.logbook.read_batch()
        progress = self.logbook.progress
        if not progress or time.monotonic() >= self._next_report:
            shown = (progress and progress.percent, self.log_problems)
            news = (read and self.logbook.publish()) or shown != self._reported
            self._reported, self._next_report = shown, time.monotonic() + _REPORT_SECONDS
            if not self._learn(self.logbook.take_catalogs()) and news:
                self.show_anew()
        return progress is not None

    def _learn(self, catalogs: Mapping[str, Sequence[SentCatalog]]) -> bool:
        """True if any of the catalogs was new."""
        if not any(catalogs.values()):
            return False
        with self.lock:
            self.reconcile()  # a skill made just before the conversation must not seem to come from nowhere
            observations, new = self.learned.observations, False
            for agent, sent in catalogs.items():
                new |= self.learned.take_in(agent, sent, partial(self._unlearned_setup, agent))
            if observations != self.learned.observations:
                self.invalidate()
            elif new:
                self.show_anew()
            return new

    def projects(self) -> Mapping[str, str]:
        """The projects to choose from, by id. The one that skillshelf started in is first."""
        with self.lock:
            if not self._projects:
                known = [*self.user_folders.paths("projects"), *recorded_projects(self.view(Choice()).inventory)]
                known += self.logbook.history().projects
                self._projects = {short_id(path): path for path in (self.workspace.project, *existing(known))}
            return self._projects

    def projects_aside(self) -> Set[str]:
        """The known projects that hold neither one that was shown lately, nor the home, nor an added folder."""
        with self.lock:
            known, shown = set(self.projects().values()), [self.workspace.home, self.workspace.project]
            for workspace in (inventory.workspace for inventory in self._inventories.values()):
                shown += [*repository_folders(self.snapshot, workspace.project), *workspace.added]
        return known.difference(*map(ancestors, shown))

    def reconcile(self, written: Collection[str] | None = None) -> None:
        """Catch up with the disk. Events, the timer and every change all come here. See `Snapshot.successor`."""
        while True:
            snapshot = self.snapshot
            successor = snapshot.successor(written)  # outside the lock, so that pages go on answering
            with self.lock:
                if self.snapshot is snapshot:
                    if successor:
                        self.snapshot = successor
                        self.invalidate()
                    break
        self.readings.save()

    def invalidate(self) -> None:
        """The inventories are out of date."""
        with self.lock:
            while self._inventories:
                self._inventories.popitem()[1].forget()
            self.show_anew()

    def show_anew(self) -> None:
        """Something that the pages show has changed, though no inventory has."""
        with self.lock:
            self._projects, self._checks = {}, {}
            self.revision = secrets.token_hex(4)


@dataclass
class Session:
    shelf: Shelf
    view: View

    @property
    def history(self) -> History:
        records = Records(self.shelf.folder)
        self.shelf.snapshot.children(str(records.folder))  # so that open pages hear of a change made by another process
        return records.history()

    def renew(self, written: Collection[str] | None = None) -> None:
        self.shelf.reconcile(written)
        self.view = self.shelf.renewed(self.view)

    def read_logs(self) -> None:
        """All of them, so that "no use seen" does not rest on logs that are still unread."""
        while self.shelf.read_logs():
            pass
        self.view = self.shelf.renewed(self.view)
