"""One folder of a disk. Work that never leaves it can be remembered until something in that folder changes."""

from collections.abc import Mapping

from skillshelf.skills.disk import Disk, Kind, Reader, T, join


class EscapeError(Exception):
    """The work looked outside its folder, as a link can make it do."""


class ConfinedDisk(Disk):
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
