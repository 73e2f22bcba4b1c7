from skillshelf.agents.opencode.places import config_folders
from skillshelf.model.checks import Checks
from skillshelf.model.disk import join
from skillshelf.model.loadout import Workspace


class OpenCodeChecks(Checks):
    def personal_folder(self, workspace: Workspace) -> str:
        return join(config_folders(workspace)[0], "skills")


PART = OpenCodeChecks()
