"""Stores the pins, and the folders that the user added."""

import os
from pathlib import Path
from typing import Any, Literal

from skillshelf.model.choices import Pin
from skillshelf.model.errors import RefusalError
from skillshelf.model.keys import EVERYWHERE, Scope, short_id
from skillshelf.model.plan import RecordEdit
from skillshelf.store import version_1
from skillshelf.store.stored import Stored, StoredFile


class _PinsFile(Stored):
    version: int = 3
    pins: list[Pin] = []


def _upgraded_pins(content: dict[str, Any]) -> dict[str, Any]:
    """Returns the pins of an earlier format. They have no scope, which stands for every project."""
    if content["version"] == 1:
        return version_1.upgraded_pins(content)
    return content


class Pins:
    """Reads the pins, and makes the steps by which a change adds or removes one."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / "pins.json"
        self._file = StoredFile(self.path, _PinsFile, _upgraded_pins)

    def all(self) -> list[Pin]:
        return self._file.read().pins

    def holding_in(self, project: Scope) -> list[Pin]:
        return [pin for pin in self.all() if pin.scope in (EVERYWHERE, project)]

    def bring_up_to_date(self) -> None:
        """Saves a file of an earlier format in the current one, to which alone the steps apply."""
        self._file.bring_up_to_date()

    def adding(self, pin: Pin) -> RecordEdit:
        return self._file.record_edit("pins", before=None, after=pin, summary=f"Pin {pin.name}")

    def removing(self, pin: Pin) -> RecordEdit:
        return self._file.record_edit("pins", before=pin, after=None, summary=f"Unpin {pin.name}")


FolderKind = Literal["projects", "extra"]


class _FoldersFile(Stored):
    version: int = 1
    projects: list[str] = []
    extra: list[str] = []


class UserFolders:
    def __init__(self, data_folder: Path) -> None:
        self.path = data_folder / "folders.json"
        self._file = StoredFile(self.path, _FoldersFile)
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
