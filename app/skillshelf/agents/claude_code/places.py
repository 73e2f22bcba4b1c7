"""Finds the folders and files that the client looks in."""

import os
import sys
from typing import NamedTuple

from skillshelf.disk.git import main_checkout
from skillshelf.model.agent_setup import Workspace, children_or_problem
from skillshelf.model.disk import Disk, Kind, ancestors, join

AGENT_ID = "claude-code"
SYNCED_FOLDER = "synced"  # among the personal skills, it holds those from claude.ai
_MANAGED_FOLDERS = {
    "darwin": ("Library", "Application Support", "ClaudeCode"),
    "win32": ("Program Files", "ClaudeCode"),
}


class Places(NamedTuple):
    """Holds the client's folders and files for one project."""

    config: str
    state_file: str
    managed: str | None
    project: str
    git_root: str | None
    repository: str | None  # the main checkout, which differs from the git root in a linked worktree
    project_folders: list[str]  # from the working directory upward
    managed_settings: tuple[str, ...] = ()  # later wins
    added: tuple[str, ...] = ()
    shares_local_settings: bool = True  # whether those of the main checkout count in its packages and worktrees

    @property
    def user_settings(self) -> str:
        return join(self.config, "settings.json")

    @property
    def shared_settings(self) -> str:
        return os.path.join(self.project, ".claude", "settings.json")

    @property
    def local_settings(self) -> str:
        return os.path.join(self.project, ".claude", "settings.local.json")

    @property
    def repository_settings(self) -> str:
        """Returns the main checkout's local file, which holds for every package and worktree, and beats their own."""
        if not self.shares_local_settings:
            return self.local_settings
        return os.path.join(self.repository or self.project, ".claude", "settings.local.json")

    @property
    def personal_settings(self) -> tuple[str, ...]:
        """Returns the files that are the user's alone, and not the team's or the organisation's."""
        return self.user_settings, self.local_settings, self.repository_settings

    @property
    def settings_files(self) -> list[str]:
        """Returns every settings file once. A later one wins."""
        files = [self.user_settings, self.shared_settings, self.local_settings, self.repository_settings]
        files += self.managed_settings
        return list(dict.fromkeys(files))

    @property
    def added_settings(self) -> list[str]:
        """Returns the added folders' files. Only their enabledPlugins counts, and any other file beats it."""
        files = []
        for folder in self.added:
            files.append(os.path.join(folder, ".claude", "settings.json"))
            files.append(os.path.join(folder, ".claude", "settings.local.json"))
        return files

    def folders_with(self, disk: Disk, name: str) -> list[str]:
        """Returns the project's folders in which the client looks for `.claude/NAME`.

        A linked worktree that has no such folder of its own reads the main checkout's.
        """
        if not self.git_root or not self.repository or self.git_root == self.repository:
            return self.project_folders
        if disk.kind(os.path.join(self.git_root, ".claude", name)) is Kind.MISSING:
            return [*self.project_folders, self.repository]
        return self.project_folders


def config_folder(workspace: Workspace) -> str:
    folder = workspace.environment.get("CLAUDE_CONFIG_DIR") or join(workspace.home, ".claude")
    return workspace.absolute(folder)


def find_places(disk: Disk, workspace: Workspace) -> Places:
    config = config_folder(workspace)
    state_folder = config if workspace.environment.get("CLAUDE_CONFIG_DIR") else workspace.home
    managed = _managed_folder(workspace)
    project_folders, git_root = _up_to_git_root(disk, workspace)
    repository = main_checkout(disk, git_root) if git_root else None
    return Places(
        config=config,
        state_file=join(state_folder, ".claude.json"),
        managed=managed,
        project=workspace.project,
        git_root=git_root,
        repository=repository,
        project_folders=project_folders,
        managed_settings=_managed_settings(disk, managed),
        added=workspace.added,
        shares_local_settings=_shares_local_settings(disk, repository),
    )


def _up_to_git_root(disk: Disk, workspace: Workspace) -> tuple[list[str], str | None]:
    """Returns the folders from the project up to its git root, and that root. The search ends below the home."""
    home = disk.resolve(workspace.home)
    folders: list[str] = []
    for folder in ancestors(workspace.project):
        if folder == home:
            break
        folders.append(folder)
        if disk.kind(join(folder, ".git")) is not Kind.MISSING:
            return folders, folder
    return folders, None


def _shares_local_settings(disk: Disk, repository: str | None) -> bool:
    """Returns False on Windows, and for a main checkout that belongs to another user."""
    on_windows = sys.platform == "win32"
    if on_windows:
        return False
    if not repository:
        return True
    must_be_own = (repository, join(repository, ".git"), join(repository, ".claude"))
    return not any(map(disk.is_foreign, must_be_own))


def _managed_folder(workspace: Workspace) -> str | None:
    if not workspace.system_root:
        return None
    parts = _MANAGED_FOLDERS.get(sys.platform, ("etc", "claude-code"))
    return os.path.join(workspace.system_root, *parts)


def _managed_settings(disk: Disk, managed: str | None) -> tuple[str, ...]:
    """Returns the main managed file, and then the drop-in files by name."""
    if not managed:
        return ()
    files = [join(managed, "managed-settings.json")]
    drop_ins = join(managed, "managed-settings.d")
    for name in sorted(children_or_problem(disk, drop_ins, [])):
        if name.endswith(".json") and not name.startswith("."):
            files.append(join(drop_ins, name))
    return tuple(files)
