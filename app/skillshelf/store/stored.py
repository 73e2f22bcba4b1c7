"""The data folder, and the small JSON files in it that each hold one versioned model."""

import json
import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass, field, is_dataclass
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, TypeVar, cast, dataclass_transform

import platformdirs

from skillshelf.disk.windows import patiently
from skillshelf.model.errors import RefusalError
from skillshelf.model.plan import RecordEdit

if TYPE_CHECKING:
    from filelock import FileLock
    from pydantic import TypeAdapter

Value = TypeVar("Value")


def data_folder(home: str | None) -> Path:
    """Returns where skillshelf keeps its files. A home given by option has its own."""
    if home:
        return Path(home, ".local", "share", "skillshelf")
    return platformdirs.user_data_path("skillshelf", appauthor=False)


def keep_out_of_git(folder: Path) -> None:
    """Has git ignore the data folder, which holds the token. A home can be a repository."""
    ignore_file = folder / ".gitignore"
    if not ignore_file.exists():
        write_private(ignore_file, b"*\n")


def locked(path: Path) -> "FileLock":
    """Returns a lock in the data folder. Every writer takes one, so a folder that was deleted comes back private."""
    from filelock import FileLock  # slow to import, and a command that only looks takes no lock

    keep_out_of_git(path.parent)
    return FileLock(path)


def write_private(path: Path, content: bytes) -> None:
    """Replaces one of our own files atomically. Only its owner can read it."""
    import tempfile  # slow to import, and a command that only looks writes nothing

    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    descriptor, temporary = tempfile.mkstemp(dir=path.parent, prefix=".")
    try:
        with open(descriptor, "wb") as file:
            file.write(content)
            file.flush()
            os.fsync(descriptor)
        patiently(lambda: os.replace(temporary, path))
    finally:
        Path(temporary).unlink(missing_ok=True)


def lock_of(path: Path) -> "FileLock":
    """Returns the lock that every writer of a stored file takes."""
    return locked(path.with_suffix(".lock"))


def read_json(path: Path) -> Any:
    """Returns a file's content. Any fault but that of a missing file is a refusal."""
    try:
        return json.loads(path.read_bytes())
    except FileNotFoundError:
        raise
    except (OSError, ValueError) as error:
        raise RefusalError(f"Could not read {path}: {error}. Mend it, or move it away.") from error


def write_json(path: Path, content: Any) -> None:
    write_private(path, json.dumps(content, indent=2).encode() + b"\n")


class NewerError(RefusalError):
    """A file is in a format that only a later skillshelf knows."""


class MalformedError(RefusalError):
    def __init__(self, path: Path) -> None:
        super().__init__(f"{path} is not in the form that skillshelf writes. Mend it, or move it away.")


@dataclass_transform(kw_only_default=True)
class Stored:
    """The content of a stored file. A subclass is a dataclass, and gives its format as the default of `version`."""

    version: int

    def __init_subclass__(cls) -> None:
        for name, default in list(vars(cls).items()):
            if name in cls.__annotations__ and isinstance(default, list | dict):
                setattr(cls, name, field(default_factory=partial(deepcopy, default)))  # each instance gets its own
        dataclass(cls, kw_only=True)


Model = TypeVar("Model", bound=Stored)
Upgrade = Callable[[dict[str, Any]], dict[str, Any]]


def plain(value: Any) -> Any:
    """Returns a value as JSON's own types. A named tuple keeps its fields' names, which pydantic would leave out."""
    if hasattr(value, "_asdict"):
        value = value._asdict()
    elif is_dataclass(value):
        value = vars(value)
    if isinstance(value, Mapping):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    return value


def as_type(kind: type[Value], content: Any) -> Value:
    """Returns JSON's values as the given type. Raises `ValueError` if they do not fit it."""
    value: Value = _adapter(cast(type, kind)).validate_python(content)
    return value


@cache
def _adapter(kind: type) -> "TypeAdapter[Any]":
    from pydantic import TypeAdapter  # slow to import, and there may be no stored file to read

    return TypeAdapter(kind)


def validated(path: Path, model: type[Model], content: Any, upgrade: Upgrade = dict) -> Model:
    """Returns a file's content as the model. `upgrade` turns that of an earlier format into that of the current one."""
    current = model.version
    try:
        if content["version"] > current:
            raise NewerError(f"{path} was written by a newer skillshelf. Upgrade to use it.")
        if content["version"] < current:
            content = upgrade(content)
        return as_type(model, content | {"version": current})
    except (ValueError, TypeError, LookupError, AttributeError) as error:
        raise MalformedError(path) from error


class StoredFile(Generic[Model]):
    """Reads and writes one model. A file that is damaged or from a newer skillshelf is refused, never overwritten."""

    def __init__(self, path: Path, model: type[Model], upgrade: Upgrade = dict) -> None:
        self._path = path
        self._model = model
        self._upgrade = upgrade

    def read(self) -> Model:
        """Returns the content in the current format, or the model's defaults if there is no file."""
        try:
            content = read_json(self._path)
        except FileNotFoundError:
            return self._model()
        return validated(self._path, self._model, content, self._upgrade)

    @contextmanager
    def editing(self) -> Iterator[Model]:
        """Yields the content under the file's lock, and writes it back afterwards."""
        try:
            with lock_of(self._path):
                content = self.read()
                yield content
                write_json(self._path, plain(content))
        except OSError as error:
            raise RefusalError(f"Could not write {self._path}: {error.strerror}.") from error

    def record_edit(
        self, field: str, before: Any, after: Any, summary: str, identity: tuple[str, ...] = ()
    ) -> RecordEdit:
        """Returns the step of a plan that turns one item of the list `field` into another. None is no item.

        `identity` names the fields that an item keeps when it changes, so that an undo can tell changed from gone.
        """
        return RecordEdit(
            file=str(self._path.absolute()),
            field=field,
            before=plain(before),
            after=plain(after),
            summary=summary,
            version=self._model.version,
            identity=identity,
        )

    def bring_up_to_date(self) -> None:
        """Saves a file of an earlier format in the current one. Record edits apply only to that."""
        if self._path.exists() and plain(self.read()) != read_json(self._path):
            with self.editing():
                pass  # reading has upgraded the content, and leaving writes it
