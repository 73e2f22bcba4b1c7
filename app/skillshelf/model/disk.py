"""A read-only view of the file system.

Agents see files only through a `Disk`. So one discovery serves the real disk and the disk after a plan, and the
index knows every path that a result depends on. Paths are absolute strings: pathlib is too slow for thousands of them.
"""

import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from enum import Enum
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, TypeVar

from skillshelf.model.errors import UnreadableError

if TYPE_CHECKING:
    from skillshelf.model.plan import Plan

FILE_LIMIT = 8_000_000
SKILL_FILE_LIMIT = 1_000_000  # bytes
_LINK_HOPS = 40  # where Linux gives up too

T = TypeVar("T", bound=tuple[Any, ...])
Result = TypeVar("Result")


class Kind(Enum):
    MISSING = "missing"
    FILE = "file"
    FOLDER = "folder"
    LINK = "link"
    SPECIAL = "special"  # a pipe, socket or device, which is never opened


@dataclass(frozen=True, eq=False)
class Reader(Generic[T]):
    """A pure function of a file's bytes. The index keeps its result until the file changes.

    `result` is a NamedTuple whose fields are JSON values, tuples, enums or named tuples. Any other result is not kept.
    """

    name: str
    result: type[T]
    parse: Callable[[bytes], T]
    limit: int = FILE_LIMIT
    private: bool = False  # the result can hold secrets, so the index does not keep it
    bulky: bool = False  # the result is as large as the file, so it is kept nowhere


class Memo(NamedTuple):
    """The result of some work on a folder, with all that it rests on outside that folder."""

    value: Any
    paths: tuple[str, ...]
    trees: tuple[str, ...]  # folders, with all that is below them


class Memos(NamedTuple):
    """The results of the same work on subfolders of one folder, by name."""

    values: Mapping[str, Any] = {}
    reaching: Mapping[str, Memo] = {}  # the few that rest on something outside their own subfolder
    is_whole: bool = False  # there is one for each subfolder

    def without(self, names: Iterable[str]) -> "Memos":
        """Returns the results for the other subfolders, which are then no longer whole."""
        values = dict(self.values)
        for name in names:
            values.pop(name, None)
        reaching = {name: memo for name, memo in self.reaching.items() if name in values}
        return Memos(values, reaching)


def join(folder: str, name: str) -> str:
    """Returns what `os.path.join` does for one relative name, several times faster."""
    return folder + name if folder.endswith(os.sep) else folder + os.sep + name


def is_within(path: str, folder: str) -> bool:
    """Returns whether the path is the folder or lies below it."""
    return path == folder or path.startswith(join(folder, ""))


def ancestors(path: str) -> Iterator[str]:
    """Yields the path, then each folder above it."""
    yield path
    while (parent := os.path.dirname(path)) != path:
        yield parent
        path = parent


class Disk(ABC):
    """The methods named `own_…` take a path whose parent is resolved, and follow no link. The others follow links."""

    def __init__(self) -> None:
        self._resolved: dict[str, str] = {}

    @abstractmethod
    def own_kind(self, path: str) -> Kind: ...

    @abstractmethod
    def own_children(self, path: str) -> Mapping[str, Kind]: ...

    @abstractmethod
    def own_target(self, path: str) -> str: ...

    @abstractmethod
    def own_content(self, path: str) -> bytes: ...

    @abstractmethod
    def own_reading(self, path: str, reader: Reader[T]) -> T: ...

    @abstractmethod
    def after(self, plan: "Plan") -> "Disk":
        """Returns the disk as the plan would leave it."""

    def reading_meanwhile(self, files: Iterable[str], *readers: Reader[Any]) -> AbstractContextManager[None]:
        """Says that these real files will be read after the block. A disk may do that meanwhile, on other cores."""
        return nullcontext()

    def read_ahead(self, files: Iterable[str], *readers: Reader[Any]) -> None:
        """Says that these real files are about to be read, which a disk may then do on all cores."""
        with self.reading_meanwhile(files, *readers):
            pass

    def modified(self, file: str) -> float:
        """Returns when a real file was last written; 0 if that is not known."""
        return 0

    def is_foreign(self, path: str) -> bool:
        """Returns whether the path exists and another user owns it."""
        return False

    def other_hard_links(self, file: str) -> int:
        """Returns how many other paths a real file has."""
        return 0

    def own_memo(self, folder: str, work: Callable[..., Any], arguments: tuple[Hashable, ...]) -> Memo | None:
        """Returns the memo behind `remembered`; None if this disk cannot answer from memory."""
        return None

    def remembered(self, folder: str, work: Callable[..., Result], *arguments: Hashable) -> Result:
        """Returns `work(disk, folder, *arguments)`, kept until that folder or anything else it looked at changes.

        So a change costs the work for one skill, and all projects share the work on what they share. The folder is a
        real path. The work must be pure, and no caller may change its result.
        """
        memo = self.own_memo(folder, work, arguments)
        result: Result = memo.value if memo else work(self, folder, *arguments)
        return result

    def own_memos(self, folder: str, work: Callable[..., Any], arguments: tuple[Hashable, ...]) -> Memos:
        """Returns the memos behind `remembered_each` that this disk can answer from memory."""
        return Memos()

    def remembered_each(self, folder: str, work: Callable[..., Result], *arguments: Hashable) -> Mapping[str, Result]:
        """Returns `remembered` for each of thousands of subfolders, by name.

        Links are left out, and a folder that cannot be listed has no subfolders.
        """
        try:
            children = self.children(folder)
        except UnreadableError:
            return {}
        if not children:
            return {}
        memos = self.own_memos(folder, work, arguments)
        if memos.is_whole:
            return memos.values
        results = dict(memos.values)
        for name in children.keys() - memos.values.keys():
            if children[name] is Kind.FOLDER:
                results[name] = work(self, join(folder, name), *arguments)
        return results

    def resolve(self, path: str, hops: int = 0) -> str:
        """Returns the real path, which need not exist. A link loop resolves to one of its links.

        `hops` counts the links that were followed on the way here.
        """
        known = self._resolved.get(path)
        if known is not None:
            return known

        folder, _, name = path.rpartition(os.sep)
        if os.altsep or folder not in self._resolved:  # the quick split is right only below a known folder
            folder, name = os.path.split(path)
        if folder == path:
            return _canonical_root(path)

        folder = self.resolve(folder, hops)
        if name in ("", os.curdir):
            return folder
        if name == os.pardir:
            return os.path.dirname(folder)

        real = join(folder, name)
        if self.own_kind(real) is Kind.LINK and hops < _LINK_HOPS:
            target = os.path.join(folder, self.own_target(real))
            real = self.resolve(target, hops + 1)
        self._resolved[path] = real
        return real

    def locate(self, path: str) -> str:
        """Returns where the path's last part really is. Unlike `resolve`, this names a link and not its target."""
        folder, name = os.path.split(path)
        return join(self.resolve(folder), name)

    def kind(self, path: str) -> Kind:
        """Returns what the path leads to; `LINK` only for a loop."""
        return self.own_kind(self.resolve(path))

    def is_link(self, path: str) -> bool:
        return self.own_kind(self.locate(path)) is Kind.LINK

    def children(self, path: str) -> Mapping[str, Kind]:
        """Returns a folder's entries, in no order; none if it is no folder. Raises `UnreadableError`."""
        real = self.resolve(path)
        return self.own_children(real) if self.own_kind(real) is Kind.FOLDER else {}

    def content(self, path: str) -> bytes:
        """Returns a file's bytes, which the index never stores, as they can be secret. Raises `UnreadableError`."""
        return self.own_content(self.resolve(path))

    def read(self, path: str, reader: Reader[T]) -> T:
        """Returns what the reader makes of a file. Raises `UnreadableError`."""
        return self.own_reading(self.resolve(path), reader)


def _canonical_root(root: str) -> str:
    """Returns one spelling of a root, of which Windows has several: its drive in upper case, with a backslash."""
    if not os.altsep or not root:
        return root
    return root[0].upper() + os.path.normpath(root)[1:]


def waypoints(disk: Disk, path: str) -> set[str]:
    """Returns every folder, link and file on the way to a path. Moving any of them would cut the path off."""
    found: set[str] = set()
    waiting = [path] if path else []
    for _ in range(_LINK_HOPS):
        if not waiting:
            break
        step = waiting.pop()
        while (parent := os.path.dirname(step)) != step:
            place = disk.locate(step)
            if place not in found and disk.own_kind(place) is Kind.LINK:
                waiting.append(os.path.join(os.path.dirname(place), disk.own_target(place)))
            found.add(place)
            step = parent
    return found
