"""What git tracks. Nothing that a repository configures is run."""

import bisect
import os
import shutil
import subprocess
import sys
import unicodedata

from skillshelf.skills.disk import Disk, Kind, ancestors, join

# Listing the index starts no hook, but it would start a file monitor, and could fetch in a partial clone.
_ARGUMENTS = ("-c", "core.fsmonitor=", "-c", f"core.hooksPath={os.devnull}", "--no-pager", "ls-files", "-z")
_ENVIRONMENT = {"GIT_OPTIONAL_LOCKS": "0", "GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none"}
_SECONDS = 20


def repository_of(disk: Disk, path: str) -> str | None:
    return next((f for f in ancestors(os.path.dirname(path)) if disk.kind(join(f, ".git")) is not Kind.MISSING), None)


class Repositories:
    """Asks git once for each repository."""

    def __init__(self, disk: Disk) -> None:
        self._disk = disk
        self._files: dict[str, list[str] | None] = {}

    def tracks(self, path: str) -> bool | None:
        """Whether git tracks the path or a file below it; None if git cannot tell."""
        if (root := repository_of(self._disk, path)) is None:
            return False
        if root not in self._files:
            self._files[root] = _tracked_files(root)
        if (files := self._files[root]) is None:
            return None
        prefix = _comparable(os.path.relpath(path, root).replace(os.sep, "/"))
        index = bisect.bisect_left(files, prefix)
        return index < len(files) and files[index].startswith(prefix)


def _tracked_files(root: str) -> list[str] | None:
    if not (git := _find_git()):
        return None
    environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")} | _ENVIRONMENT
    environment["GIT_CEILING_DIRECTORIES"] = os.path.dirname(root)
    try:
        listing = subprocess.run(
            (git, "-C", root, *_ARGUMENTS),
            env=environment, stdin=subprocess.DEVNULL, capture_output=True, timeout=_SECONDS, check=True,
        )  # fmt: skip
    except (OSError, subprocess.SubprocessError):
        return None
    return sorted(_comparable(name) for name in os.fsdecode(listing.stdout).split("\0") if name)


def _find_git() -> str | None:
    """Left to itself, Windows would look first in the working directory, which may be the repository."""
    name = "git.exe" if sys.platform == "win32" else "git"
    return next(filter(None, (shutil.which(join(f, name)) for f in os.get_exec_path() if os.path.isabs(f))), None)


def _comparable(name: str) -> str:
    """Where the file system ignores case and the form of accents, git's spelling can differ from the disk's."""
    return (unicodedata.normalize("NFC", name).casefold() if sys.platform in ("darwin", "win32") else name) + "/"
