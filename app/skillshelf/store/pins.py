"""The skills that the user wants described."""

from collections.abc import Collection, Sequence
from pathlib import Path

from skillshelf.model.choices import Pin
from skillshelf.store import version_1
from skillshelf.store.stored import Stored, StoredFile


class _PinsFile(Stored):
    version: int = 2
    pins: list[Pin] = []


class Pins:
    def __init__(self, folder: Path) -> None:
        self._file = StoredFile(folder / "pins.json", _PinsFile, version_1.upgraded_pins)

    def all(self) -> list[Pin]:
        return self._file.read().pins

    def update(self, add: Sequence[Pin] = (), remove: Collection[str] = ()) -> None:
        """`remove` holds ids. A new pin replaces any that shares a key with it."""
        keys = {key for pin in add for key in pin.keys}
        with self._file.editing() as content:
            content.pins = [*(pin for pin in content.pins if pin.id not in remove and keys.isdisjoint(pin.keys)), *add]
