"""The client's own causes for a skill that is not shown, and the setting or field behind each."""

import os

from skillshelf.skills.advice import Advice
from skillshelf.skills.agent import Loadout
from skillshelf.skills.placement import Placement, State
from skillshelf.skills.workspace import Workspace


class _CursorAdvice(Advice):
    def personal_folder(self, workspace: Workspace) -> str:
        return os.path.join(workspace.home, ".cursor", "skills")

    def fix(self, loadout: Loadout, placement: Placement) -> str:
        if placement.state is State.MANUAL_ONLY:
            return f"Type /{placement.name} to run it, or remove disable-model-invocation to let the model choose."
        return ""


PART = _CursorAdvice()
