"""The folders and files that the client looks in."""

import os
import sys
from typing import NamedTuple

from skillshelf.skills.disk import Disk, Kind, ancestors, join
from skillshelf.skills.workspace import Workspace

AGENT_ID = "claude-code"
_MANAGED = {
    "darwin": ("Library", "Application Support", "ClaudeCode"),
    "win32": ("Program Files", "ClaudeCode"),
}


class Places(NamedTuple):
    config: str
    state_file: str
    managed: str | None
    project: str
    git_root: str | None
    project_folders: list[str]  # from the working directory upward

    @property
    def user_settings(self) -> str:
        return join(self.config, "settings.json")

    @property
    def local_settings(self) -> str:
        """At the git root it holds for the whole repository, wherever the client starts."""
        return os.path.join(self.git_root or self.project, ".claude", "settings.local.json")

    @property
    def personal_settings(self) -> tuple[str, ...]:
        """The files that are the user's alone, and not the team's or the organisation's."""
        return self.user_settings, self.local_settings, os.path.join(self.project, ".claude", "settings.local.json")

    @property
    def settings_files(self) -> list[str]:
        """Later wins."""
        files = [self.user_settings, os.path.join(self.project, ".claude", "settings.json")]
        files += self.personal_settings[1:]
        if self.managed:
            files.append(join(self.managed, "managed-settings.json"))
        return list(dict.fromkeys(files))


def config_folder(workspace: Workspace) -> str:
    return workspace.absolute(workspace.environment.get("CLAUDE_CONFIG_DIR") or join(workspace.home, ".claude"))


def find_places(disk: Disk, workspace: Workspace) -> Places:
    config = config_folder(workspace)
    state_folder = config if workspace.environment.get("CLAUDE_CONFIG_DIR") else workspace.home
    system, managed = workspace.system_root, _MANAGED.get(sys.platform, ("etc", "claude-code"))
    home = disk.resolve(workspace.home)
    folders, git_root = [], None
    for folder in ancestors(workspace.project):
        if folder == home:
            break
        folders.append(folder)
        if disk.kind(join(folder, ".git")) is not Kind.MISSING:
            git_root = folder
            break
    return Places(
        config=config,
        state_file=join(state_folder, ".claude.json"),
        managed=os.path.join(system, *managed) if system else None,
        project=workspace.project,
        git_root=git_root,
        project_folders=folders,
    )
