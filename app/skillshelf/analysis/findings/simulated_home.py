"""Lays an install over the real disk, or into a home that exists only in memory."""

import os
from collections import defaultdict
from collections.abc import Iterable, Mapping

from skillshelf.disk.planned import Plannable
from skillshelf.model.checks import Installation
from skillshelf.model.disk import Disk, Kind, Reader, T, ancestors, is_within, join

# About as long as a real one, since some agents pay for each skill's path.
_TOP = os.path.abspath(os.sep + "~sim")
HOME = join(_TOP, "user")
PROJECT = join(HOME, "project")


class OverlaidDisk(Plannable):
    """Shows the real disk with more files and links, which hide whatever had their paths.

    The parents of those paths must be resolved.
    """

    def __init__(self, base: Disk, files: Mapping[str, bytes], links: Mapping[str, str]) -> None:
        super().__init__()
        self._base = base
        self._files = files
        self._links = links
        self._added: dict[str, dict[str, Kind]] = defaultdict(dict)  # the new entries of each folder
        for path in files:
            self._add(path, Kind.FILE)
        for path in links:
            self._add(path, Kind.LINK)

    def _add(self, path: str, kind: Kind) -> None:
        """Enters the path in its folder, and each folder above it in the next."""
        for step in ancestors(path):
            folder, name = os.path.split(step)
            if name:
                self._added[folder][name] = kind if step == path else Kind.FOLDER

    def origin(self, path: str) -> str:
        """Returns the path in the pack that a path in this home stands for."""
        for step in ancestors(path):
            if step in self._links:
                return self._links[step] + path.removeprefix(step)
        return path

    def own_kind(self, path: str) -> Kind:
        folder, name = os.path.split(path)
        added = self._added.get(folder, {})
        if name in added:
            return added[name]
        if is_within(path, _TOP):
            return Kind.MISSING
        return self._base.own_kind(path)

    def own_children(self, path: str) -> Mapping[str, Kind]:
        if path not in self._added:
            return self._base.own_children(path)
        is_real = not is_within(path, _TOP) and self._base.own_kind(path) is Kind.FOLDER
        if not is_real:
            return self._added[path]
        return {**self._base.own_children(path), **self._added[path]}

    def own_target(self, path: str) -> str:
        if path in self._links:
            return self._links[path]
        return self._base.own_target(path)

    def own_content(self, path: str) -> bytes:
        if path in self._files:
            return self._files[path]
        return self._base.own_content(path)

    def own_reading(self, path: str, reader: Reader[T]) -> T:
        if path in self._files:
            return reader.parse(self._files[path])
        return self._base.own_reading(path, reader)


class SimulatedHome(OverlaidDisk):
    """Shows a home at `HOME` that holds only these installs and an empty project."""

    def __init__(self, base: Disk, installations: Iterable[Installation]) -> None:
        files = {join(PROJECT, ".git"): b""}  # a repository of its own ends every agent's search upward
        links: dict[str, str] = {}
        for installation in installations:
            files |= {in_home(path): content for path, content in installation.files.items()}
            links |= {in_home(path): target for path, target in installation.links.items()}
        super().__init__(base, files, links)


def in_home(path: str) -> str:
    """Returns where a path of an `Installation` lies in the simulated home."""
    return os.path.join(HOME, *path.split("/"))
