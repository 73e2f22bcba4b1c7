"""The projects and extra folders that the user added in the dashboard."""

import os
from pathlib import Path
from typing import Literal

from skillshelf.index.stored import StoredFile
from skillshelf.skills.errors import RefusalError
from skillshelf.skills.inventory import short_id

FolderKind = Literal["projects", "extra"]


class UserFolders:
    def __init__(self, data_folder: Path) -> None:
        self._file = StoredFile(data_folder / "folders.json", 1, {"projects": [], "extra": []})
        self.problem = ""

    def paths(self, kind: FolderKind) -> list[str]:
        """None if the file cannot be used; `problem` then says why."""
        try:
            paths, self.problem = self._file.read()[kind], ""
        except RefusalError as refusal:
            paths, self.problem = [], str(refusal)
        return [path for path in paths if isinstance(path, str) and os.path.isabs(path)]

    def add(self, kind: FolderKind, path: str) -> None:
        if not os.path.isdir(path):
            raise RefusalError(f"{path[:300]} is not a folder.")
        with self._file.editing() as content:
            content[kind] = list(dict.fromkeys([*content[kind], os.path.realpath(path)]))

    def remove(self, kind: FolderKind, folder_id: str) -> None:
        with self._file.editing() as content:
            content[kind] = [path for path in content[kind] if short_id(str(path)) != folder_id]
