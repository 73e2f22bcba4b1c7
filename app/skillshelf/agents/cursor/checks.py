import os

from skillshelf.model.checks import Checks
from skillshelf.model.loadout import Workspace


class CursorChecks(Checks):
    fields = frozenset({"disable-model-invocation", "paths"})

    def personal_folder(self, workspace: Workspace) -> str:
        return os.path.join(workspace.home, ".cursor", "skills")


PART = CursorChecks()
