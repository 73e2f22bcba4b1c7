"""Sets Gemini CLI's own switches: lists of names, which add up over the settings files, and rules for extensions."""

import os
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Literal

from skillshelf.agents.gemini.places import (
    AGENT_ID,
    config_folder,
    enablement_file,
    extension_sources,
    rule_path,
    settings_file,
)
from skillshelf.agents.gemini.settings import DISABLED_SETTING
from skillshelf.disk.scan import FixedSetup, Scanner
from skillshelf.formats.jsonc import read_jsonc, strings_at
from skillshelf.model.disk import Kind, is_within, join
from skillshelf.model.keys import EVERYWHERE, Scope
from skillshelf.model.placement import Placement, SourceKind
from skillshelf.model.plan import Edit, Target
from skillshelf.model.switches import ON_OR_OFF, Plugin, Switches


class GeminiSwitches(Switches[FixedSetup]):
    """Gives the edits that switch a skill or an extension, which is this client's word for a plugin."""

    project_files = (".gemini/settings.json", "GEMINI.md")
    plugin_files = ("gemini-extension.json", "hooks", "GEMINI.md")
    inert_keys = frozenset({"skills"})
    project_roots = (".gemini/skills", ".agents/skills")

    def user_files(self) -> Sequence[str]:
        return [settings_file(self.workspace), join(config_folder(self.workspace), "GEMINI.md")]

    def targets(self, placement: Placement, here: bool) -> frozenset[Target]:
        # Started in the home folder, the project's settings are the user's.
        if here and self._file(in_project=True) == self._file(in_project=False):
            return frozenset()
        return ON_OR_OFF

    def edits(self, placement: Placement, target: Target, here: bool) -> Sequence[Edit]:
        if target is Target.OFF:
            return [self._edit(placement.name, "add", in_project=here)]
        in_project = self._drops(placement.name, in_project=True)
        if here:
            return in_project
        return self._drops(placement.name, in_project=False) + in_project

    def _drops(self, name: str, in_project: bool) -> list[Edit]:
        """Returns the edits that take a name out of one file's list, however its letters are cased there."""
        spellings = [listed for listed in self._disabled[in_project] if listed.lower() == name.lower()]
        return [self._edit(spelling, "drop", in_project) for spelling in spellings]

    def _edit(self, name: str, action: Literal["add", "drop"], in_project: bool) -> Edit:
        return Edit(
            file=self._file(in_project),
            syntax="jsonc",
            keys=DISABLED_SETTING,
            value=name,
            action=action,
            in_project=in_project,
            scope=self._scope(in_project),
        )

    def _scope(self, here: bool) -> Scope:
        return Scope("folder", self.workspace.project) if here else EVERYWHERE

    def _file(self, in_project: bool) -> str:
        kind = SourceKind.PROJECT if in_project else SourceKind.PERSONAL
        return self.disk.resolve(settings_file(self.workspace, kind))

    @cached_property
    def _disabled(self) -> Mapping[bool, list[str]]:
        """Returns the names that each settings file disables, by whether it is the project's."""
        names = {}
        for in_project in (False, True):
            settings = read_jsonc(self.disk, self._file(in_project), problems=[])
            names[in_project] = strings_at(settings, *DISABLED_SETTING)
        return names

    @cached_property
    def plugins(self) -> Mapping[str, Plugin]:
        scanner = Scanner(AGENT_ID, self.disk, problems=[])
        plugins = {}
        for source, is_on in extension_sources(scanner, self.workspace):
            folder = os.path.dirname(source.root)
            plugins[source.plugin] = Plugin(agent=AGENT_ID, name=source.plugin, folder=folder, on=is_on)
        return plugins

    def plugin_edits(self, plugin: Plugin, on: bool, here: bool) -> Sequence[Edit]:
        """Returns the edits that add a rule for the project or the home folder, and drop its opposite."""
        if not is_within(self.workspace.project, self.workspace.home):
            here = True  # a rule for the home folder would not cover it
        folder = self.workspace.project if here else self.workspace.home
        on_rule = f"{rule_path(folder)}*"
        off_rule = f"!{on_rule}"
        wanted = on_rule if on else off_rule
        opposite = off_rule if on else on_rule

        file = self.disk.resolve(enablement_file(self.workspace))
        keys = (plugin.name, "overrides")
        rules = strings_at(read_jsonc(self.disk, file, problems=[]), *keys)
        add = Edit(file=file, syntax="json", keys=keys, value=wanted, action="add", scope=self._scope(here))
        drop = add._replace(value=opposite, action="drop")
        if on and rules == [off_rule]:
            return [drop]  # with no rule left, it is on
        if opposite in rules:
            return [drop, add]
        return [add]

    def plugin_extras(self, plugin: Plugin) -> Sequence[str]:
        extras = []
        for event in self._keys_in(os.path.join(plugin.folder, "hooks", "hooks.json"), "hooks"):
            extras.append(f"the {event} hook")
        for server in self._keys_in(os.path.join(plugin.folder, "gemini-extension.json"), "mcpServers"):
            extras.append(f"the MCP server {server}")
        for folder in ("agents", "commands"):
            if self.disk.kind(join(plugin.folder, folder)) is Kind.FOLDER:
                extras.append(f"its {folder}")
        return extras

    def _keys_in(self, file: str, key: str) -> list[str]:
        """Returns the keys of the map that a JSON file has under the key."""
        declared = read_jsonc(self.disk, file, problems=[]).get(key)
        return list(declared) if isinstance(declared, dict) else []
