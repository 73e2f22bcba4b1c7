"""Shows how one copy differs from another: in its text, and in the other files of its folder."""

import difflib
import os
import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from skillshelf.analysis.contents.folder import THE_REST, list_folder
from skillshelf.analysis.contents.invisible import reveal
from skillshelf.analysis.contents.secrets import MASK, Privacy, masked_file, why_own_file_is_withheld
from skillshelf.analysis.duplicates.sketch import as_text, digest
from skillshelf.disk.walk import BULKY, SKILL_FILE, is_skill_file
from skillshelf.model.disk import SKILL_FILE_LIMIT, Disk, Reader, join
from skillshelf.model.errors import UnreadableError
from skillshelf.model.inventory import Skill
from skillshelf.model.wording import some

FILES_LIMIT = 2000  # a folder with more is not compared
LINES_LIMIT = 4000  # in a longer file, the order of the lines is not compared
_SHOWN_LINES = 600  # of the other files; the skill's own is shown whole
_CONTEXT_LINES = 2
_HEADER_LINES = 2  # in which a unified diff names its files
_LICENCE = re.compile(r"(licen[cs]e|copying|notice)(\.txt|\.md)?", re.IGNORECASE)


class _Digest(NamedTuple):
    value: str


_DIGEST = Reader("digest", _Digest, lambda content: _Digest(digest(content)))


class OtherFiles(NamedTuple):
    """Says how a copy's folder differs from the kept one's. Paths are relative."""

    extra: Sequence[str] = ()  # only in the copy
    changed: Sequence[str] = ()
    missing: Sequence[str] = ()  # only in the kept one
    not_compared: str = ""  # the reason, if the folders could not be compared

    @property
    def differ(self) -> bool:
        return bool(self.extra or self.changed or self.missing or self.not_compared)

    @property
    def matter(self) -> bool:
        """Returns whether the agent could miss something that only this copy has."""
        if self.not_compared:
            return True
        only_here = [*self.extra, *self.changed]
        return any(not _LICENCE.fullmatch(name) for name in only_here)

    @property
    def lists(self) -> list[tuple[str, Sequence[str]]]:
        """Returns each list of paths that is not empty, after its label."""
        labelled = [
            ("Only in this copy", self.extra),
            ("Different", self.changed),
            ("Not in this copy", self.missing),
        ]
        return [(label, paths) for label, paths in labelled if paths]


class Diff(NamedTuple):
    """Holds the lines in which two texts differ."""

    lines: Sequence[str]  # unified, with invisible characters made visible
    note: str = ""  # why lines are left out


def compare_folders(disk: Disk, kept: Skill, copy: Skill) -> OtherFiles:
    """Compares everything in two skills' folders but the skill files themselves."""
    try:
        in_kept = _other_files(disk, kept)
        in_copy = _other_files(disk, copy)
    except UnreadableError as error:
        return OtherFiles(not_compared=str(error))

    in_both = in_kept.keys() & in_copy.keys()
    changed = [name for name in in_both if not _same_content(disk, in_kept[name], in_copy[name])]
    return OtherFiles(
        extra=sorted(in_copy.keys() - in_both),
        changed=sorted(changed),
        missing=sorted(in_kept.keys() - in_both),
    )


def supporting_files(disk: Disk, skill: Skill) -> frozenset[str]:
    """Returns the relative paths of the skill's other files, without a licence and the skills inside its folder."""
    try:
        names = _other_files(disk, skill)
    except UnreadableError:
        return frozenset()

    inner_skills = tuple(name.removesuffix(SKILL_FILE) for name in names if name.endswith(f"/{SKILL_FILE}"))
    supporting = set()
    for name in names:
        if not _LICENCE.fullmatch(name) and not name.startswith(inner_skills):
            supporting.add(name)
    return frozenset(supporting)


def compare_texts(disk: Disk, kept: Skill, copy: Skill) -> Diff:
    """Returns the diff of the skills' own files, and then of each other file that differs or is only in the copy."""
    for skill in (kept, copy):
        if reason := why_own_file_is_withheld(skill.file):
            return Diff(lines=(), note=f"The text of one copy is withheld: {reason}.")
    try:
        kept_text = as_text(disk.content(kept.file))
        copy_text = as_text(disk.content(copy.file))
    except UnreadableError as error:
        return Diff(lines=(), note=str(error))

    own = diff_texts(kept_text, copy_text)
    others = _diff_other_files(disk, kept, copy)
    return Diff(lines=[*own.lines, *others.lines], note=f"{own.note} {others.note}".strip())


def _diff_other_files(disk: Disk, kept: Skill, copy: Skill) -> Diff:
    """Returns each file's diff under its name. The note names those that cannot be shown or are past the limit."""
    kept_folder = os.path.dirname(kept.file)
    copy_folder = os.path.dirname(copy.file)
    files = compare_folders(disk, kept, copy)

    lines: list[str] = []
    left_out = []
    has_masks = False
    for name in (*files.changed, *files.extra):
        is_in_both = name in files.changed
        old = _showable_text(disk, kept_folder, name) if is_in_both else ""
        new = _showable_text(disk, copy_folder, name)
        if old is None or new is None or len(lines) > _SHOWN_LINES:
            left_out.append(name)
            continue
        is_added_licence = not is_in_both and _LICENCE.fullmatch(name)
        if not is_added_licence:
            lines.append(f"@@ {reveal(name)} @@")
            lines.extend(diff_texts(old, new).lines)
            has_masks = has_masks or MASK in old or MASK in new

    notes = []
    if left_out:
        notes.append(f"Not shown: {reveal(some(left_out))}.")
    if has_masks:
        notes.append(f"Values that can be secrets read {MASK}, so a difference in one does not show here.")
    return Diff(lines, note=" ".join(notes))


def _showable_text(disk: Disk, folder: str, name: str) -> str | None:
    """Returns a file's text with its secrets masked, or None if it is private, a link or no text."""
    path = os.path.join(folder, name)
    try:
        if disk.is_link(path):
            return None
        content = disk.content(path)
    except UnreadableError:
        return None
    if b"\0" in content or len(content) > SKILL_FILE_LIMIT:
        return None
    if Privacy(disk, folder).why_withheld(name, path, is_program=content.startswith(b"#!")):
        return None
    return masked_file(name, as_text(content))


def diff_texts(old: str, new: str) -> Diff:
    """Returns every line that differs, whole."""
    old_lines = old.split("\n") if old else []
    new_lines = new.split("\n") if new else []
    is_long = max(len(old_lines), len(new_lines)) > LINES_LIMIT
    if is_long and old_lines and new_lines:
        lines = _unordered_diff(old_lines, new_lines)
        note = f"In files of more than {LINES_LIMIT:,} lines, the order of the lines is not compared."
    else:
        unified = difflib.unified_diff(old_lines, new_lines, n=_CONTEXT_LINES, lineterm="")
        lines = list(unified)[_HEADER_LINES:]
        note = ""
    visible = [reveal(line).replace("\r", "⟦U+000D⟧") for line in lines]
    return Diff(visible, note)


def _unordered_diff(old_lines: Sequence[str], new_lines: Sequence[str]) -> list[str]:
    """Returns the removed lines and then the added ones. Unlike a real diff, it takes linear time."""
    old = Counter(old_lines)
    new = Counter(new_lines)
    removed = [f"-{line}" for line in (old - new).elements()]
    added = [f"+{line}" for line in (new - old).elements()]
    return removed + added


def _other_files(disk: Disk, skill: Skill) -> dict[str, str]:
    """Returns the paths of the other files in a skill's folder, by their relative paths.

    A link counts as a file, and is not followed. Raises `UnreadableError` for a folder that is too big or unreadable.
    """
    if not is_skill_file(skill.file):  # a command is a lone file among unrelated ones
        return {}

    top = os.path.dirname(skill.file)
    folder = list_folder(disk, top, reach=None, without=frozenset([skill.file]), limit=FILES_LIMIT)
    if THE_REST in folder.left_out:
        raise UnreadableError(f"A folder holds more than {FILES_LIMIT:,} files.")

    files = dict(folder.files)
    for name, why in folder.left_out.items():
        if os.path.basename(name.removesuffix("/")) in BULKY:
            continue
        if name.endswith("/"):  # a folder that could not be read
            raise UnreadableError(why)
        files[name] = join(top, name)
    return files


def _same_content(disk: Disk, one: str, other: str) -> bool:
    try:
        if disk.resolve(one) == disk.resolve(other):
            return True
        return disk.read(one, _DIGEST) == disk.read(other, _DIGEST)
    except UnreadableError:
        return False
