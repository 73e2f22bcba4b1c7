"""Each agent's last catalog, and the observations drawn from its catalogs. Both outlive the logs and the index."""

import os
import time
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import TypeAdapter, ValidationError

from skillshelf.disk.snapshot import Readings, Snapshot
from skillshelf.model.agent import Agent
from skillshelf.model.agent_setup import Setup, Workspace
from skillshelf.model.disk import ancestors
from skillshelf.model.errors import RefusalError
from skillshelf.model.logs import ChangedSince, Learner, SentCatalog
from skillshelf.store.stored import MalformedError, Stored, StoredFile

_CLOCK_SLACK = 3600  # a catalog dated further ahead would hide every later one
_EXIT_SECONDS = 2  # an agent tidies its folder just after its last line


class _OfAgent(NamedTuple):
    last: SentCatalog
    lessons: dict[str, Any]  # the stored name for the agent's own `Learner.observations`


class _LearnedFile(Stored):
    version: int = 2
    agents: dict[str, _OfAgent] = {}


def _without_guesses(agents: Mapping[str, Agent], content: dict[str, Any]) -> dict[str, Any]:
    """Version 1 took an entry that nothing explained for a built-in, or for one from the account."""
    stored, disk = _LearnedFile.model_validate(content).agents, Snapshot(Readings())
    for key, (last, observations) in stored.items():
        agent, _, logs_folder = key.partition(" ")
        if agent in agents and (learner := agents[agent].learner):
            earlier = TypeAdapter(learner.observations).validate_python(observations)
            stored[key] = _OfAgent(last, learner.with_evidence(earlier, last, disk, logs_folder)._asdict())
    return {"agents": stored}


class Learned:
    def __init__(self, folder: Path, agents: Mapping[str, Agent], workspace: Workspace) -> None:
        self._path = folder / "learned.json"
        self._file = StoredFile(self._path, _LearnedFile, partial(_without_guesses, agents))
        self._learners: dict[str, Learner] = {}
        self._keys: dict[str, str] = {}  # an agent with two configuration folders can have two accounts
        for agent in agents.values():
            if (logs := agent.logs) and (learner := agent.learner):
                self._learners[agent.id], self._keys[agent.id] = learner, f"{agent.id} {logs.folders(workspace)[0]}"
        self.last: dict[str, SentCatalog] = {}
        self.observations: dict[str, Any] = {}
        self.problem = ""
        try:
            self._load(self._file.read().agents)
        except RefusalError as refusal:
            self.problem = str(refusal)

    def _load(self, stored: Mapping[str, _OfAgent]) -> None:
        for agent, key in self._keys.items():
            if key in stored:
                try:
                    observations = TypeAdapter(self._learners[agent].observations).validate_python(stored[key].lessons)
                    self.last[agent], self.observations[agent] = stored[key].last, observations
                except ValidationError as error:
                    raise MalformedError(self._path) from error

    def take_in(self, agent: str, catalogs: Iterable[SentCatalog], load: Callable[[SentCatalog], Setup]) -> bool:
        """Learns from those that are newer than the last one. True if there were any."""
        known = self.last[agent].moment if agent in self.last else 0
        new = {sent.moment: sent for sent in catalogs if known < sent.moment < time.time() + _CLOCK_SLACK}
        if not new or not (learner := self._learners.get(agent)):
            return False
        observations = self.observations.get(agent) or learner.observations()
        for _, sent in sorted(new.items()):
            observations = learner.learn(observations, sent, load(sent), changed_since(sent))
        self.last[agent], self.observations = sent, self.observations | {agent: observations}
        try:
            if not self.problem:
                with self._file.editing() as content:
                    content.agents[self._keys[agent]] = _OfAgent(sent, observations._asdict())
        except RefusalError as refusal:
            self.problem = str(refusal)
        return True


def changed_since(sent: SentCatalog) -> ChangedSince:
    ended = max(_modified(sent.log) or 0, sent.moment) + _EXIT_SECONDS
    return partial(_changed, sent.moment, ended)


def _changed(began: float, ended: float, path: str) -> bool:
    if (modified := _modified(path)) is not None:
        return modified > began
    # Removing it would have changed the folder above. So does the agent's own work, while its conversation lasts.
    return next(filter(None, map(_modified, ancestors(path))), 0) > ended


def _modified(path: str) -> float | None:
    try:
        return os.stat(path).st_mtime
    except (OSError, ValueError):
        return None
