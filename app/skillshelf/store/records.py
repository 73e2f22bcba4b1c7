"""The journal and the history, as files in the data folder. A journal becomes history by being renamed."""

import json
import os
import re
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from skillshelf.model.agent_setup import Problem
from skillshelf.model.errors import RefusalError, UnreadableError
from skillshelf.model.plan import Change
from skillshelf.store import version_1
from skillshelf.store.record_files import read_lists
from skillshelf.store.stored import MalformedError, NewerError, Stored, plain, validated, write_private

if TYPE_CHECKING:
    from skillshelf.plans.history import History

_RECORD = re.compile(r"([0-9]{6,12})\.json")
_Stamps = tuple[tuple[str, int], ...]  # the name of each record, and when its file last changed


class _Record(Stored):
    version: int = 3
    change: Change


class Records:
    def __init__(self, folder: Path) -> None:
        self.journal = folder / "journal.json"
        self.folder = folder / "history"

    def any_exist(self) -> bool:
        """Returns whether a change was ever begun."""
        return os.path.lexists(self.folder) or os.path.lexists(self.journal)

    def history(self) -> "History":
        return _history(self.folder, self._stamps())

    def next_number(self) -> int:
        numbers = [int(name.removesuffix(".json")) for name, _ in self._stamps()]
        return max(numbers, default=0) + 1

    def _stamps(self) -> _Stamps:
        if not self.folder.is_dir():
            return ()
        with os.scandir(self.folder) as entries:
            stamps = [(entry.name, entry.stat().st_ctime_ns) for entry in entries if _RECORD.fullmatch(entry.name)]
        return tuple(sorted(stamps))

    def unfinished(self) -> Change | None:
        """Returns the change in the journal, or None if every change was closed."""
        if not self.journal.exists():
            return None
        try:
            return _read(self.journal)
        except UnreadableError as error:
            raise RefusalError(
                f"A change was interrupted, and its journal {self.journal} cannot be used. {error} "
                "Check your skills, then move that file away."
            ) from error

    def note(self, change: Change) -> None:
        """Writes the journal. It must be on the disk before the step that it announces."""
        self.folder.mkdir(mode=0o700, exist_ok=True)
        record = plain(_Record(change=change))
        write_private(self.journal, json.dumps(record).encode())

    def close(self, change: Change) -> None:
        """Moves the journal into the history, which is the one step that makes a change final."""
        self.journal.rename(self.folder / f"{change.number:06}.json")  # under the lock, no record has this number


@lru_cache(maxsize=1)
def _history(folder: Path, stamps: _Stamps) -> "History":
    """Returns the history, which is read anew only when the stamps change."""
    from skillshelf.plans.history import History  # slow to import, and many homes have none

    changes = []
    problems = []
    for name, stamp in stamps:
        try:
            changes.append(_remembered(folder / name, stamp))
        except UnreadableError as error:
            problems.append(Problem(str(folder / name), str(error)))
    return History(changes, problems, read_lists)


@lru_cache(maxsize=4096)
def _remembered(path: Path, _stamp: int) -> Change:
    """Reads a record once for each stamp."""
    return _read(path)


def _upgraded(record: dict[str, Any]) -> dict[str, Any]:
    """Returns a record of an earlier version in the current form."""
    if record["version"] == 1:
        record = version_1.upgraded_change(record)
    change = dict(record["change"])
    change["decisions"] = change.pop("intents", [])  # their name up to version 2
    return {"change": change}


def _read(path: Path) -> Change:
    try:
        return validated(path, _Record, json.loads(path.read_bytes()), _upgraded).change
    except OSError as error:
        raise UnreadableError(f"It cannot be read: {error.strerror}.") from error
    except NewerError as error:
        raise UnreadableError("A newer skillshelf wrote it.") from error
    except (ValueError, MalformedError) as error:
        raise UnreadableError("It is damaged.") from error
