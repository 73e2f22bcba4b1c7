"""Sets Codex's own switches, all in the user's config.toml. It ignores `[[skills.config]]` in a project's."""

import os
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, Literal

from skillshelf.agents.codex.client import AGENT_ID, codex_home, profile_files
from skillshelf.agents.codex.config import (
    MODE_SETTING,
    RULES_SETTING,
    SYSTEM_SKILLS_SETTING,
    Rules,
    Selector,
    selector_of,
)
from skillshelf.agents.codex.config_file import Table
from skillshelf.agents.codex.loading import CodexSetup
from skillshelf.agents.codex.windows import FIXED_BUDGET_LIMIT
from skillshelf.disk.walk import SKILL_FILE
from skillshelf.formats.jsonc import read_jsonc
from skillshelf.model.catalog import Window
from skillshelf.model.disk import Kind, join
from skillshelf.model.errors import RefusalError
from skillshelf.model.logs import UNEXPLAINED
from skillshelf.model.placement import Placement, SourceKind
from skillshelf.model.plan import Edit, Target
from skillshelf.model.switches import ON_OR_OFF, Plugin, Switches

# What a plugin brings besides skills: the file, the key that may hold the names in it, and the words for one name.
_EXTRAS = (
    (".mcp.json", "mcpServers", "the MCP server {}"),
    (".app.json", "apps", "the app {}"),
    (os.path.join("hooks", "hooks.json"), "hooks", "the {} hook"),
)


class CodexSwitches(Switches[CodexSetup]):
    """Gives the edits that switch a skill or a plugin, or change the catalog's budget or mode."""

    project_files = (".codex/config.toml", ".codex/hooks.json", "AGENTS.md")
    plugin_files = (".codex-plugin/plugin.json", ".claude-plugin/plugin.json", "hooks", ".mcp.json")
    inert_keys = frozenset({"skills", "projects", "permissions", "sandbox_workspace_write", "interface"})
    project_roots = (".codex/skills", ".agents/skills")

    def user_files(self) -> Sequence[str]:
        home = codex_home(self.workspace)
        files = [join(home, os.path.basename(name)) for name in self.project_files]
        files += profile_files(self.disk, self.workspace).values()
        return files

    def targets(self, placement: Placement, here: bool) -> frozenset[Target]:
        source = placement.source
        is_in_account_plugin = bool(source.plugin) and source.kind is SourceKind.SYNCED
        if here or is_in_account_plugin or source == UNEXPLAINED:
            return frozenset()
        return ON_OR_OFF

    def edits(self, placement: Placement, target: Target, here: bool) -> Sequence[Edit]:
        file = self._file_of(placement)
        self._refuse_if_outvoted(placement.name, file, on=target is not Target.OFF)
        by_name = self._user_entries.get(Selector("name", placement.name), [])
        by_path = self._user_entries.get(Selector("path", file), [])
        if target is Target.OFF:
            return self._edits_for_off(placement, file, entries=by_name + by_path)
        return self._edits_for_on(placement, entries=by_name + by_path)

    def _file_of(self, placement: Placement) -> str:
        """Returns the real path of a skill's file, or of the one that the client will unpack for a system skill."""
        if placement.path:
            return self.disk.resolve(placement.file)
        return self.disk.resolve(os.path.join(placement.source.root, placement.name, SKILL_FILE))

    def _edits_for_off(self, placement: Placement, file: str, entries: Sequence[Table]) -> list[Edit]:
        """Adds an entry that switches the skill off. `entries` are the user's that are about it already."""
        if placement.source.plugin:
            # A plugin's path changes with its version, and its skills' names do not.
            new_entry = {"name": placement.name, "enabled": False}
        else:
            new_entry = {"path": file, "enabled": False}
        edits = []
        if new_entry in entries:
            # It cannot be added a second time, so the entries that outvote it have to go.
            edits += [self._edit(RULES_SETTING, entry, "drop") for entry in entries if entry["enabled"]]
        edits.append(self._edit(RULES_SETTING, new_entry, "add"))
        return edits

    def _edits_for_on(self, placement: Placement, entries: Sequence[Table]) -> list[Edit]:
        """Drops the entries that switch the skill off. A system skill also needs the setting for all of them."""
        edits = [self._edit(RULES_SETTING, entry, "drop") for entry in entries if not entry["enabled"]]
        system_skills_are_off = self.setup.config.user.get(*SYSTEM_SKILLS_SETTING) is False
        if placement.source.kind is SourceKind.BUILT_IN and system_skills_are_off:
            edits.append(self._edit(SYSTEM_SKILLS_SETTING, True))
        return edits

    def _refuse_if_outvoted(self, name: str, file: str, on: bool) -> None:
        """Refuses if an entry in the profile, which wins over the user's config, says the opposite."""
        profile = self.setup.config.profile
        if not profile:
            return
        rule = self._rules.deciding(name, file)
        if rule and rule.file == profile.path and rule.enabled != on:
            where = self.workspace.shorten(profile.path)
            raise RefusalError(f"A [[skills.config]] entry in your profile outvotes the switch. Change it in {where}.")

    @cached_property
    def _rules(self) -> Rules:
        return Rules(self.disk, self.workspace, self.setup.config)

    @cached_property
    def _user_entries(self) -> Mapping[Selector, list[Table]]:
        """Returns the `[[skills.config]]` entries of the user's config as they are written, by what they select."""
        user = self.setup.config.user
        entries = defaultdict(list)
        for entry in user.get(*RULES_SETTING) or ():
            if selector := selector_of(self.disk, self.workspace, entry, user.path):
                entries[selector].append(entry)
        return entries

    @cached_property
    def plugins(self) -> Mapping[str, Plugin]:
        """Returns the plugins by key, less those from the account, for which no switch is known to work."""
        plugins = {}
        for installed in self.setup.plugins:
            if installed.from_account:
                continue
            plugins[installed.key] = Plugin(
                agent=AGENT_ID,
                name=installed.key,
                folder=installed.folder,
                on=not installed.inactive,
                reason=installed.inactive,
            )
        return plugins

    def plugin_edits(self, plugin: Plugin, on: bool, here: bool) -> Sequence[Edit]:
        if here:
            raise RefusalError("Codex has no local switch for a plugin in one project.")
        return [self._edit(("plugins", plugin.name, "enabled"), on)]

    def plugin_extras(self, plugin: Plugin) -> Sequence[str]:
        extras = []
        for file_name, key, wording in _EXTRAS:
            for name in self._names_in(join(plugin.folder, file_name), key):
                extras.append(wording.format(name))
        return extras

    def _names_in(self, file: str, key: str) -> list[str]:
        """Returns the names that a JSON file declares under the key, or else at its top."""
        if self.disk.kind(file) is not Kind.FILE:
            return []
        declared = read_jsonc(self.disk, file, problems=[])
        if isinstance(declared.get(key), dict):
            return list(declared[key])
        return list(declared)

    def budget_edits(self, window: Window, budget: int, here: bool = False, fixed: bool = False) -> Sequence[Edit]:
        if here:
            raise RefusalError("skillshelf sets the budget of Codex only for every project.")
        if not 0 < budget <= FIXED_BUDGET_LIMIT:
            raise RefusalError(f"Codex takes a budget of 1 to {FIXED_BUDGET_LIMIT:,} tokens.")
        return [self._edit(("skills", "max_context_tokens"), budget)]

    def describing_edits(self) -> Sequence[Edit]:
        if self.setup.config.names_only:
            return [self._edit(MODE_SETTING, False)]
        return []

    def _edit(self, keys: tuple[str, ...], value: Any, action: Literal["set", "add", "drop"] = "set") -> Edit:
        """Returns an edit of the user's config."""
        file = self.disk.resolve(self.setup.config.user.path)
        return Edit(file=file, syntax="toml", keys=keys, value=value, action=action)
