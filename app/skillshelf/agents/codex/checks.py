from typing import ClassVar

from skillshelf.agents.codex.places import codex_home
from skillshelf.model.checks import Checks, Fault, Rejections
from skillshelf.model.disk import join
from skillshelf.model.loadout import Loadout, Workspace
from skillshelf.model.placement import Placement


class CodexChecks(Checks):
    rejections: ClassVar[Rejections] = {
        Fault.ENCODING: ("not UTF-8", "no frontmatter"),
        Fault.BYTE_ORDER_MARK: ("byte-order mark",),
        Fault.NO_FRONTMATTER: ("no frontmatter", "no closing", "CR alone"),
        Fault.INVALID_YAML: ("cannot read its frontmatter",),
        Fault.NO_DESCRIPTION: ("description",),
        Fault.LONG_NAME: ("name has",),
    }

    def personal_folder(self, workspace: Workspace) -> str:
        return join(codex_home(workspace), "skills")

    def is_accident(self, loadout: Loadout, placement: Placement) -> bool:
        """The search of a skills folder left it out: a linked file, one too deep, or one past the search's limits."""
        return not placement.entry and not placement.source.plugin


PART = CodexChecks()
