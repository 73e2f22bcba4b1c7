"""Keeps what is staged, for each project, across reloads and restarts."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from skillshelf.index.stored import StoredFile
from skillshelf.skills.errors import RefusalError
from skillshelf.skills.staged import Staged

_STAGED = TypeAdapter(Staged)


class Staging:
    def __init__(self, data_folder: Path, project: str) -> None:
        self._path = data_folder / "what-if.json"
        self._file = StoredFile(self._path, 1, {"projects": {}})
        self._project = project

    def read(self) -> Staged:
        return self._staged(self._file.read())

    def update(self, edit: Callable[[Staged], Staged]) -> None:
        with self._file.editing() as content:
            content["projects"][self._project] = edit(self._staged(content))

    def _staged(self, content: dict[str, Any]) -> Staged:
        try:
            return _STAGED.validate_python(content["projects"].get(self._project, Staged()))
        except ValidationError as error:
            raise RefusalError(f"{self._path} holds a staged set that cannot be read. Move the file away.") from error
