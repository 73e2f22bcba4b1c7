"""The real disk, remembered as it was when first looked at."""

import os
import threading
from collections.abc import Callable, Collection, Hashable, Iterator, Mapping
from typing import Any

from skillshelf.disk.planned import Plannable
from skillshelf.disk.system_calls import (
    Listing,
    content_of,
    is_foreign,
    kind_of,
    listing_of,
    modified_of,
    stamp_of,
    target_of,
)
from skillshelf.model.disk import FILE_LIMIT, UNKNOWN, Disk, Kind, Reader, T, ancestors, join
from skillshelf.model.errors import UnreadableError

_NOT_A_FILE = {
    Kind.MISSING: "It does not exist, or a link on the way to it is broken.",
    Kind.FOLDER: "It is a folder, not a file.",
    Kind.LINK: "It is a link that leads back to itself.",
    Kind.SPECIAL: "It is a pipe, socket or device, not a file.",
}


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


class EscapeError(Exception):
    """The work looked outside its folder, as a link can make it do."""


class ConfinedDisk(Plannable):
    def __init__(self, base: Disk, folder: str) -> None:
        super().__init__()
        self._resolved[folder] = folder
        self._base = base
        self._folder = folder
        self._inside = join(folder, "")

    def _checked(self, path: str) -> str:
        if path != self._folder and not path.startswith(self._inside):
            raise EscapeError
        return path

    def own_kind(self, path: str) -> Kind:
        return self._base.own_kind(self._checked(path))

    def own_children(self, path: str) -> Mapping[str, Kind]:
        return self._base.own_children(self._checked(path))

    def own_target(self, path: str) -> str:
        return self._base.own_target(self._checked(path))

    def own_content(self, path: str) -> bytes:
        return self._base.own_content(self._checked(path))

    def own_reading(self, path: str, reader: Reader[T]) -> T:
        return self._base.own_reading(self._checked(path), reader)


class _File:
    """What was made of one file: by each reader, and under None its bytes. A failure is kept as its error."""

    __slots__ = ("stamp", "values")

    def __init__(self, stamp: str | None) -> None:
        self.stamp = stamp
        self.values: dict[Reader[Any] | None, Any] = {}


class Snapshot(Plannable):
    def __init__(self, readings: Readings) -> None:
        super().__init__()
        self._readings = readings
        self._probes: dict[str, Kind] = {}
        self._listings: dict[str, tuple[str | None, Listing]] = {}
        self._targets: dict[str, str] = {}
        self._files: dict[str, _File] = {}
        self._memos: dict[tuple[str, Callable[..., Any], tuple[Hashable, ...]], Any] = {}

    def own_kind(self, path: str) -> Kind:
        folder, _, name = path.rpartition(os.sep)
        if (listed := self._listings.get(folder)) and not isinstance(listed[1], str):
            return listed[1].get(name, Kind.MISSING)
        if path not in self._probes:
            self._probes[path] = kind_of(path)
        return self._probes[path]

    def own_children(self, path: str) -> Mapping[str, Kind]:
        if path not in self._listings:
            self._listings[path] = (stamp_of(path), listing_of(path))
        listing = self._listings[path][1]
        if isinstance(listing, str):
            raise UnreadableError(listing)
        return listing

    def own_target(self, path: str) -> str:
        if path not in self._targets:
            self._targets[path] = target_of(path)
        return self._targets[path]

    def own_content(self, path: str) -> bytes:
        content: bytes = self._value(path, None)
        return content

    def own_reading(self, path: str, reader: Reader[T]) -> T:
        reading: T = self._value(path, reader)
        return reading

    def modified(self, file: str) -> float:
        return modified_of(file)

    def is_foreign(self, path: str) -> bool:
        return is_foreign(path)

    def own_memo(self, folder: str, work: Callable[..., Any], arguments: tuple[Hashable, ...]) -> Any:
        try:
            return self._memos[folder, work, arguments]
        except KeyError:
            pass
        try:
            value = work(ConfinedDisk(self, folder), folder, *arguments)
        except EscapeError:
            value = UNKNOWN
        self._memos[folder, work, arguments] = value
        return value

    def _value(self, path: str, reader: Reader[Any] | None) -> Any:
        if (file := self._files.get(path)) is None:
            if (kind := self.own_kind(path)) is not Kind.FILE:
                raise UnreadableError(_NOT_A_FILE[kind])
            file = self._files.setdefault(path, _File(stamp_of(path)))
        if (value := file.values.get(reader)) is None:
            value = file.values[reader] = self._make(path, file.stamp, reader)
        if isinstance(value, UnreadableError):
            raise type(value)(*value.args)
        return value

    def _make(self, path: str, stamp: str | None, reader: Reader[Any] | None) -> Any:
        try:
            if reader is None:
                return content_of(path, FILE_LIMIT)
            stamp = None if reader.private else stamp
            return self._readings.get(path, stamp, reader, lambda: content_of(path, reader.limit))
        except UnreadableError as error:
            return error.with_traceback(None)

    @property
    def folders(self) -> Collection[str]:
        """The folders that were listed."""
        return self._listings.copy().keys()

    @property
    def single_paths(self) -> Collection[str]:
        """The paths that were looked up by name, whether they exist or not."""
        return self._probes.copy().keys()

    @property
    def empty_files(self) -> Collection[str]:
        """Of those that were read whole, as settings are."""
        return [path for path, file in self._files.copy().items() if file.values.get(None) == b""]

    def depends_on(self, path: str) -> bool:
        return path in self._probes or path in self._listings or os.path.dirname(path) in self._listings

    def successor(self) -> "Snapshot | None":
        """A snapshot of the disk as it is now, with all that still holds; None if everything does."""
        fresh = Snapshot(self._readings)
        # Copies, as requests go on looking meanwhile. The memos first, so that all they rest on is checked.
        memos = self._memos.copy()
        fresh._files, fresh._listings = self._files.copy(), self._listings.copy()
        fresh._probes, fresh._targets = self._probes.copy(), self._targets.copy()
        changed = [path for path, kind in fresh._probes.items() if kind_of(path) is not kind]
        changed += [path for path, target in fresh._targets.items() if target_of(path) != target]
        changed += self._changed_folders(fresh._listings)
        for path, file in fresh._files.items():
            stamp = stamp_of(path)
            if (stamp is None or stamp != file.stamp) and (changed or not self._says_the_same(path, file, stamp)):
                changed.append(path)
        if not changed:
            return None
        for path in changed:
            for known in (fresh._probes, fresh._targets, fresh._listings, fresh._files):
                known.pop(path, None)
        stale = {folder for path in changed for folder in ancestors(path)}
        fresh._memos = {key: value for key, value in memos.items() if key[0] not in stale}
        return fresh

    def _changed_folders(self, listings: Mapping[str, tuple[str | None, Listing]]) -> Iterator[str]:
        for path, (known_stamp, known) in listings.items():
            stamp = stamp_of(path)
            if stamp is None or stamp != known_stamp:
                if listing_of(path) == known:
                    self._listings[path] = (stamp, known)
                else:
                    yield path

    def _says_the_same(self, path: str, file: _File, stamp: str | None) -> bool:
        """A running agent keeps rewriting files of which only a few keys matter here."""
        if kind_of(path) is not Kind.FILE:
            return False
        renewed = _File(stamp)
        renewed.values = {reader: self._make(path, stamp, reader) for reader in file.values.copy()}
        if renewed.values != file.values:
            return False
        self._files[path] = renewed
        return True
