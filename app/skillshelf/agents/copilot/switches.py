"""Sets Copilot CLI's own switch: a list of names in the user's settings."""

from collections.abc import Sequence
from functools import cached_property

from skillshelf.agents.copilot.places import config_folder, settings_file
from skillshelf.disk.scan import FixedSetup
from skillshelf.model.disk import join
from skillshelf.model.placement import Placement
from skillshelf.model.plan import Edit, Target
from skillshelf.model.switches import ON_OR_OFF, Switches


class CopilotSwitches(Switches[FixedSetup]):
    """Gives the edit that switches a skill for every project. The client has no switch for one project."""

    project_files = (".github/hooks", ".github/mcp.json", ".github/copilot-instructions.md", ".mcp.json")
    inert_keys = frozenset({"skillDirectories", "ignoredSkillsLocations"})
    project_roots = (".github/skills", ".agents/skills", ".claude/skills", ".claude/commands")

    def user_files(self) -> Sequence[str]:
        folder = config_folder(self.workspace)
        return [join(folder, name) for name in ("settings.json", "mcp-config.json", "hooks")]

    def targets(self, placement: Placement, here: bool) -> frozenset[Target]:
        return frozenset() if here else ON_OR_OFF

    def edits(self, placement: Placement, target: Target, here: bool) -> Sequence[Edit]:
        edit = Edit(
            file=self._file,
            syntax="jsonc",
            keys=("disabledSkills",),
            value=placement.name,
            action="add" if target is Target.OFF else "drop",
        )
        return [edit]

    @cached_property
    def _file(self) -> str:
        return self.disk.resolve(settings_file(self.workspace))
