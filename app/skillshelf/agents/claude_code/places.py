"""The folders and files that the client looks in."""

import os
import sys
from typing import NamedTuple

from skillshelf.disk.git import main_checkout
from skillshelf.model.agent_setup import Workspace, children_or_problem
from skillshelf.model.disk import Disk, Kind, ancestors, join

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
    repository: str | None  # the main checkout, which differs from the git root in a linked worktree
    project_folders: list[str]  # from the working directory upward
    managed_settings: tuple[str, ...] = ()  # later wins
    added: tuple[str, ...] = ()
    shares_local_settings: bool = True  # whether those of the main checkout count in its packages and worktrees

    @property
    def user_settings(self) -> str:
        return join(self.config, "settings.json")

    @property
    def local_settings(self) -> str:
        return os.path.join(self.project, ".claude", "settings.local.json")

    @property
    def repository_settings(self) -> str:
        """In the main checkout it holds for every package and worktree, and beats their own."""
        if not self.shares_local_settings:
            return self.local_settings
        return os.path.join(self.repository or self.project, ".claude", "settings.local.json")

    def folders_with(self, disk: Disk, name: str) -> list[str]:
        """A linked worktree that has no such folder of its own reads the main checkout's."""
        root, main = self.git_root, self.repository
        borrows = root and main and root != main and disk.kind(os.path.join(root, ".claude", name)) is Kind.MISSING
        return [*self.project_folders, main] if main and borrows else self.project_folders

    @property
    def personal_settings(self) -> tuple[str, ...]:
        """The files that are the user's alone, and not the team's or the organisation's."""
        return self.user_settings, self.local_settings, self.repository_settings

    @property
    def settings_files(self) -> list[str]:
        """Later wins."""
        files = [self.user_settings, os.path.join(self.project, ".claude", "settings.json")]
        files += self.personal_settings[1:]
        return list(dict.fromkeys([*files, *self.managed_settings]))

    @property
    def added_settings(self) -> list[str]:
        """Only their enabledPlugins counts, and any other file beats it."""
        names = ("settings.json", "settings.local.json")
        return [os.path.join(folder, ".claude", name) for folder in self.added for name in names]


def config_folder(workspace: Workspace) -> str:
    return workspace.absolute(workspace.environment.get("CLAUDE_CONFIG_DIR") or join(workspace.home, ".claude"))


def find_places(disk: Disk, workspace: Workspace) -> Places:
    config = config_folder(workspace)
    state_folder = config if workspace.environment.get("CLAUDE_CONFIG_DIR") else workspace.home
    system = workspace.system_root
    managed = os.path.join(system, *_MANAGED.get(sys.platform, ("etc", "claude-code"))) if system else None
    home = disk.resolve(workspace.home)
    folders, git_root = [], None
    for folder in ancestors(workspace.project):
        if folder == home:
            break
        folders.append(folder)
        if disk.kind(join(folder, ".git")) is not Kind.MISSING:
            git_root = folder
            break
    repository = git_root and main_checkout(disk, git_root)
    must_be_own = [repository, join(repository, ".git"), join(repository, ".claude")] if repository else []
    return Places(
        config=config,
        state_file=join(state_folder, ".claude.json"),
        managed=managed,
        project=workspace.project,
        git_root=git_root,
        repository=repository,
        project_folders=folders,
        managed_settings=_managed_settings(disk, managed) if managed else (),
        added=workspace.added,
        shares_local_settings=sys.platform != "win32" and not any(map(disk.is_foreign, must_be_own)),
    )


def _managed_settings(disk: Disk, managed: str) -> tuple[str, ...]:
    folder = join(managed, "managed-settings.d")
    names = sorted(n for n in children_or_problem(disk, folder, []) if n.endswith(".json") and not n.startswith("."))
    return join(managed, "managed-settings.json"), *(join(folder, name) for name in names)
