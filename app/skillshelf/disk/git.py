"""Repositories and their worktrees, and what git tracks and ignores. Nothing that a repository configures is run."""

import bisect
import os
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
    """Returns the root of the nearest repository above the path, or None if there is none."""
    for folder in ancestors(os.path.dirname(path)):
        if _has_git(disk, folder):
            return folder
    return None


def _has_git(disk: Disk, folder: str) -> bool:
    return disk.kind(join(folder, ".git")) is not Kind.MISSING


def main_checkout(disk: Disk, root: str) -> str:
    """Returns the repository's first checkout for the root of a linked worktree, and any other root as it is."""
    try:
        pointer = os.fsdecode(disk.content(join(root, ".git")))
    except UnreadableError:
        return root
    # In a linked worktree, `.git` is a file that says "gitdir: MAIN/.git/worktrees/NAME".
    target = pointer.removeprefix("gitdir:").strip()
    worktrees = os.path.dirname(disk.resolve(os.path.join(root, target)))
    if not worktrees.endswith(os.path.join(os.sep + ".git", "worktrees")):
        return root
    return os.path.dirname(os.path.dirname(worktrees))


def repository_folders(disk: Disk, project: str) -> list[str]:
    """Returns the folders from a project up to its repository's root, then the main checkout if that is another."""
    root = repository_of(disk, join(project, ""))
    if root is None:
        return [project]
    folders = [folder for folder in ancestors(project) if is_within(folder, root)]
    folders.append(main_checkout(disk, root))
    return list(dict.fromkeys(folders))


def linked_worktrees(disk: Disk, main: str) -> list[str]:
    """Returns the roots of the main checkout's other worktrees that still exist."""
    records = os.path.join(main, ".git", "worktrees")
    roots = []
    for name in sorted(children_or_problem(disk, records, [])):
        record = os.path.join(records, name)
        with suppress(UnreadableError):
            git_file = os.fsdecode(disk.content(join(record, "gitdir"))).strip()
            roots.append(os.path.dirname(disk.resolve(os.path.join(record, git_file))))
    return [root for root in roots if disk.kind(root) is Kind.FOLDER]


def scope_of(disk: Disk, folder: str) -> Scope:
    """Returns where something holds that lies in this folder of a project."""
    if _has_git(disk, folder) and main_checkout(disk, folder) == folder:
        return Scope("repository", folder)
    return Scope("folder", folder)


class Repositories:
    """Asks git each question once."""

    def __init__(self, disk: Disk, home: str) -> None:
        self._disk = disk
        self._home = home  # whose global ignore file counts
        self._files: dict[str, list[str] | None] = {}
        self._obstacles: dict[tuple[str, str], str] = {}

    def tracks(self, path: str) -> bool | None:
        """Returns whether git tracks the path or a file below it, or None if git cannot tell."""
        root = repository_of(self._disk, path)
        if root is None:
            return False
        files = self._tracked(root)
        if files is None:
            return None
        prefix = _comparable(_git_path(path, root))
        index = bisect.bisect_left(files, prefix)
        return index < len(files) and files[index].startswith(prefix)

    def folders_with(self, project: str, names: Collection[str]) -> Iterator[str]:
        """Yields the subfolders of the project's repository in which git tracks one of these relative paths."""
        root = repository_of(self._disk, join(project, ""))
        if root is None:
            return
        endings = tuple(_comparable(f"/{name}") for name in names)
        for file in self._tracked(root) or ():
            if not file.endswith(endings):  # one quick test for the many that match none
                continue
            for ending in endings:
                if file.endswith(ending):
                    yield os.path.join(root, *file.removesuffix(ending).split("/"))

    def _tracked(self, root: str) -> list[str] | None:
        """Returns the repository's tracked files, comparable and sorted, or None if git cannot tell."""
        if root not in self._files:
            names = self._ask(root, "ls-files", "-z")
            self._files[root] = None if names is None else sorted(map(_comparable, names))
        return self._files[root]

    def obstacle(self, source: str, destination: str) -> str:
        """Returns why git would treat a file differently after the move, or an empty text if it would not.

        Git deletes ignored files without asking, and commits the others, so neither kind may become the other.
        """
        if (source, destination) not in self._obstacles:
            self._obstacles[source, destination] = self._obstacle(source, destination)
        return self._obstacles[source, destination]

    def _obstacle(self, source: str, destination: str) -> str:
        tracked = self.tracks(source)
        if tracked is None:
            return "Git cannot tell whether it tracks it"
        if tracked:
            return "Git tracks it"
        if repository_of(self._disk, source) is None:
            return ""
        inside = list(islice(self._files_in(source), FILES_LIMIT))
        ignored_before = self.ignored(source, inside)
        ignored_after = self.ignored(destination, inside)
        if ignored_before is None or ignored_after is None:
            return "Git cannot tell whether it ignores it"
        if ignored_after - ignored_before:
            return "Git would ignore it in the disabled folder, and could then delete it unasked"
        if ignored_before - ignored_after:
            return "Git ignores files of it that it would not ignore in the disabled folder"
        return ""

    def ignored(self, path: str, inside: Sequence[str]) -> set[str] | None:
        """Returns those endings of the path, such as "/SKILL.md", that git ignores, or None if git cannot tell.

        The path need not exist. Rules from inside it do not count, since they move with it.
        """
        root = repository_of(self._disk, path)
        if root is None:
            return set()
        start = _git_path(path, root)
        paths = [f"./{start}{ending}" for ending in inside]
        fields = self._ask(root, "check-ignore", "--no-index", "--stdin", "-z", "-v", "-n", paths=paths)
        if fields is None:
            return None
        # Git answers each path with four fields: the file of the deciding rule, its line, the rule, and the path.
        rule_files = fields[0::4]
        rules = fields[2::4]
        ignored = set()
        for ending, rule_file, rule in zip(inside, rule_files, rules, strict=False):
            is_ignored = rule and not rule.startswith("!")
            if is_ignored and not rule_file.startswith(f"{start}/"):
                ignored.add(ending)
        return ignored

    def _files_in(self, path: str, ending: str = "") -> Iterator[str]:
        """Yields each file at or below the path, as an ending of it. One made-up file stands for a bulky folder."""
        if self._disk.own_kind(path) is not Kind.FOLDER:
            yield ending
        elif os.path.basename(path) in BULKY:
            yield f"{ending}/any"
        else:
            for name in sorted(children_or_problem(self._disk, path, [])):
                yield from self._files_in(join(path, name), f"{ending}/{name}")

    def _ask(self, root: str, *question: str, paths: Sequence[str] = ()) -> list[str] | None:
        """Runs git with the paths as its input. Returns the zero-ended fields that it prints, or None if it fails."""
        import subprocess  # slow to import, and a catalog asks git nothing

        git = _find_git()
        if git is None:
            return None
        try:
            answer = subprocess.run(
                (git, "-C", root, *_ARGUMENTS, *question),
                input=os.fsencode("\0".join(paths)),
                env=self._environment(root),
                capture_output=True,
                timeout=_SECONDS,
                check=False,
            )
        except (OSError, subprocess.SubprocessError):
            return None
        if answer.returncode not in (0, 1):  # 1 only says that nothing is ignored
            return None
        return os.fsdecode(answer.stdout).split("\0")[:-1]

    def _environment(self, root: str) -> dict[str, str]:
        """Returns an environment in which git looks at this repository and no other."""
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
        return inherited | _ENVIRONMENT | {"GIT_CEILING_DIRECTORIES": os.path.dirname(root), "HOME": self._home}


def _find_git() -> str | None:
    """Returns git's full path. Left to itself, Windows would look first in the working directory, a repository."""
    import shutil

    name = "git.exe" if sys.platform == "win32" else "git"
    for folder in os.get_exec_path():
        if os.path.isabs(folder) and (git := shutil.which(join(folder, name))):
            return git
    return None


def _git_path(path: str, root: str) -> str:
    return os.path.relpath(path, root).replace(os.sep, "/")


def _comparable(name: str) -> str:
    """Returns a path with a slash at its end, so that it is a prefix only of itself and of what is below it."""
    if sys.platform in ("darwin", "win32"):
        # These ignore case and the form of accents, so git's spelling can differ from the disk's.
        name = unicodedata.normalize("NFC", name).casefold()
    return name + "/"
