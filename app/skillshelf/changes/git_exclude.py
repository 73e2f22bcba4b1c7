"""Keeps a path that we add to a repository out of `git status`, through the repository's own exclude file."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path

from skillshelf.changes import files
from skillshelf.skills.disk import ancestors

_MARK = b"# skillshelf"
_SPECIAL = re.compile(rb"[\\*?\[ ]")


def patterns(paths: Iterable[str]) -> Mapping[str, Mapping[str, bytes]]:
    """By exclude file, the pattern for each path that is in a repository."""
    found: dict[str, dict[str, bytes]] = defaultdict(dict)
    roots: dict[str, str | None] = {}
    for path in paths:
        if (folder := os.path.dirname(path)) not in roots:
            roots[folder] = next((f for f in ancestors(folder) if os.path.lexists(os.path.join(f, ".git"))), None)
        if (root := roots[folder]) and (file := _exclude_file(root)):
            name = os.fsencode(os.path.relpath(path, root).replace(os.sep, "/"))
            found[file][path] = b"/" + re.sub(rb"[\r\n]", b"?", _SPECIAL.sub(rb"\\\g<0>", name))
    return found


def _exclude_file(root: str) -> str | None:
    folder = Path(root, ".git")
    if folder.is_file():  # a linked worktree or a submodule
        folder = Path(root, os.fsdecode(folder.read_bytes()).removeprefix("gitdir:").strip())
    if (folder / "commondir").is_file():
        folder /= os.fsdecode((folder / "commondir").read_bytes()).strip()
    return os.path.realpath(folder / "info" / "exclude") if folder.is_dir() else None


def hides(path: str) -> bool:
    """Whether a line of ours names the path."""
    return any(has(files.read(file), found[path]) for file, found in patterns([path]).items())


def has(content: bytes | None, pattern: bytes) -> bool:
    return _lines(pattern) in (content or b"")


def adding(content: bytes | None, new: Iterable[bytes]) -> bytes | None:
    if more := b"".join(_lines(pattern) for pattern in new if not has(content, pattern)):
        return (content or b"") + b"\n" * bool(content and not content.endswith(b"\n")) + more
    return content


def removing(content: bytes | None, old: Iterable[bytes]) -> bytes | None:
    for pattern in old:
        content = content and content.replace(_lines(pattern), b"")
    return content


def _lines(pattern: bytes) -> bytes:
    return _MARK + b"\n" + pattern + b"\n"
