"""The client's own causes for a skill that is not shown, and the setting or field behind each."""

from skillshelf.agents.opencode.places import config_folders
from skillshelf.skills.advice import Advice
from skillshelf.skills.agent import Loadout
from skillshelf.skills.disk import join
from skillshelf.skills.placement import Placement, State
from skillshelf.skills.workspace import Workspace


class _OpenCodeAdvice(Advice):
    def personal_folder(self, workspace: Workspace) -> str:
        return join(config_folders(workspace)[0], "skills")

    def fix(self, loadout: Loadout, placement: Placement) -> str:
        return "Add a description to its frontmatter." if placement.state is State.MANUAL_ONLY else ""


PART = _OpenCodeAdvice()
