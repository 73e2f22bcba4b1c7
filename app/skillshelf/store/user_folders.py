"""The projects and extra folders that the user added in the dashboard."""

import os
from pathlib import Path
from typing import Literal

from skillshelf.model.errors import RefusalError
from skillshelf.model.keys import short_id
from skillshelf.store.stored import Stored, StoredFile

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
