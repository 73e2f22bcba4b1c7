from typing import ClassVar

from skillshelf.skills.checks import Checks, Rejections
from skillshelf.skills.faults import Fault


class CopilotChecks(Checks):
    skills_folder = ".copilot/skills"
    fields = frozenset({"allowed-tools", "disable-model-invocation", "user-invocable"})
    rejections: ClassVar[Rejections] = {
        **Checks.rejections,
        Fault.LONG_DESCRIPTION: ("description has",),
        Fault.LONG_NAME: ("name has",),
        Fault.NAME_FORM: ("name must",),
    }


PART = CopilotChecks()
