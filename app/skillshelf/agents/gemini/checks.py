from skillshelf.agents.gemini.places import config_folder
from skillshelf.model.checks import Checks
from skillshelf.model.disk import join
from skillshelf.model.loadout import Loadout, Workspace
from skillshelf.model.placement import Placement


class GeminiChecks(Checks):
    def personal_folder(self, workspace: Workspace) -> str:
        return join(config_folder(workspace), "skills")

    def is_accident(self, loadout: Loadout, placement: Placement) -> bool:
        """It lies deeper than the one level that the client reads."""
        return not placement.entry and not placement.source.plugin


PART = GeminiChecks()
