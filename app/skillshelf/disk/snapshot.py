"""The real disk, remembered as it was when first looked at."""

import os
import threading
from collections.abc import Callable, Collection, Hashable, Iterator, Mapping
from itertools import filterfalse
from typing import Any

from skillshelf.disk.planned import Plannable
from skillshelf.disk.system_calls import (
    Listing,
    Stamp,
    content_of,
    has_stamp,
    is_foreign,
    kind_of,
    listing_of,
    modified_of,
    other_hard_links,
    stamp_of,
    target_of,
)
from skillshelf.disk.tracing import TracingDisk
from skillshelf.disk.walk import SKILL_FILE
from skillshelf.model.disk import FILE_LIMIT, Kind, Memo, Memos, Reader, T, ancestors, join
from skillshelf.model.errors import UnreadableError

_NOT_A_FILE = {
    Kind.MISSING: "It does not exist, or a link on the way to it is broken.",
    Kind.FOLDER: "It is a folder, not a file.",
    Kind.LINK: "It is a link that leads back to itself.",
    Kind.SPECIAL: "It is a pipe, socket or device, not a file.",
}

_NOT_KEPT = object()  # unequal to any result, so every rewrite of the file counts as a change
_Work = tuple[str, Callable[..., Any], tuple[Hashable, ...]]  # a folder, a function and its other arguments


class Readings:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._known: dict[str, dict[str, tuple[Stamp, Any]]] = {}
        self._unsaved: dict[tuple[str, str], tuple[Stamp, Any]] = {}
        self.files_read: set[str] = set()

    def get(self, path: str, stamp: Stamp | None, reader: Reader[T], content: Callable[[], bytes]) -> T:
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

    def _load(self, reader: Reader[T]) -> dict[str, tuple[Stamp, Any]]:
        """The stamps and results, by path, that earlier runs left."""
        return {}


class _File:
    """What was made of one file: by each reader, and under None its bytes. A failure is kept as its error."""

    __slots__ = ("stamp", "values")

    def __init__(self, stamp: Stamp | None) -> None:
        self.stamp = stamp
        self.values: dict[Reader[Any] | None, Any] = {}


class Snapshot(Plannable):
    def __init__(self, readings: Readings) -> None:
        super().__init__()
        self._readings = readings
        self._probes: dict[str, Kind] = {}
        self._listings: dict[str, tuple[Stamp | None, Listing]] = {}
        self._targets: dict[str, str] = {}
        self._files: dict[str, _File] = {}
        self._memos: dict[_Work, Memo] = {}
        self._memos_below: dict[_Work, Memos] = {}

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

    def other_hard_links(self, file: str) -> int:
        return other_hard_links(file)

    def own_memo(self, folder: str, work: Callable[..., Any], arguments: tuple[Hashable, ...]) -> Memo | None:
        key = folder, work, arguments
        if memo := self._memos.get(key):
            return memo
        if folder not in self._listings and self.own_kind(folder) is not Kind.FOLDER:
            return None
        memo = self._memos[key] = self._traced(*key)
        return memo

    def own_memos(self, folder: str, work: Callable[..., Any], arguments: tuple[Hashable, ...]) -> Memos:
        key, wanted = (folder, work, arguments), Kind.FOLDER
        if not (memos := self._memos_below.get(key, Memos())).is_whole:
            names = [name for name, kind in self.own_children(folder).items() if kind is wanted]
            memos = memos.without(memos.values.keys() - names)
            values, reaching = dict(memos.values), dict(memos.reaching)
            for name in filterfalse(memos.values.__contains__, names):
                values[name], paths, trees = memo = self._traced(join(folder, name), work, arguments)
                if paths or trees:
                    reaching[name] = memo
            memos = self._memos_below[key] = Memos(values, reaching, is_whole=True)
        return memos

    def _traced(self, folder: str, work: Callable[..., Any], arguments: tuple[Hashable, ...]) -> Memo:
        if folder not in self._listings:  # by its listing, the folder's going is noticed
            self._listings[folder] = (stamp_of(folder), listing_of(folder))
        return TracingDisk(self, folder).memo_of(work, arguments)

    def _value(self, path: str, reader: Reader[Any] | None) -> Any:
        if (file := self._files.get(path)) is None:
            if (kind := self.own_kind(path)) is not Kind.FILE:
                raise UnreadableError(_NOT_A_FILE[kind])
            file = self._files.setdefault(path, _File(stamp_of(path)))
        if (value := file.values.get(reader)) is None or value is _NOT_KEPT:
            value = self._make(path, file.stamp, reader)
            file.values[reader] = _NOT_KEPT if reader and reader.bulky else value
        if isinstance(value, UnreadableError):
            raise type(value)(*value.args)
        return value

    def _make(self, path: str, stamp: Stamp | None, reader: Reader[Any] | None) -> Any:
        try:
            if reader is None:
                return content_of(path, FILE_LIMIT)
            stamp = None if reader.private or reader.bulky else stamp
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
    def links(self) -> Mapping[str, str]:
        """Those that were followed, with their targets as written."""
        return self._targets.copy()

    @property
    def empty_files(self) -> Collection[str]:
        """Of those that were read whole, as settings are."""
        return [path for path, file in self._files.copy().items() if file.values.get(None) == b""]

    def depends_on(self, path: str) -> bool:
        return path in self._probes or path in self._listings or os.path.dirname(path) in self._listings

    def fork(self) -> "Snapshot":
        """One that starts with all that this one knows. What it goes on to look at is not added to this one."""
        fork = Snapshot(self._readings)
        # Requests go on looking meanwhile. The memos first, so that the fork has all that they rest on.
        fork._memos, fork._memos_below = self._memos.copy(), self._memos_below.copy()
        fork._files, fork._listings = self._files.copy(), self._listings.copy()
        fork._probes, fork._targets = self._probes.copy(), self._targets.copy()
        return fork

    def successor(self, written: Collection[str] | None = None) -> "Snapshot | None":
        """A snapshot of the disk as it is now, with all that still holds; None if everything does.

        With `written`, the only skills that are checked are those in, at or above these paths. All else still is.
        """
        fresh = self.fork()
        listings, files = fresh._listings, fresh._files
        if written is not None:
            is_near = _near(written)
            listings = {path: known for path, known in listings.items() if SKILL_FILE not in known[1] or is_near(path)}
            files = {path: file for path, file in files.items() if not path.endswith(SKILL_FILE) or is_near(path)}
        changed = [path for path, kind in fresh._probes.items() if kind_of(path) is not kind]
        changed += [path for path, target in fresh._targets.items() if target_of(path) != target]
        changed += self._changed_folders(listings)
        for path, file in files.items():
            if not has_stamp(path, file.stamp) and (changed or not self._says_the_same(path, file, stamp_of(path))):
                changed.append(path)
        if not changed:
            return None
        fresh._forget(set(changed))
        return fresh

    def _forget(self, changed: set[str]) -> None:
        for path in changed:
            for known in (self._probes, self._targets, self._listings, self._files):
                known.pop(path, None)
        stale = {folder for path in changed for folder in ancestors(path)}

        def looked_at_one(memo: Memo) -> bool:
            # A path's kind can come from the listing of its folder.
            folders = (path.rpartition(os.sep)[0] for path in memo.paths)
            return not (stale.isdisjoint(memo.trees) and changed.isdisjoint(memo.paths) and changed.isdisjoint(folders))

        for key, memo in list(self._memos.items()):
            if key[0] in stale or ((memo.paths or memo.trees) and looked_at_one(memo)):
                del self._memos[key]
        for key, memos in list(self._memos_below.items()):
            names, inside = [name for name, memo in memos.reaching.items() if looked_at_one(memo)], join(key[0], "")
            if names or key[0] in stale:
                names += [path[len(inside) :] for path in stale if path.startswith(inside)]
                self._memos_below[key] = memos.without(names)

    def _changed_folders(self, listings: Mapping[str, tuple[Stamp | None, Listing]]) -> Iterator[str]:
        for path, (known_stamp, known) in listings.items():
            if not has_stamp(path, known_stamp):
                stamp = stamp_of(path)
                if listing_of(path) == known:
                    self._listings[path] = (stamp, known)
                else:
                    yield path

    def _says_the_same(self, path: str, file: _File, stamp: Stamp | None) -> bool:
        """A running agent keeps rewriting files of which only a few keys matter here."""
        if kind_of(path) is not Kind.FILE:
            return False
        renewed = _File(stamp)
        renewed.values = {reader: self._make(path, stamp, reader) for reader in file.values.copy()}
        if renewed.values != file.values:
            return False
        self._files[path] = renewed
        return True


def _near(paths: Collection[str]) -> Callable[[str], bool]:
    above, inside = {folder for path in paths for folder in ancestors(path)}, tuple(join(path, "") for path in paths)
    return lambda path: path in above or path.startswith(inside)
