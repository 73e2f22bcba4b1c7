from typing import ClassVar

from skillshelf.agents.copilot.places import config_folder
from skillshelf.model.checks import Checks, Fault, Rejections
from skillshelf.model.disk import join
from skillshelf.model.loadout import Workspace


class CopilotChecks(Checks):
    fields = frozenset({"allowed-tools", "disable-model-invocation", "user-invocable"})
    rejections: ClassVar[Rejections] = {
        **Checks.rejections,
        Fault.LONG_DESCRIPTION: ("description has",),
        Fault.LONG_NAME: ("name has",),
        Fault.NAME_FORM: ("name must",),
    }

    def personal_folder(self, workspace: Workspace) -> str:
        return join(config_folder(workspace), "skills")


PART = CopilotChecks()
