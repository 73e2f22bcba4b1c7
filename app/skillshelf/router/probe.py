"""Runs an installed hook as the agent would, to see whether it really works."""

import json
import os
import subprocess
from collections.abc import Mapping
from typing import Any

from skillshelf.model.agent_setup import Workspace
from skillshelf.model.notes import CHECK_KEY

_SECONDS = 120  # a first index of thousands of skills takes a while
_SYSTEM_VARIABLES = ("PATH", "LANG", "SYSTEMROOT", "COMSPEC", "TEMP", "TMPDIR")


def ask_hook(entry: Mapping[str, Any], event: Mapping[str, str], workspace: Workspace) -> dict[str, Any]:
    """Returns the hook's answer to a check, which belongs to no conversation. It is empty if there is none."""
    has_arguments = "args" in entry
    command = [entry["command"], *entry["args"]] if has_arguments else entry["command"]
    try:
        done = subprocess.run(
            command,
            shell=not has_arguments,
            input=json.dumps({**event, "cwd": workspace.project, CHECK_KEY: True}).encode(),
            capture_output=True,
            cwd=workspace.project,
            env=_environment(workspace),
            timeout=_SECONDS,
            check=False,
        )
        answer = json.loads(done.stdout)
    except (OSError, ValueError, TypeError, subprocess.TimeoutExpired):
        return {}
    return answer if isinstance(answer, dict) else {}


def _environment(workspace: Workspace) -> dict[str, str]:
    """Returns the variables of an agent that runs in this home, which need not be this process's."""
    system = {name: os.environ[name] for name in _SYSTEM_VARIABLES if name in os.environ}
    return {**system, "HOME": workspace.home, "USERPROFILE": workspace.home, **workspace.environment}
