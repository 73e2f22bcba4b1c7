"""What a plan must respect beyond the catalog: git, what needs a folder, and the user's other projects."""

from skillshelf.analysis.projects import Survey
from skillshelf.plans.needs import Needs
from skillshelf.skills.inventory import Inventory
from skillshelf.skills.plan import Move
from skillshelf.skills.repositories import Repositories


class Surroundings:
    """For one plan, so that each question is asked once."""

    def __init__(self, inventory: Inventory) -> None:
        self.survey = Survey(inventory)
        self.git = Repositories(inventory.disk, inventory.workspace.home)
        self.needs = Needs(inventory, self.survey)

    def obstacle(self, move: Move, installed: bool) -> str:
        """Why a skill must stay in place; empty if it may be parked. An installed copy is the agent's, not git's."""
        if need := self.needs.of(move.source):
            return f"Its folder is needed by {need}"
        return "" if installed else self.git.obstacle(*move)
