"""Readers' results for one run. On its own, it needs no database and writes nothing."""

import threading
from collections.abc import Callable
from typing import Any

from skillshelf.skills.disk import Reader, T


class Readings:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._known: dict[str, dict[str, tuple[str, Any]]] = {}
        self._unsaved: dict[tuple[str, str], tuple[str, Any]] = {}
        self.files_read: set[str] = set()

    def get(self, path: str, stamp: str | None, reader: Reader[T], content: Callable[[], bytes]) -> T:
        """The reader's result for a file. A stamp of None means that the file may still be changing."""
        known = self._known.get(reader.name)
        if known is None:
            known = self._known[reader.name] = self._load(reader)
        value: T
        if (found := known.get(path)) and found[0] == stamp:
            value = found[1]
            return value
        value = reader.parse(content())
        with self._lock:
            self.files_read.add(path)
            if stamp is not None:
                known[path] = self._unsaved[reader.name, path] = (stamp, value)
        return value

    def _load(self, reader: Reader[T]) -> dict[str, tuple[str, Any]]:
        """The stamps and results, by path, that earlier runs left."""
        return {}
