"""Keeps what readers have made of files, for all snapshots."""

import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

from skillshelf.disk.system_calls import Stamp, content_of, kind_of, stamp_of
from skillshelf.model.disk import Kind, Reader, T
from skillshelf.model.errors import UnreadableError


class Readings:
    """Keeps each reader's result for a file while its stamp stays the same."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._known: dict[str, dict[str, tuple[Stamp, Any]]] = {}
        self._unsaved: dict[tuple[str, str], tuple[Stamp, Any]] = {}
        self.files_read: set[str] = set()

    def get(self, path: str, stamp: Stamp | None, reader: Reader[T], content: Callable[[], bytes]) -> T:
        """Returns the reader's result for a file. It is not kept if the stamp is None, as for a changing file."""
        known = self._of(reader)
        value: T
        if path in known:
            known_stamp, value = known[path]
            if known_stamp == stamp:
                return value
        value = reader.parse(content())
        self._keep(path, stamp, reader, value)
        return value

    @contextmanager
    def reading_meanwhile(self, files: Iterable[str], readers: Sequence[Reader[Any]]) -> Iterator[None]:
        """Reads the files that are new to one of the readers. Helpers work on them while the block runs."""
        assert not any(reader.private or reader.bulky for reader in readers), "their results must not be kept"
        wanted = set(files)
        new: set[str] = set()
        for reader in readers:
            new |= wanted.difference(self._of(reader))
        if not new:
            yield
            return

        from skillshelf.disk.cores import SharedWork  # a warm index needs no helpers

        work = SharedWork(partial(_stamp_and_results, readers), sorted(new))
        yield
        for path, (stamp, results) in work.results():
            if stamp is None:
                continue
            for reader, result in zip(readers, results, strict=True):
                self._keep(path, stamp, reader, result)

    def _of(self, reader: Reader[T]) -> dict[str, tuple[Stamp, Any]]:
        known = self._known.get(reader.name)
        if known is None:
            known = self._known[reader.name] = self._load(reader)
        return known

    def _keep(self, path: str, stamp: Stamp | None, reader: Reader[T], value: T) -> None:
        known = self._of(reader)
        with self._lock:
            self.files_read.add(path)
            if stamp is not None:
                known[path] = self._unsaved[reader.name, path] = (stamp, value)

    def _load(self, reader: Reader[T]) -> dict[str, tuple[Stamp, Any]]:
        """Returns the stamps and results, by path, that earlier runs left."""
        return {}


def _stamp_and_results(readers: Sequence[Reader[Any]], path: str) -> tuple[Stamp | None, list[Any]]:
    """Returns no stamp if the file is changing or cannot be read. It is then tried again when it is asked for."""
    stamp = stamp_of(path)
    if stamp is None or kind_of(path) is not Kind.FILE:
        return None, []
    try:
        content = content_of(path, min(reader.limit for reader in readers))
        return stamp, [reader.parse(content) for reader in readers]
    except UnreadableError:
        return None, []
