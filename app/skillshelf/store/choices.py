"""The pins, the staged changes and the folders that the user added."""

import os
from collections.abc import Callable, Collection, Sequence
from functools import partial
from pathlib import Path
from typing import Literal

from skillshelf.model.choices import Pin, Staged
from skillshelf.model.errors import RefusalError
from skillshelf.model.inventory import Inventory
from skillshelf.model.keys import short_id
from skillshelf.store import version_1
from skillshelf.store.stored import Stored, StoredFile


class _PinsFile(Stored):
    version: int = 2
    pins: list[Pin] = []


class Pins:
    def __init__(self, folder: Path) -> None:
        self._file = StoredFile(folder / "pins.json", _PinsFile, version_1.upgraded_pins)

    def all(self) -> list[Pin]:
        return self._file.read().pins

    def update(self, add: Sequence[Pin] = (), remove: Collection[str] = ()) -> None:
        """`remove` holds ids. A new pin replaces any that shares a key with it."""
        keys = {key for pin in add for key in pin.keys}
        with self._file.editing() as content:
            content.pins = [*(pin for pin in content.pins if pin.id not in remove and keys.isdisjoint(pin.keys)), *add]


class _StagedFile(Stored):
    version: int = 2
    projects: dict[str, Staged] = {}


class Staging:
    def __init__(self, folder: Path, inventory: Inventory) -> None:
        self._file = StoredFile(folder / "what-if.json", _StagedFile, partial(version_1.upgraded_staged, inventory))
        self._project = inventory.workspace.project

    def read(self) -> Staged:
        return self._file.read().projects.get(self._project, Staged())

    def update(self, edit: Callable[[Staged], Staged]) -> None:
        with self._file.editing() as content:
            content.projects[self._project] = edit(content.projects.get(self._project, Staged()))


FolderKind = Literal["projects", "extra"]


class _FoldersFile(Stored):
    version: int = 1
    projects: list[str] = []
    extra: list[str] = []


class UserFolders:
    def __init__(self, data_folder: Path) -> None:
        self._file = StoredFile(data_folder / "folders.json", _FoldersFile)
        self.problem = ""

    def paths(self, kind: FolderKind) -> list[str]:
        """None if the file cannot be used; `problem` then says why."""
        try:
            paths, self.problem = getattr(self._file.read(), kind), ""
        except RefusalError as refusal:
            paths, self.problem = [], str(refusal)
        return [path for path in paths if os.path.isabs(path)]

    def add(self, kind: FolderKind, path: str) -> None:
        if not os.path.isdir(path):
            raise RefusalError(f"{path[:300]} is not a folder.")
        with self._file.editing() as content:
            setattr(content, kind, list(dict.fromkeys([*getattr(content, kind), os.path.realpath(path)])))

    def remove(self, kind: FolderKind, folder_id: str) -> None:
        with self._file.editing() as content:
            setattr(content, kind, [path for path in getattr(content, kind) if short_id(path) != folder_id])
