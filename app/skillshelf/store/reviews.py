"""Stores the baseline of the review, the user's dates, and the texts that a diff needs."""

import sqlite3
import zlib
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from skillshelf.model.errors import RefusalError
from skillshelf.model.plan import RecordEdit
from skillshelf.model.review import CheckedDates, OwnDate, Seen
from skillshelf.store.records import Records
from skillshelf.store.stored import Stored, StoredFile, lock_of, write_private

_ACCEPTS_WITH_TEXTS = 100  # the latest ones, after whose undo a diff can still be shown
Record = Seen | OwnDate | CheckedDates


class Baseline(Stored):
    version: int = 2
    since: float | None = None  # the first look
    folders: list[str] = []  # the projects that have had theirs
    seen: list[Seen] = []
    dates: list[OwnDate] = []
    checked: list[CheckedDates] = []
    needs_upgrade: bool = False  # the records and texts are those of version 1, and converting them takes the disk


def _from_version_1(content: dict[str, Any]) -> dict[str, Any]:
    """Moves each record's latest accepted date to a list of its own, and leaves the rest to the next look."""
    records = [dict(record) for record in content.get("seen", [])]
    checked = []
    for record in records:
        day = record.pop("rechecked", "")
        if day:
            checked.append({"key": record["key"], "days": [day]})
    return content | {"seen": records, "checked": checked, "needs_upgrade": True}


class Listed(Stored):
    """Holds what the command has printed and the user has not accepted yet."""

    version: int = 1
    fingerprints: dict[str, str] = {}  # by the id of the news


class Texts:
    """Collects texts by digest. They are packed as they come, as a first look has every skill's."""

    def __init__(self) -> None:
        self.packed: dict[str, bytes] = {}
        self.replaces_all = False  # no trace of any other text may stay in the file

    def add(self, digest: str, text: str) -> None:
        self.packed[digest] = zlib.compress(text.encode("utf-8", "surrogateescape"), zlib.Z_BEST_SPEED)


class Reviews:
    def __init__(self, folder: Path) -> None:
        self.path = folder / "review.json"
        self.listed = StoredFile(folder / "review-listed.json", Listed)
        self._folder = folder
        self._file = StoredFile(self.path, Baseline, _from_version_1)
        self._texts = folder / "review-texts.sqlite3"

    def read(self) -> Baseline:
        return self._file.read()

    @contextmanager
    def editing(self) -> Iterator[tuple[Baseline, Texts]]:
        """Yields the baseline to change, and a place for the texts that its new records name."""
        texts = Texts()
        with self._file.editing() as baseline:
            # The texts of the old baseline stay one round more, as the new one may yet fail to be written.
            named_before = _digests(baseline)
            yield baseline, texts
            self._write_texts(texts, named_before | self._needed(baseline))

    def record_edit(self, field: str, before: Record | None, after: Record | None, summary: str) -> RecordEdit:
        """Returns the step of a plan that changes one record of the baseline."""
        return self._file.record_edit(field, before, after, summary, identity=("key",))

    def prepare_for_plan(self, texts: Texts) -> None:
        """Stores the texts that a plan's records name, and saves the baseline in the form that its steps expect."""
        self._file.bring_up_to_date()
        with lock_of(self.path):
            self._write_texts(texts, self._needed(self.read()) | texts.packed.keys())

    def text(self, digest: str) -> str | None:
        """Returns a kept text, or None. A change is known by its digest even so."""
        address = f"{self._texts.absolute().as_uri()}?mode=ro"
        try:
            with closing(sqlite3.connect(address, uri=True)) as database:
                row = database.execute("SELECT packed FROM texts WHERE digest = ?", (digest,)).fetchone()
            if row is None:
                return None
            return zlib.decompress(row[0]).decode("utf-8", "surrogateescape")
        except (sqlite3.Error, zlib.error):
            return None

    def erase_texts(self, digests: Iterable[str]) -> None:
        """Deletes these texts, though records name them. It writes nothing if none of them is kept."""
        kept = {digest for digest in digests if self.text(digest) is not None}
        if kept:
            with lock_of(self.path):
                self._write_texts(Texts(), self._needed(self.read()) - kept)

    def _needed(self, baseline: Baseline) -> set[str]:
        """Returns the digests of the texts that a diff can need, now or after an undo."""
        return _digests(baseline) | self._named_in_history()

    def _write_texts(self, texts: Texts, needed: set[str]) -> None:
        """Adds the texts, and deletes the earlier ones that are not needed."""
        if not self._texts.exists():
            write_private(self._texts, b"")
        try:
            with closing(sqlite3.connect(self._texts)) as database:
                database.execute("PRAGMA auto_vacuum = FULL")
                database.execute("PRAGMA secure_delete = ON")
                with database:
                    _update_table(database, texts, needed)
                if texts.replaces_all:
                    database.execute("VACUUM")  # rows that were deleted long ago linger in the unused parts of pages
        except sqlite3.Error as error:
            raise RefusalError(f"Could not write {self._texts}: {error}. If it is damaged, move it away.") from error

    def _named_in_history(self) -> set[str]:
        """Returns the digests in the records that an undo or a redo would bring back."""
        accepts = []
        for change in Records(self._folder).history().changes:
            edits = [edit for edit in change.records if Path(edit.file).name == self.path.name]
            if edits:
                accepts.append(edits)
        digests: set[str] = set()
        for edits in accepts[-_ACCEPTS_WITH_TEXTS:]:
            for edit in edits:
                for record in filter(None, (edit.before, edit.after)):
                    digests.update(record.get("files", {}).values())
        return digests


def _update_table(database: sqlite3.Connection, texts: Texts, needed: set[str]) -> None:
    database.execute("CREATE TABLE IF NOT EXISTS texts (digest TEXT PRIMARY KEY, packed BLOB)")
    if texts.replaces_all:
        database.execute("DELETE FROM texts")
    kept = {digest for (digest,) in database.execute("SELECT digest FROM texts")}
    spare = [(digest,) for digest in kept - needed]
    new = [(digest, texts.packed[digest]) for digest in texts.packed.keys() - kept]
    database.executemany("DELETE FROM texts WHERE digest = ?", spare)
    database.executemany("INSERT INTO texts VALUES (?, ?)", new)


def _digests(baseline: Baseline) -> set[str]:
    digests: set[str] = set()
    for seen in baseline.seen:
        digests.update(seen.files.values())
    return digests
