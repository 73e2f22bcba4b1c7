"""Describes Claude Code: what it loads, and the catalog that it sends."""

from skillshelf.agents.claude_code.checks import ClaudeChecks
from skillshelf.agents.claude_code.client import CLIENT
from skillshelf.agents.claude_code.fitting import ClaudeFitModel
from skillshelf.agents.claude_code.hooks import ClaudeHooks
from skillshelf.agents.claude_code.loading import load
from skillshelf.agents.claude_code.logs.learning import ClaudeLearner
from skillshelf.agents.claude_code.logs.samples import made_up_logs
from skillshelf.agents.claude_code.logs.transcripts import Transcripts
from skillshelf.agents.claude_code.places import AGENT_ID, config_folder
from skillshelf.agents.claude_code.plugin_origins import plugin_origins
from skillshelf.agents.claude_code.runs import plugin_runs, what_it_runs
from skillshelf.agents.claude_code.state_file import recorded_folders
from skillshelf.agents.claude_code.switches import ClaudeSwitches
from skillshelf.agents.claude_code.trials import ClaudeDriver
from skillshelf.model.agent import Agent
from skillshelf.model.agent_setup import Workspace
from skillshelf.model.disk import Disk, Kind, join


def _is_present(disk: Disk, workspace: Workspace) -> bool:
    folders = (config_folder(workspace), join(workspace.project, ".claude"))
    return any(disk.kind(folder) is Kind.FOLDER for folder in folders)


AGENT = Agent(
    id=AGENT_ID,
    title="Claude Code",
    version=CLIENT.version,
    models=CLIENT.offered_models,
    is_present=_is_present,
    load=load,
    checks=ClaudeChecks(),
    switches=ClaudeSwitches,
    fit_model=ClaudeFitModel,
    logs=Transcripts(),
    learner=ClaudeLearner(),
    hooks=ClaudeHooks,
    driver=ClaudeDriver,
    what_it_runs=what_it_runs,
    plugin_runs=plugin_runs,
    plugin_origins=plugin_origins,
    projects=recorded_folders,
    sample_logs=made_up_logs,
)
