"""Keeps what is staged, for each project, across reloads and restarts."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from skillshelf.model.choices import Staged
from skillshelf.model.inventory import Inventory
from skillshelf.store import version_1
from skillshelf.store.stored import Stored, StoredFile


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
