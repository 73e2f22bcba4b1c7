"""Finds the git clone that a skill lies in, from git's own files and without running git."""

import os
import re

from skillshelf.analysis.packs.pack import (
    SHORT_COMMIT,
    Installer,
    Pack,
    name_from_address,
    read_record,
    without_credential,
)
from skillshelf.disk.git import main_checkout, repository_of
from skillshelf.model.disk import Disk, Kind, is_within, join
from skillshelf.model.inventory import Skill

# The name and the address of a remote, in git's configuration.
_REMOTE = re.compile(r'^[ \t]*\[remote "([^"\n]*)"\][^\[]*?^[ \t]*url[ \t]*=[ \t]*"?([^\s"]+)', re.MULTILINE)
_BRANCH = re.compile(r"ref: (refs/[\w./-]+)")
_COMMIT = re.compile("[0-9a-f]{40}")


class Clones:
    """Finds the clones that skills lie in, and reads each of those once."""

    def __init__(self, disk: Disk) -> None:
        self._disk = disk
        self._repository_by_parent: dict[str, str | None] = {}  # by the folder that holds the skills' folders
        self._pack_by_repository: dict[str, Pack | None] = {}

    def pack_of(self, skill: Skill) -> Pack | None:
        """Returns the pack of the clone that holds the skill, if one with a remote does."""
        repository = self._repository_around(skill.file)
        if repository is None or self._is_users_own(repository, skill):
            return None
        if repository not in self._pack_by_repository:
            self._pack_by_repository[repository] = _read_clone(self._disk, repository)
        return self._pack_by_repository[repository]

    def _repository_around(self, file: str) -> str | None:
        """Returns the file's folder if that is a repository, or else the repository around that folder."""
        folder, _, _ = file.rpartition(os.sep)
        if self._disk.own_kind(join(folder, ".git")) is not Kind.MISSING:
            return folder

        parent, _, _ = folder.rpartition(os.sep)
        if parent not in self._repository_by_parent:
            self._repository_by_parent[parent] = repository_of(self._disk, folder)
        return self._repository_by_parent[parent]

    def _is_users_own(self, repository: str, skill: Skill) -> bool:
        """Returns whether the repository holds an agent's own folder, and so is the user's project or dotfiles."""
        for placement in skill.placements:
            if not placement.source.root:
                continue
            agent_folder = self._disk.resolve(os.path.dirname(placement.source.root))
            if is_within(agent_folder, repository):
                return True
        return False


def _read_clone(disk: Disk, repository: str) -> Pack | None:
    """Returns the pack that is named by the remote `origin`, or else by the first one."""
    checkout = main_checkout(disk, repository)
    git_folder = join(checkout, ".git")
    # In a submodule, .git is a file that points to the real folder.
    if pointer := read_record(disk, git_folder).removeprefix("gitdir:").strip():
        git_folder = os.path.join(repository, pointer)

    config = read_record(disk, join(git_folder, "config"))
    remotes = dict(_REMOTE.findall(config))
    if not remotes:
        return None

    first_remote = next(iter(remotes.values()))
    address = remotes.get("origin", first_remote)
    is_worktree = checkout != repository  # its commit is not the main checkout's
    return Pack(
        name=name_from_address(address),
        installer=Installer.GIT,
        origin=without_credential(address),
        version="" if is_worktree else _head_commit(disk, git_folder),
    )


def _head_commit(disk: Disk, git_folder: str) -> str:
    """Returns the short hash of the commit that is checked out, or "" if it cannot be told."""
    head = read_record(disk, join(git_folder, "HEAD")).strip()
    if branch := _BRANCH.fullmatch(head):
        head = _ref_text(disk, git_folder, branch[1])
    if not _COMMIT.match(head):
        return ""
    return head[:SHORT_COMMIT]


def _ref_text(disk: Disk, git_folder: str, ref: str) -> str:
    """Returns the ref's own file, or else its line in packed-refs. Either starts with its commit."""
    if own_file := read_record(disk, os.path.join(git_folder, ref)):
        return own_file
    for line in read_record(disk, join(git_folder, "packed-refs")).splitlines():
        if line.endswith(f" {ref}"):
            return line
    return ""
