"""How one copy differs from another: in its text, and in the other files of its folder."""

import difflib
import os
import re
from collections import deque
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from skillshelf.analysis.duplicates.sketch import as_text, digest
from skillshelf.disk.walk import BULKY, SKILL_FILE
from skillshelf.model.disk import Disk, Kind, Reader, join
from skillshelf.model.errors import UnreadableError
from skillshelf.model.inventory import Skill

FILES_LIMIT = 2000
LINES_LIMIT = 4000
_SHOWN_LINES = 600
_SHOWN_WIDTH = 2000
_LITTER = BULKY | {".DS_Store", "Thumbs.db"}
_LICENCE = re.compile(r"(licen[cs]e|copying|notice)(\.txt|\.md)?", re.IGNORECASE)


class _Digest(NamedTuple):
    value: str


_DIGEST = Reader("digest", _Digest, lambda content: _Digest(digest(content)))


class OtherFiles(NamedTuple):
    """A copy's folder against the kept one's. Paths are relative."""

    extra: Sequence[str] = ()
    changed: Sequence[str] = ()
    missing: Sequence[str] = ()
    not_compared: str = ""  # why

    @property
    def differ(self) -> bool:
        return any(self)

    @property
    def matter(self) -> bool:
        """Whether the agent could miss something that only this copy has."""
        return bool(self.not_compared) or not all(map(_LICENCE.fullmatch, (*self.extra, *self.changed)))

    @property
    def lists(self) -> list[tuple[str, Sequence[str]]]:
        labelled = ("Only in this copy", self.extra), ("Different", self.changed), ("Not in this copy", self.missing)
        return [(label, paths) for label, paths in labelled if paths]


class Diff(NamedTuple):
    lines: Sequence[str]  # unified, from the kept text to the copy's
    note: str = ""  # why lines are left out


def has_folder(skill: Skill) -> bool:
    """A command is a lone file among unrelated ones."""
    return os.path.basename(skill.file).lower() == SKILL_FILE.lower()


def compare_folders(disk: Disk, kept: Skill, copy: Skill) -> OtherFiles:
    try:
        ours, theirs = _other_files(disk, kept), _other_files(disk, copy)
    except UnreadableError as error:
        return OtherFiles(not_compared=str(error))
    return OtherFiles(
        extra=sorted(theirs.keys() - ours.keys()),
        changed=sorted(name for name in ours.keys() & theirs.keys() if not _same(disk, ours[name], theirs[name])),
        missing=sorted(ours.keys() - theirs.keys()),
    )


def helpers(disk: Disk, skill: Skill) -> frozenset[str]:
    """Its other files, but for a licence and the skills inside it."""
    try:
        names = _other_files(disk, skill)
    except UnreadableError:
        return frozenset()
    inner = tuple(name.removesuffix(SKILL_FILE) for name in names if name.endswith(f"/{SKILL_FILE}"))
    return frozenset(name for name in names if not _LICENCE.fullmatch(name) and not name.startswith(inner))


def compare_texts(disk: Disk, kept: Skill, copy: Skill) -> Diff:
    try:
        ours, theirs = (as_text(disk.content(skill.file)).split("\n") for skill in (kept, copy))
    except UnreadableError as error:
        return Diff((), str(error))
    if max(len(ours), len(theirs)) > LINES_LIMIT:
        return Diff((), f"Files of more than {LINES_LIMIT:,} lines are not compared line by line.")
    lines = list(islice(difflib.unified_diff(ours, theirs, n=2, lineterm=""), 2, None))  # without the file names
    shown = [line if len(line) <= _SHOWN_WIDTH else line[:_SHOWN_WIDTH] + "…" for line in lines[:_SHOWN_LINES]]
    return Diff(shown, f"These are the first {len(shown):,} of {len(lines):,} lines." if lines[_SHOWN_LINES:] else "")


def _other_files(disk: Disk, skill: Skill) -> dict[str, str]:
    """Paths by relative path. A link to a folder counts as a file, and is not entered."""
    files: dict[str, str] = {}
    folders = deque([("", os.path.dirname(skill.file))] if has_folder(skill) else [])
    seen = 0
    while folders:
        prefix, folder = folders.popleft()
        children = disk.children(folder)
        if (seen := seen + len(children)) > FILES_LIMIT:
            raise UnreadableError(f"A folder holds more than {FILES_LIMIT:,} files.")
        for name in children.keys() - _LITTER:
            if children[name] is Kind.FOLDER:
                folders.append((f"{prefix}{name}/", join(folder, name)))
            elif (path := join(folder, name)) != skill.file:
                files[prefix + name] = path
    return files


def _same(disk: Disk, one: str, other: str) -> bool:
    try:
        return disk.resolve(one) == disk.resolve(other) or disk.read(one, _DIGEST) == disk.read(other, _DIGEST)
    except UnreadableError:
        return False
