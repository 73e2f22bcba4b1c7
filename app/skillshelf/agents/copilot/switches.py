"""Sets Copilot CLI's own switches: a list of skills' names, and a map of plugins."""

from collections.abc import Mapping, Sequence
from functools import cached_property

from skillshelf.agents.copilot.loading import CopilotSetup
from skillshelf.agents.copilot.places import AGENT_ID
from skillshelf.agents.copilot.plugins import Installed, read_manifest
from skillshelf.agents.copilot.settings import (
    LOCAL_SETTINGS,
    PLUGINS_KEY,
    PROJECT_SETTINGS,
    config_folder,
    project_file,
    settings_file,
)
from skillshelf.model.disk import Kind, join
from skillshelf.model.errors import RefusalError
from skillshelf.model.keys import Scope
from skillshelf.model.placement import Placement
from skillshelf.model.plan import Edit, Target
from skillshelf.model.switches import ON_OR_OFF, Plugin, Switches

# What a plugin brings besides skills: the manifest's key, the files that count without being named, and the words.
_EXTRAS = (
    ("hooks", ("hooks.json", "hooks/hooks.json"), "its hooks"),
    ("mcpServers", (".mcp.json", "mcp.json", ".github/mcp.json"), "its MCP servers"),
    ("lspServers", (".lsp.json", "lsp.json", ".github/lsp.json"), "its language servers"),
    ("agents", ("agents",), "its agents"),
    ("extensions", ("extensions",), "its extensions"),
)


class CopilotSwitches(Switches[CopilotSetup]):
    """Gives the edits that switch a skill for every project, or a plugin for every project or for one repository."""

    project_files = (
        ".github/hooks",
        ".github/mcp.json",
        ".github/copilot-instructions.md",
        ".mcp.json",
        *PROJECT_SETTINGS,
    )
    plugin_files = (
        "plugin.json",
        ".plugin",
        ".claude-plugin/plugin.json",
        "hooks.json",
        "hooks",
        ".mcp.json",
        "agents",
    )
    inert_keys = frozenset(
        {"skillDirectories", "ignoredSkillsLocations", "permissions", "sandbox", "skills", "commands", "description"}
    )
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
    def plugins(self) -> Mapping[str, Plugin]:
        """Returns the plugins by key, less those that were installed directly, which no setting reaches."""
        plugins = {}
        for key, installed in self._from_marketplaces.items():
            plugins[key] = Plugin(
                agent=AGENT_ID,
                name=key,
                folder=installed.folder,
                on=not installed.why_off,
                reason=installed.why_off,
            )
        return plugins

    def plugin_differs_elsewhere(self, plugin: Plugin) -> bool:
        return self._from_marketplaces[plugin.name].on_for_user != plugin.on

    def plugin_edits(self, plugin: Plugin, on: bool, here: bool) -> Sequence[Edit]:
        if here:
            return [self._local_edit(plugin, on)]
        edits = []
        if self._from_marketplaces[plugin.name].on_for_user != on:
            edits += self._user_edits(plugin, on)
        if self._project_switch(plugin) not in (None, on):
            edits.append(self._local_edit(plugin, on))
        return edits

    def _project_switch(self, plugin: Plugin) -> bool | None:
        """Returns what the repository's settings say of the plugin, or None if they say nothing."""
        is_on = None
        for switches in self.setup.settings.project_switches.values():
            is_on = switches.get(plugin.name, is_on)
        return is_on

    def _user_edits(self, plugin: Plugin, on: bool) -> list[Edit]:
        """Sets the user's switch. A new map first gets every plugin as it stands, as those that it lacks go off."""
        switch = Edit(file=self._file, syntax="jsonc", keys=(PLUGINS_KEY, plugin.name), value=on)
        if self.setup.settings.user_switches is not None:
            return [switch]
        as_they_stand = {key: installed.on_for_user for key, installed in self._from_marketplaces.items()}
        return [switch._replace(keys=(PLUGINS_KEY,), value=as_they_stand), switch]

    def _local_edit(self, plugin: Plugin, on: bool) -> Edit:
        """Returns the edit of the user's own file in the repository, which outvotes all the others."""
        repository = self.setup.settings.repository
        if not repository:
            raise RefusalError("Copilot CLI reads a project's settings only in a git repository that it trusts.")
        return Edit(
            file=self.disk.resolve(project_file(repository, LOCAL_SETTINGS)),
            syntax="json",
            keys=(PLUGINS_KEY, plugin.name),
            value=on,
            in_project=True,
            scope=Scope("folder", repository),
        )

    def plugin_extras(self, plugin: Plugin) -> Sequence[str]:
        manifest = read_manifest(self.disk, plugin.folder, problems=[])
        extras = []
        for key, usual_files, wording in _EXTRAS:
            paths = [project_file(plugin.folder, name) for name in usual_files]
            if manifest.get(key) or any(self.disk.kind(path) is not Kind.MISSING for path in paths):
                extras.append(wording)
        return extras

    @cached_property
    def _from_marketplaces(self) -> Mapping[str, Installed]:
        return {installed.key: installed for installed in self.setup.plugins if installed.marketplace}

    @cached_property
    def _file(self) -> str:
        return self.disk.resolve(settings_file(self.workspace))
