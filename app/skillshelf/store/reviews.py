"""The baseline of the review, the user's dates, and the texts that a diff needs."""

import sqlite3
import zlib
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path

from skillshelf.model.errors import RefusalError
from skillshelf.model.review import OwnDate, Seen
from skillshelf.store.stored import Stored, StoredFile, write_private


class Baseline(Stored):
    version: int = 1
    since: float | None = None  # the first look
    folders: list[str] = []  # the projects that have had theirs
    seen: list[Seen] = []
    dates: list[OwnDate] = []


class Texts:
    """Packed as they come: a first look has every skill's."""

    def __init__(self) -> None:
        self.packed: dict[str, bytes] = {}  # by digest

    def add(self, digest: str, text: str) -> None:
        self.packed[digest] = zlib.compress(text.encode("utf-8", "surrogateescape"), zlib.Z_BEST_SPEED)


class Reviews:
    def __init__(self, folder: Path) -> None:
        self.path = folder / "review.json"
        self._file = StoredFile(self.path, Baseline)
        self._texts = folder / "review-texts.sqlite3"

    def read(self) -> Baseline:
        return self._file.read()

    @contextmanager
    def editing(self) -> Iterator[tuple[Baseline, Texts]]:
        """Texts put into the second value are kept for as long as the baseline names them."""
        texts = Texts()
        with self._file.editing() as baseline:
            # Those of the old baseline stay one round more, as the new one may yet fail to be written.
            named = _digests(baseline)
            yield baseline, texts
            self._keep(texts.packed, named | _digests(baseline))

    def text(self, digest: str) -> str | None:
        try:
            with closing(sqlite3.connect(f"{self._texts.absolute().as_uri()}?mode=ro", uri=True)) as database:
                row = database.execute("SELECT packed FROM texts WHERE digest = ?", (digest,)).fetchone()
            return zlib.decompress(row[0]).decode("utf-8", "surrogateescape") if row else None
        except (sqlite3.Error, zlib.error):
            return None  # the change is still known, by its digest

    def _keep(self, texts: Mapping[str, bytes], named: set[str]) -> None:
        if not self._texts.exists():
            write_private(self._texts, b"")
        try:
            with closing(sqlite3.connect(self._texts)) as database, database:
                database.execute("PRAGMA auto_vacuum = FULL")
                database.execute("CREATE TABLE IF NOT EXISTS texts (digest TEXT PRIMARY KEY, packed BLOB)")
                kept = {digest for (digest,) in database.execute("SELECT digest FROM texts")}
                database.executemany("DELETE FROM texts WHERE digest = ?", ([digest] for digest in kept - named))
                new = ((digest, texts[digest]) for digest in texts.keys() - kept)
                database.executemany("INSERT INTO texts VALUES (?, ?)", new)
        except sqlite3.Error as error:
            raise RefusalError(f"Could not write {self._texts}: {error}. If it is damaged, move it away.") from error


def _digests(baseline: Baseline) -> set[str]:
    return {digest for seen in baseline.seen for digest in seen.files.values()}
