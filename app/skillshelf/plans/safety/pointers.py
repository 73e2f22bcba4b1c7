"""Finds the links and the written paths by which a skill's own files may reach outside its folder."""

import os
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from skillshelf.analysis.contents.named_paths import SCRIPT_LIMIT, WORD, with_parts_joined
from skillshelf.disk.walk import BULKY, DEPTH_LIMIT, FILES_LIMIT, SKILL_FILE
from skillshelf.formats.encoding import decoded, is_text
from skillshelf.model.agent_setup import children_or_problem
from skillshelf.model.disk import SKILL_FILE_LIMIT, Disk, Kind, Reader, join
from skillshelf.model.errors import UnreadableError


class Pointer(NamedTuple):
    """One link's target, or one word of a file that looks like a path."""

    holder: str  # the link or the file, relative to the skill's folder
    path: str  # as it is written


class Pointers(NamedTuple):
    links: Sequence[Pointer] = ()
    words: Sequence[Pointer] = ()


def pointers_of(disk: Disk, skill_file: str) -> Pointers:
    """Returns those of a skill's file and, if the skill is a folder, of all else in that folder."""
    folder, _, name = skill_file.rpartition(os.sep)
    if name != SKILL_FILE:
        return Pointers(words=_in_skill_file(disk, folder, name))
    return disk.remembered(folder, _in_skill_folder)


def _in_skill_file(disk: Disk, folder: str, name: str) -> list[Pointer]:
    return [Pointer(name, word) for word in _words_in(disk, join(folder, name), _IN_SKILL_FILE)]


def _in_skill_folder(disk: Disk, folder: str) -> Pointers:
    links = []
    files = []
    for inner, kind in _entries(disk, folder):
        if kind is Kind.LINK:
            links.append(Pointer(inner, disk.own_target(join(folder, inner))))
        elif kind is Kind.FILE and inner != SKILL_FILE:
            files.append(inner)

    # The shallowest first, so that a folder of data cannot push the scripts past the limit.
    files.sort(key=lambda inner: inner.count(os.sep))
    words = _in_skill_file(disk, folder, SKILL_FILE)
    for inner in islice(files, FILES_LIMIT):
        for word in _words_in(disk, join(folder, inner), _IN_OTHER_FILE):
            words.append(Pointer(inner, word))
    return Pointers(links, words)


def _entries(disk: Disk, folder: str, inner: str = "") -> Iterator[tuple[str, Kind]]:
    """Yields all but the folders below a folder, by relative path. Links and `BULKY` folders are not entered."""
    path = join(folder, inner) if inner else folder
    for name, kind in children_or_problem(disk, path, []).items():
        entry = os.path.join(inner, name)
        if kind is not Kind.FOLDER:
            yield entry, kind
        elif name not in BULKY and inner.count(os.sep) < DEPTH_LIMIT:
            yield from _entries(disk, folder, entry)


class _Paths(NamedTuple):
    words: list[str]


def _words_in(disk: Disk, file: str, reader: Reader[_Paths]) -> Sequence[str]:
    try:
        return disk.own_reading(file, reader).words
    except UnreadableError:
        return ()


def _paths_in_skill_file(content: bytes) -> _Paths:
    return _paths_to_skills(decoded(content))


def _paths_in_other_file(content: bytes) -> _Paths:
    if not is_text(content):
        return _Paths([])
    text = decoded(content)
    if ".." not in text and "skills" not in text.lower():  # true of most files, and quick to tell
        return _Paths([])
    return _paths_to_skills(f"{text}\n{with_parts_joined(text)}")


def _paths_to_skills(text: str) -> _Paths:
    text = text.replace('"/', "/")  # as after "$HOME"
    words: set[str] = set()
    for line in text.split("\n"):
        if _may_reach_skills(line):
            words.update(filter(_may_reach_skills, WORD.findall(line)))
    return _Paths(sorted(words))


def _may_reach_skills(text: str) -> bool:
    return "/" in text and ("../" in text or "skills/" in text.lower())


_IN_SKILL_FILE = Reader("paths to skills", _Paths, _paths_in_skill_file, SKILL_FILE_LIMIT)
_IN_OTHER_FILE = Reader("paths to skills, from other files", _Paths, _paths_in_other_file, SCRIPT_LIMIT)
