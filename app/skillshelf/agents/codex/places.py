"""The folders and files that the client looks in."""

import os
from collections.abc import Sequence

from skillshelf.model.disk import Disk, Kind, ancestors, join
from skillshelf.model.loadout import Workspace

AGENT_ID = "codex"
CONFIG_FILE = "config.toml"


def codex_home(workspace: Workspace) -> str:
    return workspace.absolute(workspace.environment.get("CODEX_HOME") or join(workspace.home, ".codex"))


def user_config(workspace: Workspace) -> str:
    return join(codex_home(workspace), CONFIG_FILE)


def admin_folder(workspace: Workspace) -> str | None:
    return os.path.join(workspace.system_root, "etc", "codex") if workspace.system_root else None


def plugin_cache(workspace: Workspace) -> str:
    return os.path.join(codex_home(workspace), "plugins", "cache")


def project_folders(disk: Disk, workspace: Workspace, markers: Sequence[str], needs_head: bool = False) -> list[str]:
    """From the working directory up to the project root; the working directory alone if no marker is found."""
    folders = []
    for folder in ancestors(workspace.project):
        folders.append(folder)
        for marker in markers:
            path = join(folder, marker)
            if needs_head and marker == ".git" and disk.kind(path) is Kind.FOLDER:
                path = join(path, "HEAD")
            if disk.kind(path) is not Kind.MISSING:
                return folders
    return folders[:1]
