"""A home that exists only in memory, beside the real disk."""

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
    """The real disk with more files and links, which hide whatever had their paths. Their parents are resolved."""

    def __init__(self, base: Disk, files: Mapping[str, bytes], links: Mapping[str, str]) -> None:
        super().__init__()
        self._base, self._files, self._links = base, files, links
        self._folders: dict[str, dict[str, Kind]] = defaultdict(dict)
        for path, kind in (dict.fromkeys(files, Kind.FILE) | dict.fromkeys(links, Kind.LINK)).items():
            for step in ancestors(path):
                if name := os.path.basename(step):
                    self._folders[os.path.dirname(step)][name] = kind if step == path else Kind.FOLDER

    def origin(self, path: str) -> str:
        """The path in the pack that a path in this home stands for."""
        link = next((step for step in ancestors(path) if step in self._links), None)
        return self._links[link] + path[len(link) :] if link else path

    def own_kind(self, path: str) -> Kind:
        folder, name = os.path.split(path)
        if kind := self._folders.get(folder, {}).get(name):
            return kind
        return Kind.MISSING if is_within(path, _TOP) else self._base.own_kind(path)

    def own_children(self, path: str) -> Mapping[str, Kind]:
        if path not in self._folders:
            return self._base.own_children(path)
        is_real = not is_within(path, _TOP) and self._base.own_kind(path) is Kind.FOLDER
        return {**(self._base.own_children(path) if is_real else {}), **self._folders[path]}

    def own_target(self, path: str) -> str:
        return self._links.get(path) or self._base.own_target(path)

    def own_content(self, path: str) -> bytes:
        return self._files[path] if path in self._files else self._base.own_content(path)

    def own_reading(self, path: str, reader: Reader[T]) -> T:
        return reader.parse(self._files[path]) if path in self._files else self._base.own_reading(path, reader)


class SimulatedHome(OverlaidDisk):
    def __init__(self, base: Disk, installations: Iterable[Installation]) -> None:
        # A repository of its own ends every agent's search upward.
        files, links = {join(PROJECT, ".git"): b""}, dict[str, str]()
        for installation in installations:
            files |= {_in_home(path): content for path, content in installation.files.items()}
            links |= {_in_home(path): target for path, target in installation.links.items()}
        super().__init__(base, files, links)


def _in_home(path: str) -> str:
    return os.path.join(HOME, *path.split("/"))
