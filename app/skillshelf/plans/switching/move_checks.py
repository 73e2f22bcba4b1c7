"""Decides whether a skill may be parked, or must stay in place and go off by a setting."""

from collections.abc import Collection

from skillshelf.disk.mounts import Mounts
from skillshelf.model.inventory import Inventory
from skillshelf.model.plan import Move
from skillshelf.plans.safety.needs import Needs


class MoveChecks:
    """Serves one plan, so that each question is asked once."""

    def __init__(self, inventory: Inventory) -> None:
        self.needs = Needs.afresh(inventory)
        self.known_projects = self.needs.known_projects
        self.git = self.needs.git
        self.mounts = Mounts()

    def obstacle(self, move: Move, installed: bool, going_off: Collection[object] = ()) -> str:
        """Returns why a skill must stay in place; empty if it may be parked.

        An `installed` copy of a plugin is the agent's, so git has no say. The scripts of the skills that are
        `going_off` with it need nothing.
        """
        if need := self.needs.of(move.source, going_off):
            return f"Its folder is needed by {need}"
        if self.mounts.cannot_rename(move.source, move.destination):
            return "It is on another mount than the disabled folder"
        if installed:
            return ""
        return self.git.obstacle(move.source, move.destination)
