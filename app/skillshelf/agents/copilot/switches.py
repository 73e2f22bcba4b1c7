"""Copilot CLI's own switch: a list of names in the user's settings."""

from collections.abc import Sequence
from functools import cached_property

from skillshelf.agents.copilot.places import config_folder, settings_file
from skillshelf.disk.scan import FixedSetup
from skillshelf.model.disk import join
from skillshelf.model.placement import Placement
from skillshelf.model.plan import Edit, Target
from skillshelf.model.switches import ON_OR_OFF, Switches


class CopilotSwitches(Switches[FixedSetup]):
    project_files = (".github/hooks", ".github/mcp.json", ".github/copilot-instructions.md", ".mcp.json")
    inert_keys = frozenset({"skillDirectories", "ignoredSkillsLocations"})
    project_roots = (".github/skills", ".agents/skills", ".claude/skills", ".claude/commands")

    def user_files(self) -> Sequence[str]:
        return [join(config_folder(self.workspace), name) for name in ("settings.json", "mcp-config.json", "hooks")]

    def targets(self, placement: Placement, here: bool) -> frozenset[Target]:
        return frozenset() if here else ON_OR_OFF

    def edits(self, placement: Placement, target: Target, here: bool) -> Sequence[Edit]:
        return [
            Edit(self._file, "jsonc", ("disabledSkills",), placement.name, "add" if target is Target.OFF else "drop")
        ]

    @cached_property
    def _file(self) -> str:
        return self.disk.resolve(settings_file(self.workspace))
