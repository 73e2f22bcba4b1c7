"""The journal and the history, as files in the data folder. A journal becomes history by being renamed."""

import json
import os
import re
from functools import cache, lru_cache
from pathlib import Path

from pydantic import TypeAdapter

from skillshelf.model.errors import RefusalError, UnreadableError
from skillshelf.model.loadout import Problem
from skillshelf.model.plan import Change
from skillshelf.plans.history import History
from skillshelf.store import version_1
from skillshelf.store.stored import plain, write_private

VERSION = 2
_RECORD = re.compile(r"([0-9]{6,12})\.json")


class Records:
    def __init__(self, folder: Path) -> None:
        self.journal = folder / "journal.json"
        self.folder = folder / "history"

    def history(self) -> History:
        return _history(self.folder, self._stamps())

    def next_number(self) -> int:
        return 1 + max((int(name.removesuffix(".json")) for name, _ in self._stamps()), default=0)

    def _stamps(self) -> tuple[tuple[str, int], ...]:
        if not self.folder.is_dir():
            return ()
        with os.scandir(self.folder) as entries:
            return tuple(sorted((e.name, e.stat().st_ctime_ns) for e in entries if _RECORD.fullmatch(e.name)))

    def unfinished(self) -> Change | None:
        try:
            return _read(self.journal) if self.journal.exists() else None
        except UnreadableError as error:
            raise RefusalError(
                f"A change was interrupted, and its journal {self.journal} cannot be used. {error} "
                "Check your skills, then move that file away."
            ) from error

    def note(self, change: Change) -> None:
        """Writes the journal. It must be on the disk before the step that it announces."""
        self.folder.mkdir(mode=0o700, exist_ok=True)
        write_private(self.journal, json.dumps({"version": VERSION, **plain(change)}).encode())

    def close(self, change: Change) -> None:
        """The one step that makes a change final."""
        self.journal.rename(self.folder / f"{change.number:06}.json")  # under the lock, no record has this number


@lru_cache(maxsize=1)
def _history(folder: Path, stamps: tuple[tuple[str, int], ...]) -> History:
    changes, problems = [], []
    for name, stamp in stamps:
        try:
            changes.append(_remembered(folder / name, stamp))
        except UnreadableError as error:
            problems.append(Problem(str(folder / name), str(error)))
    return History(changes, problems)


@lru_cache(maxsize=4096)
def _remembered(path: Path, _stamp: int) -> Change:
    return _read(path)


def _read(path: Path) -> Change:
    try:
        record = json.loads(path.read_bytes())
        if record["version"] > VERSION:
            raise UnreadableError("A newer skillshelf wrote it.")
        return _change_model().validate_python(version_1.upgraded_change(record) if record["version"] == 1 else record)
    except OSError as error:
        raise UnreadableError(f"It cannot be read: {error.strerror}.") from error
    except (ValueError, TypeError, LookupError, AttributeError) as error:
        raise UnreadableError("It is damaged.") from error


@cache
def _change_model() -> TypeAdapter[Change]:
    return TypeAdapter(Change)
