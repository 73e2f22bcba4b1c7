"""The skills that the user wants described, in a file that outlives the index."""

from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

from skillshelf.index.stored import MalformedError, StoredFile
from skillshelf.plans.fit.goal import Pin


class Pins:
    def __init__(self, folder: Path) -> None:
        self._path = folder / "pins.json"
        self._file = StoredFile(self._path, 1, {"pins": []})

    def all(self) -> list[Pin]:
        return [self._pin(record) for record in self._file.read()["pins"]]

    def update(self, add: Sequence[Pin] = (), remove: Collection[str] = ()) -> None:
        """`remove` holds ids. A new pin replaces any that shares a place with it."""
        places = {place for pin in add for place in pin.places}
        with self._file.editing() as content:
            kept = [p for p in map(self._pin, content["pins"]) if p.id not in remove and places.isdisjoint(p.places)]
            content["pins"] = [pin._asdict() for pin in (*kept, *add)]

    def _pin(self, record: Any) -> Pin:
        match record:
            case {"name": str(name), "places": list(places)} if all(isinstance(place, str) for place in places):
                return Pin(name, tuple(places))
        raise MalformedError(self._path)
