"""Finds the moves that bring parked skills back."""

import os
from collections.abc import Collection

from skillshelf.disk.walk import SKILL_FILE
from skillshelf.model import parked_names, parking
from skillshelf.model.disk import Kind, is_within, join
from skillshelf.model.errors import RefusalError
from skillshelf.model.inventory import Inventory, Skill
from skillshelf.model.keys import SkillKey, key_of
from skillshelf.model.placement import Placement
from skillshelf.model.plan import Move


class Unparking:
    """Serves one plan, in which no two skills may return to the same place."""

    def __init__(self, inventory: Inventory) -> None:
        self._disk = inventory.disk
        self._shorten = inventory.workspace.shorten
        self._claimed: dict[str, str] = {}  # by place, what returns to it

    def of(self, skill: Skill, left_parked: Collection[SkillKey] = ()) -> list[Move]:
        """Returns the moves for all of a skill's parked places, since a parked link needs what it points to.

        Only the ways with a key in `left_parked` stay. Refuses if another copy has taken one of the places.
        """
        moves = []
        for move in self._newest_for_each_place(skill, left_parked):
            if self._is_free(move):
                moves.append(move)
                continue
            taken_by_link_to_it = is_within(skill.file, self._disk.resolve(move.destination))
            if not taken_by_link_to_it:
                place = self._shorten(move.destination)
                raise RefusalError(f"{place} is taken by another copy. Switch that one off first.")
        for move in moves:
            self._claimed[move.destination] = move.source
        return moves

    def _newest_for_each_place(self, skill: Skill, left_parked: Collection[SkillKey]) -> list[Move]:
        parked = [placement for placement in skill.placements if placement.parked and placement.entry]
        parked = [placement for placement in parked if key_of(placement) not in left_parked]
        parked.sort(key=lambda placement: parked_names.copy_number(placement.entry))
        by_place = {move.destination: move for move in map(self._move, parked)}
        return list(by_place.values())

    def _is_free(self, move: Move) -> bool:
        if self._disk.own_kind(move.destination) is not Kind.MISSING:
            return False
        return self._claimed.get(move.destination, move.source) == move.source

    def _move(self, placement: Placement) -> Move:
        """Returns the move of the outermost link or skill on the way to the entry, which brings the rest along."""
        disk = self._disk
        parked_root = disk.resolve(parking.parked_root(disk, placement.source))
        entry = ""
        for name in placement.entry.split(os.sep):
            entry = os.path.join(entry, name)
            path = join(parked_root, entry)
            if disk.is_link(path) or disk.kind(join(path, SKILL_FILE)) is not Kind.MISSING:
                break
        place = join(disk.resolve(placement.source.root), parked_names.original(entry))
        return Move(path, disk.locate(place))
