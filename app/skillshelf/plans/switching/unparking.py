"""The moves that bring parked skills back."""

import os

from skillshelf.disk.walk import SKILL_FILE
from skillshelf.model import parking
from skillshelf.model.disk import Kind, is_within, join
from skillshelf.model.errors import RefusalError
from skillshelf.model.inventory import Inventory, Skill
from skillshelf.model.placement import Placement
from skillshelf.model.plan import Move


class Unparking:
    """For one plan, in which no two skills may return to the same place."""

    def __init__(self, inventory: Inventory) -> None:
        self._disk = inventory.disk
        self._shorten = inventory.workspace.shorten
        self._claimed: dict[str, str] = {}

    def of(self, skill: Skill) -> list[Move]:
        """A parked link needs what it points to, so all of a skill's parked places return together."""
        parked = sorted(
            (p for p in skill.placements if p.parked and p.entry), key=lambda p: parking.copy_number(p.entry)
        )
        moves = []
        for move in {move.destination: move for move in map(self._move, parked)}.values():
            source, place = move
            if self._disk.own_kind(place) is Kind.MISSING and self._claimed.get(place, source) == source:
                moves.append(move)
            elif not is_within(skill.file, self._disk.resolve(place)):  # else a new link to it has taken the place
                raise RefusalError(f"{self._shorten(place)} is taken by another copy. Switch that one off first.")
        self._claimed |= {place: source for source, place in moves}
        return moves

    def _move(self, placement: Placement) -> Move:
        """What was parked inside another skill, or behind a link, returns with it."""
        disk, root = self._disk, placement.source.root
        parked_root, entry = disk.resolve(parking.parked_root(disk, placement.source)), ""
        for name in placement.entry.split(os.sep):
            path = join(parked_root, entry := os.path.join(entry, name))
            if disk.is_link(path) or disk.kind(join(path, SKILL_FILE)) is not Kind.MISSING:
                break
        return Move(path, disk.locate(join(disk.resolve(root), parking.original(entry))))
