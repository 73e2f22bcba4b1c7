"""The real disk, remembered as it was when first looked at."""

import os
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager
from itertools import filterfalse
from typing import Any

from skillshelf.disk.planned import Plannable
from skillshelf.disk.readings import Readings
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
_Listed = tuple[Stamp | None, Listing]  # a plain pair, as there is one for every folder
_Work = tuple[str, Callable[..., Any], tuple[Hashable, ...]]  # a folder, a function and its other arguments


class _File:
    """What was made of one file: by each reader, and under None its bytes. A failure is kept as its error."""

    __slots__ = ("stamp", "values")

    def __init__(self, stamp: Stamp | None) -> None:
        self.stamp = stamp
        self.values: dict[Reader[Any] | None, Any] = {}


class Snapshot(Plannable):
    """Looks at each path once, and keeps the answer. `successor` catches up with the real disk."""

    def __init__(self, readings: Readings) -> None:
        super().__init__()
        self._readings = readings
        self._probes: dict[str, Kind] = {}  # the paths that were looked up by name
        self._listings: dict[str, _Listed] = {}
        self._targets: dict[str, str] = {}
        self._files: dict[str, _File] = {}
        self._memos: dict[_Work, Memo] = {}
        self._memos_below: dict[_Work, Memos] = {}  # for the subfolders of the work's folder

    def own_kind(self, path: str) -> Kind:
        folder, _, name = path.rpartition(os.sep)
        if listed := self._listings.get(folder):
            _, listing = listed
            if not isinstance(listing, str):
                return listing.get(name, Kind.MISSING)
        if path not in self._probes:
            self._probes[path] = kind_of(path)
        return self._probes[path]

    def own_children(self, path: str) -> Mapping[str, Kind]:
        if path not in self._listings:
            self._listings[path] = (stamp_of(path), listing_of(path))
        _, listing = self._listings[path]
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

    def reading_meanwhile(self, files: Iterable[str], *readers: Reader[Any]) -> AbstractContextManager[None]:
        return self._readings.reading_meanwhile(files, readers)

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
        memo = self._memos[key] = self._traced(folder, work, arguments)
        return memo

    def own_memos(self, folder: str, work: Callable[..., Any], arguments: tuple[Hashable, ...]) -> Memos:
        key = folder, work, arguments
        known = self._memos_below.get(key, Memos())
        if known.is_whole:
            return known

        folder_kind = Kind.FOLDER  # an enum's member is slow to look up thousands of times
        subfolders = [name for name, kind in self.own_children(folder).items() if kind is folder_kind]
        known = known.without(known.values.keys() - subfolders)
        values = dict(known.values)
        reaching = dict(known.reaching)
        for name in filterfalse(known.values.__contains__, subfolders):
            memo = self._traced(join(folder, name), work, arguments)
            values[name] = memo.value
            if memo.paths or memo.trees:
                reaching[name] = memo
        memos = self._memos_below[key] = Memos(values, reaching, is_whole=True)
        return memos

    def _traced(self, folder: str, work: Callable[..., Any], arguments: tuple[Hashable, ...]) -> Memo:
        """Does the work, and returns its result with what it looked at outside the folder."""
        if folder not in self._listings:  # by its listing, the folder's going is noticed
            self._listings[folder] = (stamp_of(folder), listing_of(folder))
        return TracingDisk(self, folder).memo_of(work, arguments)

    def _value(self, path: str, reader: Reader[Any] | None) -> Any:
        """Returns the reader's result or, with no reader, the file's bytes. A failure is raised anew each time."""
        file = self._files.get(path)
        if file is None:
            kind = self.own_kind(path)
            if kind is not Kind.FILE:
                raise UnreadableError(_NOT_A_FILE[kind])
            file = self._files.setdefault(path, _File(stamp_of(path)))

        value = file.values.get(reader)
        if value is None or value is _NOT_KEPT:
            value = self._make(path, file.stamp, reader)
            file.values[reader] = _NOT_KEPT if reader and reader.bulky else value
        if isinstance(value, UnreadableError):
            raise type(value)(*value.args)
        return value

    def _make(self, path: str, stamp: Stamp | None, reader: Reader[Any] | None) -> Any:
        """Reads the file. Returns the error, and does not raise it, so that it can be kept like a result."""
        try:
            if reader is None:
                return content_of(path, FILE_LIMIT)
            if reader.private or reader.bulky:
                stamp = None  # so that the readings do not keep it
            return self._readings.get(path, stamp, reader, lambda: content_of(path, reader.limit))
        except UnreadableError as error:
            return error.with_traceback(None)

    @property
    def folders(self) -> Collection[str]:
        """Returns the folders that were listed."""
        return self._listings.copy().keys()

    @property
    def files(self) -> Collection[str]:
        """Returns the files that were read."""
        return self._files.copy().keys()

    @property
    def single_paths(self) -> Collection[str]:
        """Returns the paths that were looked up by name, whether they exist or not."""
        return self._probes.copy().keys()

    @property
    def links(self) -> Mapping[str, str]:
        """Returns the links that were followed, with their targets as written."""
        return self._targets.copy()

    @property
    def empty_files(self) -> Collection[str]:
        """Returns the empty ones among the files that were read whole, as settings are."""
        return [path for path, file in self._files.copy().items() if file.values.get(None) == b""]

    def depends_on(self, path: str) -> bool:
        """Returns whether a change at the path could change an answer that was given."""
        return path in self._probes or path in self._listings or os.path.dirname(path) in self._listings

    def fork(self) -> "Snapshot":
        """Returns a snapshot that starts with all that this one knows. What it goes on to learn is its own."""
        fork = Snapshot(self._readings)
        # Requests go on looking meanwhile. The memos first, so that the fork has all that they rest on.
        fork._memos = self._memos.copy()
        fork._memos_below = self._memos_below.copy()
        fork._files = self._files.copy()
        fork._listings = self._listings.copy()
        fork._probes = self._probes.copy()
        fork._targets = self._targets.copy()
        return fork

    def successor(self, written: Collection[str] | None = None) -> "Snapshot | None":
        """Returns a snapshot of the disk as it is now, with all that still holds; None if everything does.

        With `written`, the only skills that are checked are those in, at or above these paths. All else still is.
        """
        fresh = self.fork()
        listings = fresh._listings
        files = fresh._files
        if written is not None:
            listings, files = fresh._without_other_skills(written)

        changed = [path for path, kind in fresh._probes.items() if kind_of(path) is not kind]
        changed += [path for path, target in fresh._targets.items() if target_of(path) != target]
        changed += self._changed_folders(listings)
        for path, file in files.items():
            if has_stamp(path, file.stamp):
                continue
            # Once a successor is due anyway, it is not worth reading the file to see whether it says the same.
            if changed or not self._says_the_same(path, file, stamp_of(path)):
                changed.append(path)
        if not changed:
            return None
        fresh._forget(set(changed))
        return fresh

    def _without_other_skills(self, written: Collection[str]) -> tuple[dict[str, _Listed], dict[str, _File]]:
        """Returns the listings and the files, but for all that is in the skills away from these paths."""
        is_near = _near(written)
        listings = {}
        skipped_folders = set()
        for path, listed in self._listings.items():
            _, listing = listed
            is_of_a_skill = SKILL_FILE in listing or _folder_of(path) in skipped_folders
            if is_of_a_skill and not is_near(path):
                skipped_folders.add(path)
            else:
                listings[path] = listed
        files = {path: file for path, file in self._files.items() if _folder_of(path) not in skipped_folders}
        return listings, files

    def _forget(self, changed: set[str]) -> None:
        """Drops what is known of these paths, and every memo that rests on one."""
        changed_trees: set[str] = set()  # each changed path, and every folder above one
        for path in changed:
            changed_trees.update(ancestors(path))
            for known in (self._probes, self._targets, self._listings, self._files):
                known.pop(path, None)

        in_changed_folders = [key for key in self._memos if key[0] in changed_trees]
        for key in in_changed_folders:
            del self._memos[key]
        reaching = [(key, memo) for key, memo in self._memos.items() if memo.paths or memo.trees]
        for key, memo in reaching:
            if _rests_on(memo, changed, changed_trees):
                del self._memos[key]

        for key, memos in list(self._memos_below.items()):
            folder = key[0]
            stale = [name for name, memo in memos.reaching.items() if _rests_on(memo, changed, changed_trees)]
            if stale or folder in changed_trees:
                inside = join(folder, "")
                stale += [path.removeprefix(inside) for path in changed_trees if path.startswith(inside)]
                self._memos_below[key] = memos.without(stale)

    def _changed_folders(self, listings: Mapping[str, _Listed]) -> Iterator[str]:
        """Yields the folders whose entries differ. One that only has a new stamp is kept under that stamp."""
        for path, (known_stamp, known_listing) in listings.items():
            if has_stamp(path, known_stamp):
                continue
            stamp = stamp_of(path)
            if listing_of(path) == known_listing:
                self._listings[path] = (stamp, known_listing)
            else:
                yield path

    def _says_the_same(self, path: str, file: _File, stamp: Stamp | None) -> bool:
        """Returns whether each reader makes the same of a rewritten file, which is then kept under its new stamp.

        A running agent keeps rewriting files of which only a few keys matter here.
        """
        if kind_of(path) is not Kind.FILE:
            return False
        renewed = _File(stamp)
        renewed.values = {reader: self._make(path, stamp, reader) for reader in file.values.copy()}
        if renewed.values != file.values:
            return False
        self._files[path] = renewed
        return True


def _rests_on(memo: Memo, changed: set[str], changed_trees: set[str]) -> bool:
    """Returns whether the memo's work looked at a changed path outside its own folder."""
    if not changed_trees.isdisjoint(memo.trees) or not changed.isdisjoint(memo.paths):
        return True
    # A path's kind can come from the listing of its folder.
    return not changed.isdisjoint(map(_folder_of, memo.paths))


def _folder_of(path: str) -> str:
    return path.rpartition(os.sep)[0]  # several times as fast as `os.path.dirname`


def _near(paths: Collection[str]) -> Callable[[str], bool]:
    """Returns a test of whether a path is at, above or inside one of these."""
    at_or_above: set[str] = set()
    for path in paths:
        at_or_above.update(ancestors(path))
    prefixes = tuple(join(path, "") for path in paths)
    return lambda path: path in at_or_above or path.startswith(prefixes)
