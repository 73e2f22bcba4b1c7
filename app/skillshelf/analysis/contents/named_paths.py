"""The files that a command or a setting names, directly or through the scripts that it names. Nothing is run."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from skillshelf.disk.letter_case import as_stored
from skillshelf.disk.windows import absolute_path
from skillshelf.formats.encoding import decoded, is_text
from skillshelf.model.agent_setup import Workspace
from skillshelf.model.disk import Disk, Kind, Reader, join
from skillshelf.model.errors import UnreadableError
from skillshelf.model.switches import Mention

_SCRIPT_LIMIT = 300_000  # bytes
_SCRIPT_DEPTH = 2  # a hook's script can call another
WORD = re.compile(r"""(?:\\ |[^\s"'`;|&<>()\[\]=,*@]){1,400}""")
_QUOTED = re.compile(r""""([^"\n]{1,400})"|'([^'\n]{1,400})'""")
_JOINED = re.compile(r"""["']\s{0,3}[,/]\s{0,3}["']""")  # as in join(root, "skills", "pdf")
_HOME = re.compile(r"(?:~|\$\{?HOME\}?|%USERPROFILE%|\$env:USERPROFILE)(?=/|$)")
_DEFAULTED = re.compile(r"\$\{(\w{1,80}):?[-=]((?:[^{}]|\{\w{1,80}\}){0,400})\}")  # ${NAME:-default}
_LIST_MARK = re.compile(r"(?<=..)(?<!\$env):")  # as in PYTHONPATH or a volume, and not after a drive's letter
_VARIABLE = re.compile(r"[$%][^/]*")


class NamedPaths:
    def __init__(self, disk: Disk, workspace: Workspace) -> None:
        self._disk = disk
        self._home = workspace.home
        self._ignores_case = workspace.ignores_case

    def reached(self, mentions: Iterable[tuple[Mention, tuple[str, ...]]]) -> Iterator[tuple[str, str]]:
        """What names each path, and the path. A mention comes with the folders from which its paths may start."""
        waiting = [(mention, bases, 0) for mention, bases in mentions]
        seen: set[tuple[str, tuple[str, ...]]] = set()
        for (what, text), bases, depth in waiting:  # it grows on the way
            for path in self._paths_in(text, list(bases)):
                if (path, bases) in seen:
                    continue
                seen.add((path, bases))
                yield what, path
                if depth < _SCRIPT_DEPTH and not path.endswith(".md") and (script := script_text(self._disk, path)):
                    folder = os.path.dirname(self._disk.resolve(path))
                    waiting.append((Mention(what, script), (folder, os.path.dirname(folder), *bases), depth + 1))

    def _paths_in(self, text: str, bases: list[str]) -> Iterator[str]:
        """A folder that the text names is a base for what follows, as after `cd`."""
        plain = text.replace('"', "")
        forms = dict.fromkeys(
            (text, _JOINED.sub("/", text), _DEFAULTED.sub(r"$\1", plain), _DEFAULTED.sub(r"\2", plain))
        )
        words = (part for form in forms for word in WORD.findall(form) for part in _LIST_MARK.split(word))
        quoted = (double or single for double, single in _QUOTED.findall(text))
        whole = [] if "\n" in text else [text[:1000], plain[:1000]]
        for word in dict.fromkeys([*words, *quoted, *whole]):
            for path in self.meant(word, bases) if "/" in word or "\\" in word or _HOME.match(word) else ():
                yield path
                if self._disk.kind(path) is Kind.FOLDER and path not in bases and len(bases) < 8:
                    bases.append(path)

    def meant(self, word: str, bases: Sequence[str]) -> list[str]:
        """The existing paths that a word may mean."""
        word = word.replace("\\ ", " ").replace("\\", "/").rstrip(".:")
        if home := _HOME.match(word):
            meant = [self._home + word[home.end() :]]
        else:
            rest = _VARIABLE.sub("", word, count=1) if word.startswith(("$", "%")) else word
            whole = absolute_path(word, self._home)
            meant = [*([whole] if whole else []), *(join(base, rest.lstrip("/")) for base in bases)]
        paths = list(map(os.path.normpath, meant))
        if self._ignores_case:  # beside the path as written, since the home itself may be spelled in other letters
            paths += [as_stored(self._disk, path) for path in paths]
        return [path for path in dict.fromkeys(paths) if self._disk.kind(path) is not Kind.MISSING]


class _Script(NamedTuple):
    text: str


_SCRIPT = Reader(
    "script", _Script, lambda content: _Script(decoded(content) if is_text(content) else ""),
    _SCRIPT_LIMIT, private=True,
)  # fmt: skip


def script_text(disk: Disk, path: str) -> str:
    try:
        return disk.read(path, _SCRIPT).text
    except UnreadableError:
        return ""
