"""A disk that notes what one piece of work looks at outside its own folder."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import Any

from skillshelf.disk.planned import Plannable
from skillshelf.model.disk import Disk, Kind, Memo, Memos, Reader, T, join
from skillshelf.model.errors import UnreadableError


class TracingDisk(Plannable):
    """Passes every question on to the base disk. The memo of the work is stale once a noted path changes."""

    def __init__(self, base: Disk, folder: str) -> None:
        super().__init__()
        self._resolved[folder] = folder
        self._base = base
        self._folder = folder
        self._inside = join(folder, "")
        self._paths: set[str] = set()
        self._trees: set[str] = set()

    def memo_of(self, work: Callable[..., Any], arguments: tuple[Hashable, ...]) -> Memo:
        """Does the work, and returns its result with what it looked at."""
        value = work(self, self._folder, *arguments)
        return Memo(value, paths=tuple(self._paths), trees=tuple(self._trees))

    def _noted(self, path: str) -> str:
        """Returns the path, after noting it if it is outside the folder."""
        if not path.startswith(self._inside) and path != self._folder:
            self._paths.add(path)
        return path

    def own_kind(self, path: str) -> Kind:
        return self._base.own_kind(self._noted(path))

    def own_children(self, path: str) -> Mapping[str, Kind]:
        return self._base.own_children(self._noted(path))

    def own_target(self, path: str) -> str:
        return self._base.own_target(self._noted(path))

    def own_content(self, path: str) -> bytes:
        return self._base.own_content(self._noted(path))

    def own_reading(self, path: str, reader: Reader[T]) -> T:
        return self._base.own_reading(self._noted(path), reader)

    def own_memo(self, folder: str, work: Callable[..., Any], arguments: tuple[Hashable, ...]) -> Memo | None:
        try:
            memo = self._base.own_memo(folder, work, arguments)
        except UnreadableError:
            return None  # so it fails again on this disk, which notes the cause
        if memo:
            self._note_memos(folder, [memo])
        return memo

    def own_memos(self, folder: str, work: Callable[..., Any], arguments: tuple[Hashable, ...]) -> Memos:
        try:
            memos = self._base.own_memos(folder, work, arguments)
        except UnreadableError:
            return Memos()
        self._note_memos(folder, memos.reaching.values())
        return memos

    def _note_memos(self, folder: str, memos: Iterable[Memo]) -> None:
        """Notes what other work rests on, as this work has used its result without looking again."""
        if not folder.startswith(self._inside) and folder != self._folder:
            self._trees.add(folder)
        for memo in memos:
            self._paths.update(memo.paths)
            self._trees.update(memo.trees)
