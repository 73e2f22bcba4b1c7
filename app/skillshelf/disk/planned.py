"""The disk as it would be after some moves, links and writes."""

import os
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import Any

from skillshelf.formats import settings_edits
from skillshelf.model.disk import Disk, Kind, Memo, Memos, Reader, T, ancestors, join
from skillshelf.model.errors import UnreadableError
from skillshelf.model.plan import Link, Move, Plan


class Plannable(Disk):
    """The base class of every disk, so that a plan can be laid over any."""

    def after(self, plan: Plan) -> Disk:
        settings = self._edited_settings(plan)
        skill_files = self._spliced_files(plan)
        # A splice names its file as it is before the moves, so it goes on a layer below them.
        base = PlannedDisk(self, moves=(), writes=skill_files) if skill_files else self
        return PlannedDisk(base, plan.moves, settings, plan.links)

    def _edited_settings(self, plan: Plan) -> dict[str, bytes]:
        contents = {}
        for file, edits in settings_edits.by_file(plan.edits).items():
            content, _ = settings_edits.edited(settings_edits.content_of(self, file), edits)
            if content is not None:
                contents[file] = content
        return contents

    def _spliced_files(self, plan: Plan) -> dict[str, bytes]:
        contents: dict[str, bytes] = {}
        for splice in plan.splices:
            content = contents.get(splice.file) or self.content(splice.file)
            contents[splice.file] = splice.applied(content)
        return contents


class PlannedDisk(Plannable):
    """Answers from the base disk, as if some steps had been taken on it.

    The moves must be independent: none starts where another ends. Stack two of these for moves that are not.
    """

    def __init__(
        self, base: Disk, moves: Iterable[Move], writes: Mapping[str, bytes] | None = None, links: Iterable[Link] = ()
    ) -> None:
        super().__init__()
        self._base = base
        self._writes = writes or {}
        self._links: dict[str, str] = {}  # the targets of the new ones
        # Where each path's content is on the base disk; None where it has gone.
        self._origins: dict[str, str | None] = {}
        # By folder, the names that it gains and loses.
        self._arrivals: dict[str, dict[str, Kind]] = defaultdict(dict)
        self._departures: dict[str, set[str]] = defaultdict(set)

        for source, destination in moves:
            self._origins.setdefault(source, None)
            self._origins[destination] = source
            self._depart(source)
            self._arrive(destination, base.own_kind(source))
        for path in self._writes:
            # Rewriting a file leaves its folder's listing as it is, and so all that is remembered of that folder.
            is_new = path in self._origins or base.own_kind(path) is not Kind.FILE
            if is_new:
                self._arrive(path, Kind.FILE)
        for link in links:
            if link.removed:
                self._origins[link.path] = None
                self._depart(link.path)
            else:
                self._links[link.path] = link.target
                self._arrive(link.path, Kind.LINK)

        self._touched: set[str] = set()  # each changed path, and every folder above one
        for path in (*self._origins, *self._writes, *self._links):
            self._touched.update(ancestors(path))

    def _depart(self, path: str) -> None:
        folder, name = os.path.split(path)
        self._departures[folder].add(name)

    def _arrive(self, path: str, kind: Kind) -> None:
        """Lists the path in its folder, and likewise each folder above it that has to be made."""
        folder, name = os.path.split(path)
        self._arrivals[folder][name] = kind
        for above in ancestors(folder):
            if self._base.own_kind(above) is not Kind.MISSING:
                return
            parent, name = os.path.split(above)
            self._arrivals[parent][name] = Kind.FOLDER

    def _origin(self, path: str) -> str | None:
        """Returns where the path's content is on the base disk; None if it, or a folder above it, has gone."""
        if path in self._origins:
            return self._origins[path]
        folder, _, name = path.rpartition(os.sep)
        folder_origin = self._origin(folder) if os.sep in folder else folder
        if folder_origin == folder:
            origin: str | None = path
        elif folder_origin is None:
            origin = None
        else:
            origin = join(folder_origin, name)
        self._origins[path] = origin
        return origin

    def _existing_origin(self, path: str) -> str:
        origin = self._origin(path)
        if origin is None:
            raise UnreadableError("It does not exist.")
        return origin

    def own_kind(self, path: str) -> Kind:
        if path in self._writes:
            return Kind.FILE
        if path in self._links:
            return Kind.LINK
        origin = self._origin(path)
        kind = Kind.MISSING if origin is None else self._base.own_kind(origin)
        if kind is Kind.MISSING and path in self._arrivals:  # it is made for what arrives in it
            return Kind.FOLDER
        return kind

    def own_children(self, path: str) -> Mapping[str, Kind]:
        origin = self._origin(path)
        found: Mapping[str, Kind] = {}
        if origin and self._base.own_kind(origin) is Kind.FOLDER:
            found = self._base.own_children(origin)
        if path not in self._arrivals and path not in self._departures:
            return found
        gone = self._departures.get(path, ())
        staying = {name: kind for name, kind in found.items() if name not in gone}
        return staying | self._arrivals.get(path, {})

    def own_memo(self, folder: str, work: Callable[..., Any], arguments: tuple[Hashable, ...]) -> Memo | None:
        """Returns the base disk's memo, unless the steps change anything that it rests on."""
        if self._changes_tree(folder):
            return None
        memo = self._base.own_memo(folder, work, arguments)
        if memo is None or self._changes_basis(memo):
            return None
        return memo

    def own_memos(self, folder: str, work: Callable[..., Any], arguments: tuple[Hashable, ...]) -> Memos:
        """Returns the base disk's memos, but for the subfolders in which the steps change anything."""
        if self._origin(folder) != folder or self._base.own_kind(folder) is not Kind.FOLDER:
            return Memos()
        memos = self._base.own_memos(folder, work, arguments)
        stale = [name for name, memo in memos.reaching.items() if self._changes_basis(memo)]
        if folder in self._touched:
            inside = join(folder, "")
            stale += [path.removeprefix(inside) for path in self._touched if path.startswith(inside)]
        return memos.without(stale) if stale else memos

    def _changes_basis(self, memo: Memo) -> bool:
        """Returns whether the steps change what the memo rests on outside its own folder."""
        if not memo.paths and not memo.trees:
            return False
        return any(map(self._changes_path, memo.paths)) or any(map(self._changes_tree, memo.trees))

    def _changes_tree(self, folder: str) -> bool:
        """Returns whether the steps change anything in the folder, or move a folder above it."""
        above = folder.rpartition(os.sep)[0]
        return folder in self._touched or self._origin(above) != above

    def _changes_path(self, path: str) -> bool:
        """Returns whether the steps change the path's own kind, content or listing, not only something further down."""
        is_written = path in self._writes or path in self._links
        has_new_listing = path in self._arrivals or path in self._departures
        return is_written or has_new_listing or self._origin(path) != path

    def modified(self, file: str) -> float:
        return self._base.modified(self._origin(file) or file)

    def is_foreign(self, path: str) -> bool:
        return self._base.is_foreign(path)

    def other_hard_links(self, file: str) -> int:
        return self._base.other_hard_links(self._origin(file) or file)

    def own_target(self, path: str) -> str:
        return self._links.get(path) or self._base.own_target(self._existing_origin(path))

    def own_content(self, path: str) -> bytes:
        if path in self._writes:
            return self._writes[path]
        return self._base.own_content(self._existing_origin(path))

    def own_reading(self, path: str, reader: Reader[T]) -> T:
        if path in self._writes:
            return reader.parse(self._writes[path])
        return self._base.own_reading(self._existing_origin(path), reader)
