"""The protocol behind which each agent keeps its own rules."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from skillshelf.model.agent_setup import Setup, Workspace
from skillshelf.model.catalog import Catalog
from skillshelf.model.checks import Checks, PluginOrigin, WhatItRuns
from skillshelf.model.disk import Disk
from skillshelf.model.fit_model import FitModel
from skillshelf.model.hooks import Hooks
from skillshelf.model.logs import Conversation, Learner, Logs
from skillshelf.model.switches import Switches
from skillshelf.model.trials import Driver


@dataclass(frozen=True, eq=False, kw_only=True)
class Agent:
    """An agent's package defines one as `AGENT`, and so lists all that it can do."""

    id: str
    title: str
    version: str  # of the client that the rules were checked against
    models: Sequence[str] = ()
    is_present: Callable[[Disk, Workspace], bool]
    load: Callable[[Disk, Workspace], Setup]
    checks: Checks
    switches: Callable[[Disk, Workspace, Any], Switches[Any]]  # given the setup of `load`
    fit_model: Callable[[Any, Catalog, Collection[str], float], FitModel] | None = None  # for an agent with a budget
    logs: Logs | None = None
    learner: Learner | None = None
    hooks: type[Hooks[Any]] | None = None  # for an agent that can have the router and the alerts
    driver: type[Driver] | None = None  # for an agent that trials can run
    what_it_runs: Callable[[Disk, str], WhatItRuns] | None = None  # from a skill's file; raises `UnreadableError`
    plugin_runs: Callable[[Disk, Setup, str, str], WhatItRuns] | None = None  # from a plugin's key and folder
    plugin_origins: Callable[[Any], Mapping[str, PluginOrigin]] | None = None  # by key, given the setup of `load`
    projects: Callable[[Disk, Workspace], Iterable[str]] | None = None  # its record of the folders it was started in
    # What the client would have written for the demo's conversations, oldest first, by path.
    sample_logs: Callable[[Workspace, Sequence[Conversation]], Mapping[str, str]] | None = None
