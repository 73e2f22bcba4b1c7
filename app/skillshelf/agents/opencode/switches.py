"""Sets OpenCode's own switch: a permission rule that denies the skill's name."""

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

_TOOL = "skill"
_TOOL_AS_PATTERN = "skill*"  # another key for the same tool
_IN_CONFIG_FOLDER = (*CONFIG_NAMES, "plugin", "plugins", "tool", "tools", "AGENTS.md")
_SCHEMA = "https://opencode.ai/config.json"


class OpenCodeSwitches(Switches[FixedSetup]):
    """Gives the edits that deny a skill or allow it again, in the user's config or in the project's."""

    project_files = (*CONFIG_NAMES, *(f".opencode/{name}" for name in _IN_CONFIG_FOLDER))
    inert_keys = frozenset({"permission", "skills"})
    project_roots = (".opencode/skills", ".opencode/skill", ".claude/skills", ".agents/skills")

    def user_files(self) -> Sequence[str]:
        files = []
        for folder in config_folders(self.workspace):
            files += [join(folder, name) for name in _IN_CONFIG_FOLDER]
        return files

    def targets(self, placement: Placement, here: bool) -> frozenset[Target]:
        if here and self.workspace.project == self.workspace.home:
            return frozenset()
        return ON_OR_OFF

    def edits(self, placement: Placement, target: Target, here: bool) -> Sequence[Edit]:
        name = placement.name
        self._refuse_if_outvoted(name, off=target is Target.OFF)
        if target is Target.OFF:
            return self._new_rule(name, "deny", here)
        if removals := self._removals_of_denials(name, here):
            return removals
        if self._settings.denial(name):
            # The rule is for more than this name, or in a file that is out of scope.
            return self._new_rule(name, "allow", here)
        return []

    def _refuse_if_outvoted(self, name: str, off: bool) -> None:
        """Refuses if a rule for the starting agent, which wins over the general ones, says the opposite."""
        rule = self._settings.deciding(name)
        if rule is None or not rule.agent:
            return
        denies = rule.action == "deny"
        if denies != off:
            raise RefusalError(
                f"The rule “{rule.pattern}” for OpenCode's agent {rule.agent} outvotes the switch. "
                f"Change it in {self.workspace.shorten(rule.file)}."
            )

    def _removals_of_denials(self, name: str, here: bool) -> list[Edit]:
        """Returns the edits that remove each rule which denies just this name."""
        removals = []
        for file, permissions in self._permissions.items():
            for tool in (_TOOL, _TOOL_AS_PATTERN):
                if value_at(permissions, tool, name) != "deny":
                    continue
                if here and not self._is_in_project(file):
                    continue
                removals.append(self._edit(file, tool, name, action=None))
        return removals

    def _new_rule(self, name: str, action: str, here: bool) -> list[Edit]:
        rule = self._edit(self._file_for_new_rules(here), self._key_for_new_rules, name, action)
        if self.disk.kind(rule.file) is not Kind.MISSING:
            return [rule]
        # The client writes this into a file that lacks it, and our new file would then not be ours to remove.
        schema = rule._replace(keys=("$schema",), value=_SCHEMA)
        return [schema, rule]

    @cached_property
    def _settings(self) -> Settings:
        return read_settings(self.disk, self.workspace, problems=[])

    @cached_property
    def _permissions(self) -> Mapping[str, Any]:
        """Returns what each config file has under `permission`, by its path."""
        permissions = {}
        for file in config_files(self.disk, self.workspace):
            permissions[file] = read_jsonc(self.disk, file, problems=[]).get("permission")
        return permissions

    @cached_property
    def _key_for_new_rules(self) -> str:
        """Returns the tool's usual key, unless a map there would replace a bare action such as "ask"."""
        for permissions in self._permissions.values():
            if isinstance(value_at(permissions, _TOOL), str):
                return _TOOL_AS_PATTERN
        return _TOOL

    def _file_for_new_rules(self, here: bool) -> str:
        """Returns the config file to write to. The client reads both names, and opencode.jsonc wins."""
        json_name, jsonc_name = CONFIG_NAMES
        if here:
            return join(self.workspace.project, jsonc_name)  # the other is usually the team's

        folder = config_folders(self.workspace).main
        json_file = join(folder, json_name)
        jsonc_file = join(folder, jsonc_name)
        if self.disk.kind(jsonc_file) is not Kind.MISSING:
            return jsonc_file
        has_one_action_for_all = isinstance(self._permissions.get(json_file), str)
        if has_one_action_for_all:
            return jsonc_file  # a rule in the same file would replace that action
        return json_file

    def _is_in_project(self, file: str) -> bool:
        return not any(is_within(file, folder) for folder in config_folders(self.workspace))

    def _edit(self, file: str, tool: str, name: str, action: str | None) -> Edit:
        """Returns the edit that sets the rule for a name, or that removes it if there is no action."""
        in_project = self._is_in_project(file)
        scope = EVERYWHERE
        if in_project:
            project_folder = os.path.dirname(file).removesuffix(os.sep + ".opencode")
            scope = Scope("folder", project_folder)
        return Edit(
            file=self.disk.resolve(file),
            syntax="jsonc",
            keys=("permission", tool, name),
            value=action,
            in_project=in_project,
            scope=scope,
        )
