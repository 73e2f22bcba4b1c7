"""A shelf that keeps to the demo's home."""

import os
from pathlib import Path

from skillshelf.actions.shelf import Shelf
from skillshelf.model.disk import is_within
from skillshelf.model.errors import RefusalError
from skillshelf.model.loadout import Workspace
from skillshelf.store.choices import FolderKind, UserFolders
from skillshelf.store.stored import data_folder


class DemoShelf(Shelf):
    def __init__(self, home: str, project: str) -> None:
        super().__init__(Workspace(home, project), data_folder(home))
        self.user_folders = _FoldersWithin(self.folder, home)


class _FoldersWithin(UserFolders):
    """A real project, once added, could be switched for real, and its history would go with the demo."""

    def __init__(self, folder: Path, home: str) -> None:
        super().__init__(folder)
        self._home = home

    def add(self, kind: FolderKind, path: str) -> None:
        if not is_within(os.path.realpath(path), self._home):
            raise RefusalError("The demo keeps to its made-up home. For your own folders, start without --demo.")
        super().add(kind, path)
