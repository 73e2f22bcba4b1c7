from skillshelf.agents.gemini.places import config_folder
from skillshelf.skills.agent import Loadout
from skillshelf.skills.checks import Checks
from skillshelf.skills.disk import join
from skillshelf.skills.placement import Placement
from skillshelf.skills.workspace import Workspace


class GeminiChecks(Checks):
    def personal_folder(self, workspace: Workspace) -> str:
        return join(config_folder(workspace), "skills")

    def is_accident(self, loadout: Loadout, placement: Placement) -> bool:
        """It lies deeper than the one level that the client reads."""
        return not placement.entry and not placement.source.plugin


PART = GeminiChecks()
