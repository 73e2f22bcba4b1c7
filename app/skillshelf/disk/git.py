"""Repositories and their worktrees, and what git tracks and ignores. Nothing that a repository configures is run."""

import bisect
import os
import shutil
import subprocess
import sys
import unicodedata
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from itertools import islice

from skillshelf.disk.walk import BULKY, FILES_LIMIT
from skillshelf.model.agent_setup import children_or_problem
from skillshelf.model.disk import Disk, Kind, ancestors, is_within, join
from skillshelf.model.errors import UnreadableError
from skillshelf.model.keys import Scope

# Listing the index starts no hook, but it would start a file monitor, and could fetch in a partial clone.
_ARGUMENTS = ("-c", "core.fsmonitor=", "-c", f"core.hooksPath={os.devnull}", "--no-pager")
_ENVIRONMENT = {"GIT_OPTIONAL_LOCKS": "0", "GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none"}
_SECONDS = 20


def repository_of(disk: Disk, path: str) -> str | None:
    return next((f for f in ancestors(os.path.dirname(path)) if disk.kind(join(f, ".git")) is not Kind.MISSING), None)


def main_checkout(disk: Disk, root: str) -> str:
    """For the root of a linked worktree, that of its repository's first checkout. Any other root is its own."""
    try:
        target = os.fsdecode(disk.content(join(root, ".git"))).removeprefix("gitdir:").strip()
    except UnreadableError:
        return root
    worktrees = os.path.dirname(disk.resolve(os.path.join(root, target)))
    is_linked = worktrees.endswith(os.path.join(os.sep + ".git", "worktrees"))
    return os.path.dirname(os.path.dirname(worktrees)) if is_linked else root


def repository_folders(disk: Disk, project: str) -> list[str]:
    """From a project up to its repository's root, then the main checkout if that is another."""
    if (root := repository_of(disk, join(project, ""))) is None:
        return [project]
    return list(dict.fromkeys([*(f for f in ancestors(project) if is_within(f, root)), main_checkout(disk, root)]))


def linked_worktrees(disk: Disk, main: str) -> list[str]:
    found, records = [], os.path.join(main, ".git", "worktrees")
    for name in sorted(children_or_problem(disk, records, [])):
        with suppress(UnreadableError):
            link = os.fsdecode(disk.content(os.path.join(records, name, "gitdir"))).strip()
            found.append(os.path.dirname(disk.resolve(os.path.join(records, name, link))))
    return [folder for folder in found if disk.kind(folder) is Kind.FOLDER]


def scope_of(disk: Disk, folder: str) -> Scope:
    """Where something holds that lies in this folder of a project."""
    is_main = disk.kind(join(folder, ".git")) is not Kind.MISSING and main_checkout(disk, folder) == folder
    return Scope("repository" if is_main else "folder", folder)


class Repositories:
    """Asks git each question once."""

    def __init__(self, disk: Disk, home: str) -> None:
        self._disk = disk
        self._home = home  # whose global ignore file counts
        self._files: dict[str, list[str] | None] = {}
        self._obstacles: dict[tuple[str, str], str] = {}

    def tracks(self, path: str) -> bool | None:
        """Whether git tracks the path or a file below it; None if git cannot tell."""
        if (root := repository_of(self._disk, path)) is None:
            return False
        if (files := self._tracked(root)) is None:
            return None
        prefix = _comparable(os.path.relpath(path, root).replace(os.sep, "/"))
        index = bisect.bisect_left(files, prefix)
        return index < len(files) and files[index].startswith(prefix)

    def folders_with(self, project: str, names: Collection[str]) -> Iterator[str]:
        """The subfolders of the project's repository in which git tracks one of these relative paths."""
        if root := repository_of(self._disk, join(project, "")):
            endings = tuple(_comparable(f"/{name}") for name in names)
            for file in (file for file in self._tracked(root) or () if file.endswith(endings)):
                yield from (os.path.join(root, *file.removesuffix(e).split("/")) for e in endings if file.endswith(e))

    def _tracked(self, root: str) -> list[str] | None:
        if root not in self._files:
            names = self._ask(root, "ls-files", "-z")
            self._files[root] = None if names is None else sorted(map(_comparable, names))
        return self._files[root]

    def obstacle(self, source: str, destination: str) -> str:
        """Why git would treat a file differently after the move; empty if it would not.

        Git deletes ignored files without asking, and commits the others, so neither kind may become the other.
        """
        if (source, destination) not in self._obstacles:
            self._obstacles[source, destination] = self._obstacle(source, destination)
        return self._obstacles[source, destination]

    def _obstacle(self, source: str, destination: str) -> str:
        if (tracked := self.tracks(source)) is not False:
            return "Git tracks it" if tracked else "Git cannot tell whether it tracks it"
        if repository_of(self._disk, source) is None:
            return ""
        inside = list(islice(self._files_in(source), FILES_LIMIT))
        now, then = self.ignored(source, inside), self.ignored(destination, inside)
        if now is None or then is None:
            return "Git cannot tell whether it ignores it"
        if then - now:
            return "Git would ignore it in the disabled folder, and could then delete it unasked"
        return "Git ignores files of it that it would not ignore in the disabled folder" if now - then else ""

    def ignored(self, path: str, inside: Sequence[str]) -> set[str] | None:
        """Which of these endings of the path git ignores, by rules from outside it. The path need not exist."""
        if (root := repository_of(self._disk, path)) is None:
            return set()
        start = os.path.relpath(path, root).replace(os.sep, "/")
        paths = [f"./{start}{rest}" for rest in inside]
        fields = self._ask(root, "check-ignore", "--no-index", "--stdin", "-z", "-v", "-n", paths=paths)
        if fields is None:
            return None
        rules = zip(inside, fields[::4], fields[2::4], strict=False)
        return {rest for rest, file, rule in rules if rule and rule[0] != "!" and not file.startswith(f"{start}/")}

    def _files_in(self, path: str, rest: str = "") -> Iterator[str]:
        if self._disk.own_kind(path) is not Kind.FOLDER:
            yield rest
        elif os.path.basename(path) in BULKY:
            yield f"{rest}/any"
        else:
            for name in sorted(children_or_problem(self._disk, path, [])):
                yield from self._files_in(join(path, name), f"{rest}/{name}")

    def _ask(self, root: str, *question: str, paths: Sequence[str] = ()) -> list[str] | None:
        if not (git := _find_git()):
            return None
        environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")} | _ENVIRONMENT
        environment |= {"GIT_CEILING_DIRECTORIES": os.path.dirname(root), "HOME": self._home}
        try:
            answer = subprocess.run(
                (git, "-C", root, *_ARGUMENTS, *question), input=os.fsencode("\0".join(paths)),
                env=environment, capture_output=True, timeout=_SECONDS, check=False,
            )  # fmt: skip
        except (OSError, subprocess.SubprocessError):
            return None
        return os.fsdecode(answer.stdout).split("\0")[:-1] if answer.returncode in (0, 1) else None


def _find_git() -> str | None:
    """Left to itself, Windows would look first in the working directory, which may be the repository."""
    name = "git.exe" if sys.platform == "win32" else "git"
    return next(filter(None, (shutil.which(join(f, name)) for f in os.get_exec_path() if os.path.isabs(f))), None)


def _comparable(name: str) -> str:
    """Where the file system ignores case and the form of accents, git's spelling can differ from the disk's."""
    return (unicodedata.normalize("NFC", name).casefold() if sys.platform in ("darwin", "win32") else name) + "/"
