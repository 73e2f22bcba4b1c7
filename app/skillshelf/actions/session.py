"""Holds what every action starts from: one index with the inventories on it, and a view of one of them."""

import os
import threading
import time
from collections.abc import Collection, Mapping, Sequence, Set
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from skillshelf.agents import known_agents
from skillshelf.analysis.projects import existing, recorded_projects
from skillshelf.analysis.view import View
from skillshelf.disk.git import repository_folders
from skillshelf.disk.letter_case import ignores_case
from skillshelf.disk.snapshot import Snapshot
from skillshelf.index.database import Database
from skillshelf.index.readings import SavedReadings
from skillshelf.model.agent_setup import Setup, Workspace
from skillshelf.model.choices import Choice, Pin
from skillshelf.model.disk import ancestors
from skillshelf.model.errors import RefusalError
from skillshelf.model.inventory import Inventory, Projects
from skillshelf.model.keys import short_id
from skillshelf.model.logs import SentCatalog
from skillshelf.store.choices import Pins, UserFolders
from skillshelf.store.learned import Learned, changed_since
from skillshelf.store.records import Records
from skillshelf.store.stored import data_folder
from skillshelf.trials.latest import Jobs
from skillshelf.usage.logbook import Logbook
from skillshelf.usage.self_check import SelfCheck, self_check

if TYPE_CHECKING:
    from skillshelf.index.skill_index import SkillIndex
    from skillshelf.plans.history import History

# Rankings fade with time, so an inventory is not kept for ever even when no file changes.
_INVENTORY_SECONDS = 600
_INVENTORIES_KEPT = 4  # of the projects that were shown last
_REPORT_SECONDS = 1.0  # between revisions while logs are read


def workspace_for(home: str | None, project: str | None = None, added: Sequence[str] = ()) -> Workspace:
    """Returns where an agent would start. A home given here ignores the environment's and the system's folders."""
    real_home = os.path.realpath(home or Path.home())
    workspace = Workspace(
        home=real_home,
        project=os.path.realpath(project or os.curdir),
        added=tuple(map(os.path.realpath, added)),
        ignores_case=ignores_case(real_home),
    )
    if home:
        return workspace
    return replace(workspace, environment=dict(os.environ), system_root=Path.home().anchor)


def _new_revision() -> str:
    return os.urandom(4).hex()


class Shelf:
    """Holds the index, the snapshot of the disk and the logs of one home. The server's threads share one."""

    is_demo = False

    def __init__(self, workspace: Workspace, folder: Path) -> None:
        self.workspace = workspace
        self.folder = folder
        self.lock = threading.RLock()
        self.revision = _new_revision()  # changes whenever a page would

        self.database = Database(folder)
        self.readings = SavedReadings(self.database)
        self.snapshot = Snapshot(self.readings)
        self.user_folders = UserFolders(folder)
        self.trials = Jobs()
        self._inventories: dict[str, Inventory] = {}  # by project, the one that was shown last at the end
        self._projects: dict[str, str] = {}
        self._checks: dict[str, SelfCheck] = {}

        log_formats = {agent.id: agent.logs for agent in known_agents().values() if agent.logs}
        self.logbook = Logbook(self.database, folder, log_formats, workspace)
        self.learned = Learned(folder, known_agents(), workspace)
        self._has_seen_newest_logs = False
        self._next_report = 0.0
        self._reported: object = (None, [])  # the progress and the problems that the pages last showed

    @classmethod
    def open(cls, home: str | None, project: str | None = None, added: Sequence[str] = ()) -> "Shelf":
        """Returns the shelf of the user's own home, or of the given one, which keeps its own data folder."""
        workspace = workspace_for(home, project, added)
        shelf = cls(workspace, data_folder(workspace.home if home else None))
        shelf.trials.environment = dict(os.environ)
        return shelf

    @cached_property
    def skill_index(self) -> "SkillIndex":
        from skillshelf.index.skill_index import SkillIndex  # few commands search

        return SkillIndex(self.database)

    def close(self) -> None:
        self.trials.stop()
        self.readings.save()
        if "skill_index" in vars(self):
            self.skill_index.close()
        self.database.close()

    def view(self, choice: Choice, project: str | None = None) -> View:
        """Returns a view of a project's current inventory; by default that of the project that skillshelf began in."""
        with self.lock:
            if not self._has_seen_newest_logs:
                self._has_seen_newest_logs = True
                self._learn(self.logbook.newest_catalogs())
            inventory = self._current_inventory(project or self.workspace.project)
        return View(inventory, choice, self.logbook.history, self._pins)

    def _pins(self) -> Sequence[Pin]:
        """Returns the pins of every project. A damaged file counts as none, and the Overview reports it."""
        try:
            return Pins(self.folder).all()
        except RefusalError:
            return ()

    def _current_inventory(self, project: str) -> Inventory:
        """Returns the project's inventory, which is kept for the few projects that were shown last."""
        inventory = self._inventories.pop(project, None)
        if inventory and time.time() - inventory.now > _INVENTORY_SECONDS:
            inventory.forget()
            inventory = None
        inventory = self._inventories[project] = inventory or self._new_inventory(project)

        if len(self._inventories) > _INVENTORIES_KEPT:
            oldest = next(iter(self._inventories))
            self._inventories.pop(oldest).forget()
        return inventory

    def _new_inventory(self, project: str) -> Inventory:
        added = tuple(dict.fromkeys([*self.workspace.added, *self.user_folders.paths("extra")]))
        workspace = replace(self.workspace, project=project, added=added, learned=self.learned.observations)
        return Inventory(self.snapshot, workspace, known_agents(), time.time(), self._unwatched_projects)

    def _unwatched_projects(self) -> Projects:
        return Projects(list(self.projects().values()), Snapshot(self.readings))

    def renewed(self, view: View, project: str | None = None) -> View:
        """Returns the same agent, model and window, on the current inventory of this project or of the view's own."""
        current = self.view(view.choice, project or view.inventory.workspace.project)
        return view.on(current.inventory)

    def self_check(self, agent: str) -> SelfCheck | None:
        """Returns the agent's last catalog beside the prediction for it, or None if the agent has logged none."""
        with self.lock:
            sent = self.learned.last.get(agent)
            if sent and agent not in self._checks:
                inventory = self._inventory_of(sent, self.learned.observations)
                view = View(inventory, Choice(agent, sent.model or None))
                self._checks[agent] = self_check(view, sent, changed_since(sent))
            return self._checks.get(agent)

    def _inventory_of(self, sent: SentCatalog, learned: Mapping[str, Any]) -> Inventory:
        """Returns an inventory for the project, the added folders and the time of a logged catalog."""
        project = os.path.abspath(sent.project or self.workspace.project)
        added = tuple(folder for folder in sent.added if os.path.isabs(folder))
        workspace = replace(self.workspace, project=project, added=added, learned=learned)
        return Inventory(self.snapshot, workspace, known_agents(), sent.moment)

    def _setup_from_disk_alone(self, agent: str, sent: SentCatalog) -> Setup:
        return self._inventory_of(sent, learned={}).setup(agent)

    @property
    def log_problems(self) -> Sequence[str]:
        problems = list(self.logbook.problems)
        if self.learned.problem:
            problems.append(self.learned.problem)
        return problems

    def read_logs(self) -> bool:
        """Reads one batch of the logs. Returns whether more is waiting."""
        has_read = self.logbook.read_batch()
        is_finished = self.logbook.progress is None
        if is_finished or time.monotonic() >= self._next_report:
            self._report_on_logs(has_read)
        return not is_finished

    def _report_on_logs(self, has_read: bool) -> None:
        """Lets open pages show what has been read so far."""
        progress = self.logbook.progress
        shown = (progress.percent if progress else None, self.log_problems)
        has_new_uses = has_read and self.logbook.publish()
        has_news = has_new_uses or shown != self._reported
        self._reported = shown
        self._next_report = time.monotonic() + _REPORT_SECONDS

        has_learned = self._learn(self.logbook.take_catalogs())  # that tells the pages itself
        if has_news and not has_learned:
            self.show_anew()

    def _learn(self, catalogs: Mapping[str, Sequence[SentCatalog]]) -> bool:
        """Learns from logged catalogs, by agent. Returns whether any of them was new."""
        if not any(catalogs.values()):
            return False
        with self.lock:
            self.reconcile()  # a skill made just before the conversation must not seem to come from nowhere
            known_before = self.learned.observations
            any_was_new = False
            for agent, sent in catalogs.items():
                if self.learned.take_in(agent, sent, partial(self._setup_from_disk_alone, agent)):
                    any_was_new = True
            if self.learned.observations != known_before:
                self.invalidate()
            elif any_was_new:
                self.show_anew()
            return any_was_new

    def projects(self) -> Mapping[str, str]:
        """Returns the projects to choose from, by id. The one that skillshelf began in is first."""
        with self.lock:
            if not self._projects:
                known = self.user_folders.paths("projects")
                known += recorded_projects(self.view(Choice()).inventory)
                known += self.logbook.history().projects
                paths = [self.workspace.project, *existing(known)]
                self._projects = {short_id(path): path for path in paths}
            return self._projects

    def projects_aside(self) -> Set[str]:
        """Returns the known projects that hold neither one that was shown lately, nor the home, nor an added folder."""
        with self.lock:
            known = set(self.projects().values())
            shown = [self.workspace.home, self.workspace.project]
            for inventory in self._inventories.values():
                shown += repository_folders(self.snapshot, inventory.workspace.project)
                shown += inventory.workspace.added
        return known.difference(*map(ancestors, shown))

    def reconcile(self, written: Collection[str] | None = None) -> None:
        """Catches up with the disk. Events, the timer and every change all come here. See `Snapshot.successor`."""
        while True:
            snapshot = self.snapshot
            successor = snapshot.successor(written)  # outside the lock, so that pages go on answering
            with self.lock:
                if self.snapshot is not snapshot:
                    continue  # another thread was quicker, so its snapshot is the one to check
                if successor:
                    self.snapshot = successor
                    self.invalidate()
                break
        self.readings.save()

    def invalidate(self) -> None:
        """Drops the inventories, which are out of date."""
        with self.lock:
            while self._inventories:
                _, inventory = self._inventories.popitem()
                inventory.forget()
            self.show_anew()

    def show_anew(self) -> None:
        """Tells open pages that something on them has changed, though no inventory need have."""
        with self.lock:
            self._projects = {}
            self._checks = {}
            self.revision = _new_revision()


@dataclass
class Session:
    """Holds one command's or one request's view of the shelf."""

    shelf: Shelf
    view: View

    @property
    def history(self) -> "History":
        records = Records(self.shelf.folder)
        self.shelf.snapshot.children(str(records.folder))  # so that open pages hear of a change made by another process
        return records.history()

    def renew(self, written: Collection[str] | None = None) -> None:
        """Brings the view up to date with the disk."""
        self.shelf.reconcile(written)
        self.view = self.shelf.renewed(self.view)

    def read_logs(self) -> None:
        """Reads all the logs, so that "no use seen" does not rest on any that are still unread."""
        while self.shelf.read_logs():
            pass
        self.view = self.shelf.renewed(self.view)
