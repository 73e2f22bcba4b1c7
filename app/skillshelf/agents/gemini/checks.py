from skillshelf.skills.agent import Loadout
from skillshelf.skills.checks import Checks
from skillshelf.skills.placement import Placement


class GeminiChecks(Checks):
    skills_folder = ".gemini/skills"

    def is_accident(self, loadout: Loadout, placement: Placement) -> bool:
        """It lies deeper than the one level that the client reads."""
        return not placement.entry and not placement.source.plugin


PART = GeminiChecks()
