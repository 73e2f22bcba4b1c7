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
    """What every disk derives from, so that a plan can be laid over any."""

    def after(self, plan: Plan) -> Disk:
        writes = {
            file: content
            for file, edits in settings_edits.by_file(plan.edits).items()
            if (content := settings_edits.edited(settings_edits.content_of(self, file), edits)[0]) is not None
        }
        spliced: dict[str, bytes] = {}
        for splice in plan.splices:
            spliced[splice.file] = splice.applied(spliced.get(splice.file) or self.content(splice.file))
        return PlannedDisk(PlannedDisk(self, (), spliced) if spliced else self, plan.moves, writes, plan.links)


class PlannedDisk(Plannable):
    """The moves must be independent: none starts where another ends. Stack two of these for moves that are not."""

    def __init__(
        self, base: Disk, moves: Iterable[Move], writes: Mapping[str, bytes] | None = None, links: Iterable[Link] = ()
    ) -> None:
        super().__init__()
        self._base = base
        self._writes = writes or {}
        # Where each path's content is on the base disk; None where it was moved away.
        self._origins: dict[str, str | None] = {}
        self._arrivals: dict[str, dict[str, Kind]] = defaultdict(dict)
        self._departures: dict[str, set[str]] = defaultdict(set)
        for source, destination in moves:
            self._origins.setdefault(source, None)
            self._origins[destination] = source
            self._departures[os.path.dirname(source)].add(os.path.basename(source))
            self._arrive(destination, base.own_kind(source))
        for path in self._writes:
            self._arrive(path, Kind.FILE)
        self._links: dict[str, str] = {}
        for path, target, removed in links:
            if removed:
                self._origins[path] = None
                self._departures[os.path.dirname(path)].add(os.path.basename(path))
            else:
                self._links[path] = target
                self._arrive(path, Kind.LINK)
        self._touched = {folder for path in (*self._origins, *self._writes, *self._links) for folder in ancestors(path)}

    def _arrive(self, path: str, kind: Kind) -> None:
        for step in ancestors(path):
            if step != path and self._base.own_kind(step) is not Kind.MISSING:
                return
            folder, name = os.path.split(step)
            self._arrivals[folder][name] = kind if step == path else Kind.FOLDER

    def _origin(self, path: str) -> str | None:
        if path not in self._origins:
            folder, _, name = path.rpartition(os.sep)
            above = self._origin(folder) if os.sep in folder else folder
            self._origins[path] = path if above == folder else above and join(above, name)
        return self._origins[path]

    def _existing_origin(self, path: str) -> str:
        if (origin := self._origin(path)) is None:
            raise UnreadableError("It does not exist.")
        return origin

    def own_kind(self, path: str) -> Kind:
        if path in self._writes:
            return Kind.FILE
        if path in self._links:
            return Kind.LINK
        origin = self._origin(path)
        kind = Kind.MISSING if origin is None else self._base.own_kind(origin)
        return Kind.FOLDER if kind is Kind.MISSING and path in self._arrivals else kind

    def own_children(self, path: str) -> Mapping[str, Kind]:
        origin = self._origin(path)
        found = self._base.own_children(origin) if origin and self._base.own_kind(origin) is Kind.FOLDER else {}
        if path not in self._arrivals and path not in self._departures:
            return found
        gone = self._departures.get(path, ())
        return {name: kind for name, kind in found.items() if name not in gone} | self._arrivals.get(path, {})

    def own_memo(self, folder: str, work: Callable[..., Any], arguments: tuple[Hashable, ...]) -> Memo | None:
        if self._changes_tree(folder) or not (memo := self._base.own_memo(folder, work, arguments)):
            return None
        return None if self._reaches(memo) else memo

    def own_memos(self, folder: str, work: Callable[..., Any], arguments: tuple[Hashable, ...]) -> Memos:
        if self._origin(folder) != folder or self._base.own_kind(folder) is not Kind.FOLDER:
            return Memos()
        memos, inside = self._base.own_memos(folder, work, arguments), join(folder, "")
        names = [name for name, memo in memos.reaching.items() if self._reaches(memo)]
        if folder in self._touched:
            names += [path[len(inside) :] for path in self._touched if path.startswith(inside)]
        return memos.without(names) if names else memos

    def _reaches(self, memo: Memo) -> bool:
        """What it rests on outside its own folder."""
        if not memo.paths and not memo.trees:
            return False
        return any(map(self._changes, memo.paths)) or any(map(self._changes_tree, memo.trees))

    def _changes_tree(self, folder: str) -> bool:
        above = folder.rpartition(os.sep)[0]
        return folder in self._touched or self._origin(above) != above

    def _changes(self, path: str) -> bool:
        """Its kind, content or listing, as against those of something further down."""
        is_named = path in self._writes or path in self._links or path in self._arrivals or path in self._departures
        return is_named or self._origin(path) != path

    def modified(self, file: str) -> float:
        return self._base.modified(self._origin(file) or file)

    def is_foreign(self, path: str) -> bool:
        return self._base.is_foreign(path)

    def other_hard_links(self, file: str) -> int:
        return self._base.other_hard_links(self._origin(file) or file)

    def own_target(self, path: str) -> str:
        return self._links.get(path) or self._base.own_target(self._existing_origin(path))

    def own_content(self, path: str) -> bytes:
        return self._writes[path] if path in self._writes else self._base.own_content(self._existing_origin(path))

    def own_reading(self, path: str, reader: Reader[T]) -> T:
        if path in self._writes:
            return reader.parse(self._writes[path])
        return self._base.own_reading(self._existing_origin(path), reader)
