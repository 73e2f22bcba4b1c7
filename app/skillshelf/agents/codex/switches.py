"""Codex's own switches, all in the user's config.toml. It ignores `[[skills.config]]` in a project's."""

import os
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any, Literal

from skillshelf.agents.codex.client import AGENT_ID, codex_home, profile_files
from skillshelf.agents.codex.config import MODE_SETTING, Rule, Rules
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

_RULES = ("skills", "config")
_EXTRAS = (
    (".mcp.json", "mcpServers", "the MCP server {}"),
    (".app.json", "apps", "the app {}"),
    (os.path.join("hooks", "hooks.json"), "hooks", "the {} hook"),
)


class CodexSwitches(Switches[CodexSetup]):
    project_files = (".codex/config.toml", ".codex/hooks.json", "AGENTS.md")
    plugin_files = (".codex-plugin/plugin.json", ".claude-plugin/plugin.json", "hooks", ".mcp.json")
    inert_keys = frozenset({"skills", "projects", "permissions", "sandbox_workspace_write", "interface"})
    project_roots = (".codex/skills", ".agents/skills")

    def user_files(self) -> Sequence[str]:
        usual = (join(codex_home(self.workspace), os.path.basename(name)) for name in self.project_files)
        return [*usual, *profile_files(self.disk, self.workspace).values()]

    def targets(self, placement: Placement, here: bool) -> frozenset[Target]:
        from_account = placement.source.plugin and placement.source.kind is SourceKind.SYNCED
        return frozenset() if here or from_account or placement.source == UNEXPLAINED else ON_OR_OFF

    def edits(self, placement: Placement, target: Target, here: bool) -> Sequence[Edit]:
        file = placement.file if placement.path else os.path.join(placement.source.root, placement.name, SKILL_FILE)
        file = self.disk.resolve(file)
        self._refuse_if_outvoted(placement.name, file, target is not Target.OFF)
        # A plugin's path changes with its version, and its skills' names do not.
        selector = {"name": placement.name} if placement.source.plugin else {"path": file}
        matching = [*self._rules.get(("name", placement.name), ()), *self._rules.get(("path", file), ())]
        if target is Target.OFF:
            rule = selector | {"enabled": False}
            # An equal rule that a later one outvotes cannot be added again.
            outvoting = [entry for entry in matching if entry["enabled"]] if rule in matching else []
            return [*(self._edit(_RULES, entry, "drop") for entry in outvoting), self._edit(_RULES, rule, "add")]
        edits = [self._edit(_RULES, entry, "drop") for entry in matching if not entry["enabled"]]
        bundled = ("skills", "bundled", "enabled")
        if placement.source.kind is SourceKind.BUILT_IN and self.setup.config.user.get(*bundled) is False:
            edits.append(self._edit(bundled, True))
        return edits

    def _refuse_if_outvoted(self, name: str, file: str, on: bool) -> None:
        profile = self.setup.config.profile
        if profile and (rule := self._deciding(name, file)) and rule.file == profile.path and rule.enabled != on:
            where = self.workspace.shorten(profile.path)
            raise RefusalError(f"A [[skills.config]] entry in your profile outvotes the switch. Change it in {where}.")

    @cached_property
    def _deciding(self) -> Callable[[str, str], Rule | None]:
        return Rules(self.disk, self.workspace, self.setup.config).deciding

    @cached_property
    def _rules(self) -> Mapping[tuple[str, str], list[dict[str, Any]]]:
        found, user = defaultdict(list), self.setup.config.user
        for entry in user.get(*_RULES) or ():
            if "path" not in entry:
                found["name", entry.get("name", "").strip()].append(entry)
            elif "name" not in entry:
                path = self.workspace.absolute(entry["path"], os.path.dirname(user.path))
                found["path", self.disk.resolve(path)].append(entry)
        return found

    @cached_property
    def plugins(self) -> Mapping[str, Plugin]:
        """No switch is known to work for one from the account."""
        own = (plugin for plugin in self.setup.plugins if not plugin.from_account)
        return {p.key: Plugin(AGENT_ID, p.key, p.folder, not p.inactive, p.inactive) for p in own}

    def plugin_edits(self, plugin: Plugin, on: bool, here: bool) -> Sequence[Edit]:
        if here:
            raise RefusalError("Codex has no local switch for a plugin in one project.")
        return [self._edit(("plugins", plugin.name, "enabled"), on)]

    def plugin_extras(self, plugin: Plugin) -> Sequence[str]:
        extras: list[str] = []
        for name, key, wording in _EXTRAS:
            if self.disk.kind(file := join(plugin.folder, name)) is Kind.FILE:
                declared = read_jsonc(self.disk, file, [])
                extras += map(wording.format, inner if isinstance(inner := declared.get(key), dict) else declared)
        return extras

    def budget_edits(self, window: Window, budget: int) -> Sequence[Edit]:
        if not 0 < budget <= FIXED_BUDGET_LIMIT:
            raise RefusalError(f"Codex takes a budget of 1 to {FIXED_BUDGET_LIMIT:,} tokens.")
        return [self._edit(("skills", "max_context_tokens"), budget)]

    def describing_edits(self) -> Sequence[Edit]:
        return [self._edit(MODE_SETTING, False)] if self.setup.config.names_only else []

    def _edit(self, keys: tuple[str, ...], value: Any, action: Literal["set", "add", "drop"] = "set") -> Edit:
        return Edit(self.disk.resolve(self.setup.config.user.path), "toml", keys, value, action)
