"""Predicts what Codex loads, and the catalog that it sends."""

from skillshelf.agents.codex.checks import CodexChecks
from skillshelf.agents.codex.client import AGENT_ID, CLIENT, codex_home
from skillshelf.agents.codex.config_file import recorded_folders
from skillshelf.agents.codex.fit_model import CodexFitModel
from skillshelf.agents.codex.hooks import CodexHooks
from skillshelf.agents.codex.loading import load
from skillshelf.agents.codex.logs.learning import CodexLearner
from skillshelf.agents.codex.logs.rollouts import Rollouts
from skillshelf.agents.codex.logs.samples import made_up_logs
from skillshelf.agents.codex.switches import CodexSwitches
from skillshelf.agents.codex.trials import CodexDriver
from skillshelf.model.agent import Agent
from skillshelf.model.agent_setup import Workspace
from skillshelf.model.disk import Disk, Kind, join


def _is_present(disk: Disk, workspace: Workspace) -> bool:
    # Other agents read .agents/skills too, so that folder is no sign of this one.
    folders = (codex_home(workspace), join(workspace.project, ".codex"))
    return any(disk.kind(folder) is Kind.FOLDER for folder in folders)


AGENT = Agent(
    id=AGENT_ID,
    title="Codex",
    version=CLIENT.version,
    models=tuple(name for family in CLIENT.families for name in family.names),
    is_present=_is_present,
    load=load,
    checks=CodexChecks(),
    switches=CodexSwitches,
    fit_model=CodexFitModel,
    logs=Rollouts(),
    learner=CodexLearner(),
    hooks=CodexHooks,
    driver=CodexDriver,
    projects=recorded_folders,
    sample_logs=made_up_logs,
)
