"""OpenCode's own switch: a permission rule that denies the skill's name."""

import os
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

from skillshelf.agents.opencode.places import CONFIG_NAMES, config_files, config_folders
from skillshelf.agents.opencode.settings import Settings, read_settings
from skillshelf.disk.scan import FixedSetup
from skillshelf.formats.jsonc import read_jsonc, value_at
from skillshelf.model.disk import Kind, is_within, join
from skillshelf.model.errors import RefusalError
from skillshelf.model.keys import EVERYWHERE, Scope
from skillshelf.model.placement import Placement
from skillshelf.model.plan import Edit, Target
from skillshelf.model.switches import ON_OR_OFF, Switches

# A map under "skill" would replace a bare action there, such as "ask". The second key matches the same tool.
_TOOLS = ("skill", "skill*")
_IN_CONFIG = (*CONFIG_NAMES, "plugin", "plugins", "tool", "tools", "AGENTS.md")
_SCHEMA = "https://opencode.ai/config.json"


class OpenCodeSwitches(Switches[FixedSetup]):
    project_files = (*CONFIG_NAMES, *(f".opencode/{name}" for name in _IN_CONFIG))
    inert_keys = frozenset({"permission", "skills"})
    project_roots = (".opencode/skills", ".opencode/skill", ".claude/skills", ".agents/skills")

    def user_files(self) -> Sequence[str]:
        return [join(folder, name) for folder in config_folders(self.workspace) for name in _IN_CONFIG]

    def targets(self, placement: Placement, here: bool) -> frozenset[Target]:
        return frozenset() if here and self.workspace.project == self.workspace.home else ON_OR_OFF

    def edits(self, placement: Placement, target: Target, here: bool) -> Sequence[Edit]:
        name, rule = placement.name, self._settings.deciding(placement.name)
        if rule and rule.agent and (rule.action == "deny") != (target is Target.OFF):
            raise RefusalError(
                f"The rule “{rule.pattern}” for OpenCode's agent {rule.agent} outvotes the switch. "
                f"Change it in {self.workspace.shorten(rule.file)}."
            )
        if target is Target.OFF:
            return self._rule(name, "deny", here)
        removals = [
            self._edit(file, tool, name, None)
            for file, permissions in self._permissions.items()
            for tool in _TOOLS
            if value_at(permissions, tool, name) == "deny" and (self._in_project(file) or not here)
        ]
        if removals or not self._settings.denial(name):
            return removals
        return self._rule(name, "allow", here)

    def _rule(self, name: str, action: str, here: bool) -> list[Edit]:
        rule = self._edit(self._file(here), self._tool, name, action)
        # The client writes this into a file that lacks it, and our new file would then no longer be ours to remove.
        schema = rule._replace(keys=("$schema",), value=_SCHEMA)
        return [schema, rule] if self.disk.kind(rule.file) is Kind.MISSING else [rule]

    @cached_property
    def _settings(self) -> Settings:
        return read_settings(self.disk, self.workspace, [])

    @cached_property
    def _permissions(self) -> Mapping[str, Any]:
        files = config_files(self.disk, self.workspace)
        return {file: read_jsonc(self.disk, file, []).get("permission") for file in files}

    @cached_property
    def _tool(self) -> str:
        bare = any(isinstance(value_at(permissions, _TOOLS[0]), str) for permissions in self._permissions.values())
        return _TOOLS[bare]

    def _file(self, here: bool) -> str:
        """Both names are read, and the second wins. In a project the first is usually the team's."""
        folder = self.workspace.project if here else config_folders(self.workspace)[0]
        plain, commented = (join(folder, name) for name in CONFIG_NAMES)
        second = here or self.disk.kind(commented) is not Kind.MISSING or isinstance(self._permissions.get(plain), str)
        return commented if second else plain

    def _in_project(self, file: str) -> bool:
        return not any(is_within(file, folder) for folder in config_folders(self.workspace))

    def _edit(self, file: str, tool: str, name: str, action: str | None) -> Edit:
        keys, local = ("permission", tool, name), self._in_project(file)
        scope = Scope("folder", os.path.dirname(file).removesuffix(os.sep + ".opencode")) if local else EVERYWHERE
        return Edit(self.disk.resolve(file), "jsonc", keys, action, in_project=local, scope=scope)
