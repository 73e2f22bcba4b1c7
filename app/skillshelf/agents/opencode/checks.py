from skillshelf.agents.opencode.places import config_folders
from skillshelf.skills.checks import Checks
from skillshelf.skills.disk import join
from skillshelf.skills.workspace import Workspace


class OpenCodeChecks(Checks):
    def personal_folder(self, workspace: Workspace) -> str:
        return join(config_folders(workspace)[0], "skills")


PART = OpenCodeChecks()
