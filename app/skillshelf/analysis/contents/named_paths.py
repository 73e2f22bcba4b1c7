"""Finds the files that a command or a setting names, directly or through the scripts that it names. Nothing is run."""

import os
import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from skillshelf.disk.letter_case import as_stored
from skillshelf.disk.windows import absolute_path
from skillshelf.formats.encoding import decoded, is_text
from skillshelf.model.agent_setup import Workspace
from skillshelf.model.disk import Disk, Kind, Reader, join
from skillshelf.model.errors import UnreadableError
from skillshelf.model.switches import Mention

SCRIPT_LIMIT = 300_000  # bytes
_SCRIPT_DEPTH = 2  # a hook's script can call another
_BASES_LIMIT = 8
_PATH_LIMIT = 1000  # characters

WORD = re.compile(r"""(?:\\ |[^\s"'`;|&<>()\[\]=,*@]){1,400}""")
_QUOTED = re.compile(r""""([^"\n]{1,400})"|'([^'\n]{1,400})'""")
_BETWEEN_PARTS = re.compile(r"""["']\s{0,3}[,/]\s{0,3}["']""")
_HOME = re.compile(r"(?:~|\$\{?HOME\}?|%USERPROFILE%|\$env:USERPROFILE)(?=/|$)")
_DEFAULTED = re.compile(r"\$\{(\w{1,80}):?[-=]((?:[^{}]|\{\w{1,80}\}){0,400})\}")  # ${NAME:-default}
_LIST_MARK = re.compile(r"(?<=..)(?<!\$env):")  # as in PYTHONPATH or a volume, and not after a drive's letter
_VARIABLE = re.compile(r"[$%][^/]*")

Bases = tuple[str, ...]  # the folders from which a text's relative paths and variables may start
MentionWithBases = tuple[Mention, Bases]


class NamedPaths:
    """Turns the words of a text into the existing paths that they may mean."""

    def __init__(self, disk: Disk, workspace: Workspace) -> None:
        self._disk = disk
        self._home = workspace.home
        self._ignores_case = workspace.ignores_case

    def reached(self, mentions: Iterable[MentionWithBases]) -> Iterator[tuple[str, str]]:
        """Yields each path that the mentions or their scripts name, after the `Mention.what` that leads to it."""
        waiting = deque((mention, bases, 0) for mention, bases in mentions)
        seen: set[tuple[str, Bases]] = set()
        while waiting:
            mention, bases, depth = waiting.popleft()
            for path in self._paths_in(mention.text, bases):
                if (path, bases) in seen:
                    continue
                seen.add((path, bases))
                yield mention.what, path

                if depth >= _SCRIPT_DEPTH or path.endswith(".md"):
                    continue
                if script := script_text(self._disk, path):
                    folder = os.path.dirname(self._disk.resolve(path))
                    script_bases = (folder, os.path.dirname(folder), *bases)
                    waiting.append((Mention(mention.what, script), script_bases, depth + 1))

    def _paths_in(self, text: str, first_bases: Bases) -> Iterator[str]:
        """Takes a folder that the text names as a base for what follows, as after `cd`."""
        bases = list(first_bases)
        for word in _candidates(text):
            looks_like_a_path = "/" in word or "\\" in word or _HOME.match(word)
            if not looks_like_a_path:
                continue
            for path in self.meant(word, bases):
                yield path
                if self._disk.kind(path) is Kind.FOLDER and path not in bases and len(bases) < _BASES_LIMIT:
                    bases.append(path)

    def meant(self, word: str, bases: Sequence[str]) -> list[str]:
        """Returns the existing paths that a word may mean."""
        word = word.replace("\\ ", " ").replace("\\", "/").rstrip(".:")
        paths = [os.path.normpath(path) for path in self._readings(word, bases)]
        if self._ignores_case:  # beside the path as written, since the home itself may be spelled in other letters
            paths += [as_stored(self._disk, path) for path in paths]
        return [path for path in dict.fromkeys(paths) if self._disk.kind(path) is not Kind.MISSING]

    def _readings(self, word: str, bases: Sequence[str]) -> Iterator[str]:
        """Yields the word as a path in the home, or else as an absolute path and as a path in each base."""
        if home := _HOME.match(word):
            yield self._home + word[home.end() :]
            return
        if absolute := absolute_path(word, self._home):
            yield absolute
        if word.startswith(("$", "%")):  # an unknown variable may stand for any base
            word = _VARIABLE.sub("", word, count=1)
        for base in bases:
            yield join(base, word.lstrip("/"))


def _candidates(text: str) -> Iterable[str]:
    """Returns every piece of a text that could be a path: its words, its quoted strings, and a single line whole."""
    unquoted = text.replace('"', "")
    with_variables = _DEFAULTED.sub(r"$\1", unquoted)
    with_defaults = _DEFAULTED.sub(r"\2", unquoted)

    found = []
    for form in dict.fromkeys((text, with_parts_joined(text), with_variables, with_defaults)):
        for word in WORD.findall(form):
            found += _LIST_MARK.split(word)
    for double_quoted, single_quoted in _QUOTED.findall(text):
        found.append(double_quoted or single_quoted)
    if "\n" not in text:
        found += [text[:_PATH_LIMIT], unquoted[:_PATH_LIMIT]]
    return dict.fromkeys(found)


def with_parts_joined(text: str) -> str:
    """Returns the text with `join(root, "skills", "pdf")` spelled as `join(root, "skills/pdf")`."""
    return _BETWEEN_PARTS.sub("/", text)


class _Script(NamedTuple):
    text: str


def _read_script(content: bytes) -> _Script:
    return _Script(decoded(content) if is_text(content) else "")


_SCRIPT = Reader("script", _Script, _read_script, SCRIPT_LIMIT, private=True)


def script_text(disk: Disk, path: str) -> str:
    """Returns a file's text; empty if it is unreadable, too large or not text."""
    try:
        return disk.read(path, _SCRIPT).text
    except UnreadableError:
        return ""
