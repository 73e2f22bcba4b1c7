"""Cursor has no switch, but its hooks and servers can need a skill's folder."""

import os
from collections.abc import Sequence

from skillshelf.disk.scan import FixedLoadout
from skillshelf.model.switches import Switches


class CursorSwitches(Switches[FixedLoadout]):
    project_files = (".cursor/hooks.json", ".cursor/mcp.json")
    project_roots = (".cursor/skills", ".agents/skills", ".claude/skills", ".codex/skills")

    def user_files(self) -> Sequence[str]:
        return [os.path.join(self.workspace.home, *name.split("/")) for name in self.project_files]


PART = CursorSwitches()
