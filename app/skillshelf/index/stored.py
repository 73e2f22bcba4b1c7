"""Small JSON files in the data folder, for what the user would miss. They outlive the index."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from copy import deepcopy
from pathlib import Path
from typing import Any

from filelock import FileLock

from skillshelf.index.data_folder import write_private
from skillshelf.skills.errors import RefusalError


class MalformedError(RefusalError):
    def __init__(self, path: Path) -> None:
        super().__init__(f"{path} is not in the form that skillshelf writes. Mend it, or move it away.")


class StoredFile:
    """A damaged file, or one from a newer skillshelf, is a refusal. It is never overwritten."""

    def __init__(self, path: Path, version: int, empty: Mapping[str, Any]) -> None:
        self._path = path
        self._empty = {"version": version, **empty}

    def read(self) -> dict[str, Any]:
        try:
            content = json.loads(self._path.read_bytes())
        except FileNotFoundError:
            return deepcopy(self._empty)
        except (OSError, ValueError) as error:
            raise RefusalError(f"Could not read {self._path}: {error}. Mend it, or move it away.") from error
        if not isinstance(content, dict) or any(type(content.get(k)) is not type(v) for k, v in self._empty.items()):
            raise MalformedError(self._path)
        if content["version"] > self._empty["version"]:
            raise RefusalError(f"{self._path} was written by a newer skillshelf. Upgrade to use it.")
        return content

    @contextmanager
    def editing(self) -> Iterator[dict[str, Any]]:
        try:
            with FileLock(self._path.with_suffix(".lock")):
                yield (content := self.read())
                write_private(self._path, json.dumps(content, indent=2).encode() + b"\n")
        except OSError as error:
            raise RefusalError(f"Could not write {self._path}: {error.strerror}.") from error
