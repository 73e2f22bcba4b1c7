"""Gemini CLI's own switches: lists of names, which add up over the settings files, and rules for extensions."""

import os
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Literal

from skillshelf.agents.gemini.places import AGENT_ID, config_folder, extension_sources, rule_path, settings_file
from skillshelf.disk.scan import FixedSetup, Scanner
from skillshelf.formats.jsonc import read_jsonc, strings_at
from skillshelf.model.disk import Kind, is_within, join
from skillshelf.model.keys import EVERYWHERE, Scope
from skillshelf.model.placement import Placement, SourceKind
from skillshelf.model.plan import Edit, Target
from skillshelf.model.switches import ON_OR_OFF, Plugin, Switches

_DISABLED = ("skills", "disabled")


class GeminiSwitches(Switches[FixedSetup]):
    project_files = (".gemini/settings.json", "GEMINI.md")
    plugin_files = ("gemini-extension.json", "hooks", "GEMINI.md")
    inert_keys = frozenset({"skills"})
    project_roots = (".gemini/skills", ".agents/skills")

    def user_files(self) -> Sequence[str]:
        return [settings_file(self.workspace), join(config_folder(self.workspace), "GEMINI.md")]

    def targets(self, placement: Placement, here: bool) -> frozenset[Target]:
        """Started in the home folder, the project's settings are the user's."""
        return frozenset() if here and self._file(True) == self._file(False) else ON_OR_OFF

    def edits(self, placement: Placement, target: Target, here: bool) -> Sequence[Edit]:
        if target is Target.OFF:
            return [self._edit(here, placement.name, "add")]
        return [
            self._edit(local, name, "drop")
            for local in ((True,) if here else (False, True))
            for name in self._disabled[local]
            if name.lower() == placement.name.lower()
        ]

    def _edit(self, local: bool, name: str, action: Literal["add", "drop"]) -> Edit:
        return Edit(self._file(local), "jsonc", _DISABLED, name, action, in_project=local, scope=self._scope(local))

    def _scope(self, local: bool) -> Scope:
        return Scope("folder", self.workspace.project) if local else EVERYWHERE

    def _file(self, in_project: bool) -> str:
        return self.disk.resolve(
            settings_file(self.workspace, SourceKind.PROJECT if in_project else SourceKind.PERSONAL)
        )

    @cached_property
    def _disabled(self) -> Mapping[bool, list[str]]:
        return {local: strings_at(read_jsonc(self.disk, self._file(local), []), *_DISABLED) for local in (False, True)}

    @cached_property
    def plugins(self) -> Mapping[str, Plugin]:
        found = extension_sources(Scanner(AGENT_ID, self.disk, []), self.workspace)
        return {s.plugin: Plugin(AGENT_ID, s.plugin, os.path.dirname(s.root), on) for s, on in found}

    def plugin_edits(self, plugin: Plugin, on: bool, here: bool) -> Sequence[Edit]:
        """The last rule that covers the project decides."""
        home, project = self.workspace.home, self.workspace.project
        file = self.disk.resolve(os.path.join(config_folder(self.workspace), "extensions", "extension-enablement.json"))
        keys = (plugin.name, "overrides")
        rules = strings_at(read_jsonc(self.disk, file, []), *keys)
        here = here or not is_within(project, home)
        rule = rule_path(project if here else home) + "*"
        wanted, opposite = (rule, f"!{rule}") if on else (f"!{rule}", rule)
        drop = Edit(file, "json", keys, opposite, "drop", scope=self._scope(here))
        add = drop._replace(value=wanted, action="add")
        if on and rules == [opposite]:
            return [drop]
        return [drop, add] if opposite in rules else [add]

    def plugin_extras(self, plugin: Plugin) -> Sequence[str]:
        def names(file: str, key: str) -> list[str]:
            found = read_jsonc(self.disk, os.path.join(plugin.folder, file), []).get(key)
            return list(found) if isinstance(found, dict) else []

        folders = [name for name in ("agents", "commands") if self.disk.kind(join(plugin.folder, name)) is Kind.FOLDER]
        return [
            *(f"the {event} hook" for event in names(os.path.join("hooks", "hooks.json"), "hooks")),
            *(f"the MCP server {name}" for name in names("gemini-extension.json", "mcpServers")),
            *(f"its {name}" for name in folders),
        ]
