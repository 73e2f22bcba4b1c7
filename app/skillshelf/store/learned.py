"""Each agent's last catalog, and the observations drawn from its catalogs. Both outlive the logs and the index."""

import os
import time
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from skillshelf.disk.readings import Readings
from skillshelf.disk.snapshot import Snapshot
from skillshelf.model.agent import Agent
from skillshelf.model.agent_setup import Setup, Workspace
from skillshelf.model.disk import ancestors
from skillshelf.model.errors import RefusalError
from skillshelf.model.logs import ChangedSince, Learner, SentCatalog
from skillshelf.store.stored import MalformedError, Stored, StoredFile, as_type

_CLOCK_SLACK = 3600  # a catalog dated further ahead would hide every later one
_EXIT_SECONDS = 2  # an agent tidies its folder just after its last line


class _OfAgent(NamedTuple):
    last: SentCatalog
    lessons: dict[str, Any]  # the stored name for the agent's own `Learner.observations`


class _LearnedFile(Stored):
    version: int = 2
    agents: dict[str, _OfAgent] = {}


def _without_guesses(agents: Mapping[str, Agent], content: dict[str, Any]) -> dict[str, Any]:
    """Returns the content of version 1 with only the observations that have evidence.

    That version took an entry that nothing explained for a built-in, or for one from the account.
    """
    stored = as_type(_LearnedFile, content).agents
    disk = Snapshot(Readings())
    for key, of_agent in stored.items():
        agent, _, logs_folder = key.partition(" ")
        learner = agents[agent].learner if agent in agents else None
        if learner is None:
            continue
        earlier = _observations(learner, of_agent)
        kept = learner.with_evidence(earlier, of_agent.last, disk, logs_folder)
        stored[key] = _OfAgent(of_agent.last, kept._asdict())
    return {"agents": stored}


def _observations(learner: Learner, of_agent: _OfAgent) -> Any:
    """Returns the stored observations as the agent's own type. Raises `ValueError`."""
    return as_type(learner.observations, of_agent.lessons)


class Learned:
    """Holds what was learned, by agent. If its file cannot be used, `problem` says why, and nothing is saved."""

    def __init__(self, folder: Path, agents: Mapping[str, Agent], workspace: Workspace) -> None:
        self._path = folder / "learned.json"
        self._file = StoredFile(self._path, _LearnedFile, upgrade=partial(_without_guesses, agents))
        self._learners: dict[str, Learner] = {}
        self._keys: dict[str, str] = {}  # in the file, by agent
        for agent in agents.values():
            if agent.logs and agent.learner:
                self._learners[agent.id] = agent.learner
                # An agent with two configuration folders can have two accounts.
                logs_folder = agent.logs.folders(workspace)[0]
                self._keys[agent.id] = f"{agent.id} {logs_folder}"
        self.last: dict[str, SentCatalog] = {}
        self.observations: dict[str, Any] = {}  # what only a log can show, such as the built-in skills
        self.problem = ""
        try:
            self._load(self._file.read().agents)
        except RefusalError as refusal:
            self.problem = str(refusal)

    def _load(self, stored: Mapping[str, _OfAgent]) -> None:
        for agent, key in self._keys.items():
            if key not in stored:
                continue
            try:
                self.observations[agent] = _observations(self._learners[agent], stored[key])
            except ValueError as error:
                raise MalformedError(self._path) from error
            self.last[agent] = stored[key].last

    def take_in(self, agent: str, catalogs: Iterable[SentCatalog], load: Callable[[SentCatalog], Setup]) -> bool:
        """Learns from the catalogs that are newer than the last one, and returns whether there were any."""
        learner = self._learners.get(agent)
        new = self._newer(agent, catalogs)
        if not learner or not new:
            return False
        observations = self.observations.get(agent) or learner.observations()
        for sent in new:
            observations = learner.learn(observations, sent, load(sent), changed_since(sent))
        self.last[agent] = new[-1]
        self.observations = self.observations | {agent: observations}  # a new mapping, as inventories hold the old
        self._save(agent)
        return True

    def _newer(self, agent: str, catalogs: Iterable[SentCatalog]) -> list[SentCatalog]:
        """Returns one catalog for each moment after that of the last, the oldest first."""
        earliest = self.last[agent].moment if agent in self.last else 0
        latest = time.time() + _CLOCK_SLACK
        by_moment = {sent.moment: sent for sent in catalogs if earliest < sent.moment < latest}
        return [by_moment[moment] for moment in sorted(by_moment)]

    def _save(self, agent: str) -> None:
        if self.problem:
            return
        try:
            with self._file.editing() as content:
                content.agents[self._keys[agent]] = _OfAgent(self.last[agent], self.observations[agent]._asdict())
        except RefusalError as refusal:
            self.problem = str(refusal)


def changed_since(sent: SentCatalog) -> ChangedSince:
    """Returns a function that tells whether a path may have changed since the catalog was sent."""
    last_line = max(_modified(sent.log) or 0, sent.moment)
    return partial(_changed, sent.moment, last_line + _EXIT_SECONDS)


def _changed(began: float, ended: float, path: str) -> bool:
    """Returns whether the path was written after a conversation began, or may have been removed after it ended."""
    modified = _modified(path)
    if modified is not None:
        return modified > began
    # Removing it would have changed the folder above. So does the agent's own work, while its conversation lasts.
    for folder in ancestors(path):
        if modified := _modified(folder):
            return modified > ended
    return False


def _modified(path: str) -> float | None:
    try:
        return os.stat(path).st_mtime
    except (OSError, ValueError):
        return None
