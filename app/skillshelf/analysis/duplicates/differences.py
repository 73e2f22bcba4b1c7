"""How one copy differs from another: in its text, and in the other files of its folder."""

import difflib
import os
import re
from collections import Counter, deque
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from skillshelf.analysis.contents.invisible import reveal
from skillshelf.analysis.duplicates.sketch import as_text, digest
from skillshelf.disk.walk import BULKY, SKILL_FILE
from skillshelf.model.disk import SKILL_FILE_LIMIT, Disk, Kind, Reader, join
from skillshelf.model.errors import UnreadableError
from skillshelf.model.inventory import Skill
from skillshelf.model.wording import some

FILES_LIMIT = 2000
LINES_LIMIT = 4000
_SHOWN_LINES = 600  # of the other files; the skill's own is shown whole
_CONTEXT = 2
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
    lines: Sequence[str]  # unified, with invisible characters made visible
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
    """The skill's own file, and then each other file that differs or is only in the copy."""
    try:
        lines, note = diff_texts(*(as_text(disk.content(skill.file)) for skill in (kept, copy)))
    except UnreadableError as error:
        return Diff((), str(error))
    others, more, left_out = compare_folders(disk, kept, copy), list[str](), []
    for name in (*others.changed, *others.extra):
        folders = [os.path.dirname(skill.file) for skill in (kept, copy)]
        texts = [_text(disk, folders[0], name) if name in others.changed else "", _text(disk, folders[1], name)]
        if texts[0] is None or texts[1] is None or len(more) > _SHOWN_LINES:
            left_out.append(name)
        elif not _LICENCE.fullmatch(name) or name in others.changed:
            more += [f"@@ {reveal(name)} @@", *diff_texts(texts[0], texts[1]).lines]
    note += f" Not shown: {reveal(some(left_out))}." if left_out else ""
    return Diff([*lines, *more], note.strip())


def _text(disk: Disk, folder: str, name: str) -> str | None:
    """None for what is no text or may hold secrets, as a link out of the folder can."""
    path = os.path.join(folder, name)
    try:
        content = b"\0" if disk.is_link(path) or os.path.basename(name).startswith(".env") else disk.content(path)
    except UnreadableError:
        return None
    return None if b"\0" in content or len(content) > SKILL_FILE_LIMIT else as_text(content)


def diff_texts(old: str, new: str) -> Diff:
    """Every line that differs, whole."""
    ours, theirs = (text.split("\n") if text else [] for text in (old, new))
    if max(len(ours), len(theirs)) <= LINES_LIMIT or not ours or not theirs:
        lines = list(islice(difflib.unified_diff(ours, theirs, n=_CONTEXT, lineterm=""), 2, None))  # past the names
        note = ""
    else:
        gone, come = Counter(ours) - Counter(theirs), Counter(theirs) - Counter(ours)
        lines = [*(f"-{line}" for line in gone.elements()), *(f"+{line}" for line in come.elements())]
        note = f"In files of more than {LINES_LIMIT:,} lines, the order of the lines is not compared."
    return Diff([reveal(line).replace("\r", "⟦U+000D⟧") for line in lines], note)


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
