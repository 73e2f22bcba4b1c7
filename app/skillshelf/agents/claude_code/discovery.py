"""Finds every file where the client looks, in catalog order."""

import os
from collections.abc import Iterator

from skillshelf.agents.claude_code.folders import Batch, Folders, Found
from skillshelf.agents.claude_code.places import Places
from skillshelf.agents.claude_code.plugins.contents import PluginContents
from skillshelf.agents.claude_code.plugins.installed import Plugin
from skillshelf.agents.claude_code.state_file import ClientState
from skillshelf.agents.claude_code.workflows import last_wins, workflows_in
from skillshelf.formats.collation import collated
from skillshelf.model.agent_setup import Workspace
from skillshelf.model.disk import Disk, join
from skillshelf.model.placement import Source, SourceKind


def discover(
    folders: Folders, places: Places, workspace: Workspace, plugins: list[Plugin], state: ClientState
) -> Iterator[Batch]:
    """Yields skills, commands, plugins' workflows, other workflows, plugins' commands and then plugins' skills."""
    trust = _Trust(places, state, workspace)
    contents = [PluginContents(folders, plugin) for plugin in plugins]

    for source in skill_sources(folders.disk, places, workspace):
        batch = folders.skills(source)
        if trust.lacks(source):
            batch = Batch(trust.marked(source, batch.found))
        yield batch

    commands = []
    for source in command_sources(folders.disk, places):
        commands += trust.marked(source, folders.commands(source))
    # Personal and project commands sort as one list. Among equal names the earlier folder stays first.
    yield Batch(collated(commands, lambda command: command.name))

    plugin_workflows = []
    for plugin in contents:
        plugin_workflows += plugin.workflows()
    yield Batch(plugin_workflows)

    workflows = []
    for source in _workflow_sources(places):
        workflows += trust.marked(source, workflows_in(folders, source))
    yield Batch(collated(last_wins(workflows), lambda workflow: workflow.name))

    plugin_commands = []
    for plugin in contents:
        plugin_commands += plugin.commands()
    yield Batch(plugin_commands)

    for plugin in contents:
        yield from plugin.skills()


def skill_sources(disk: Disk, places: Places, workspace: Workspace) -> list[Source]:
    """Returns the folders of skills outside plugins. An earlier one wins a name."""
    sources = []
    if places.managed:
        sources.append(_inside(SourceKind.MANAGED, "Managed", places.managed, "skills"))
    sources.append(Source(SourceKind.PERSONAL, "Personal", join(places.config, "skills")))
    for folder in places.folders_with(disk, "skills"):
        sources.append(_inside(SourceKind.PROJECT, "Project", folder, "skills"))
    for folder in workspace.added:
        sources.append(_inside(SourceKind.ADDED, f"Added {workspace.shorten(folder)}", folder, "skills"))
    return sources


def command_sources(disk: Disk, places: Places) -> list[Source]:
    """Returns the folders of commands outside plugins. An earlier one wins a name."""
    sources = [Source(SourceKind.PERSONAL, "Personal commands", join(places.config, "commands"))]
    for folder in places.folders_with(disk, "commands"):
        sources.append(_inside(SourceKind.PROJECT, "Project commands", folder, "commands"))
    for folder in places.added:
        sources.append(_inside(SourceKind.ADDED, "Added commands", folder, "commands"))
    return sources


def _workflow_sources(places: Places) -> list[Source]:
    """Returns the folders of workflows outside plugins. A later one wins a name.

    Neither an added folder nor a worktree's main checkout gives any.
    """
    sources = [Source(SourceKind.PERSONAL, "Personal workflows", join(places.config, "workflows"))]
    for folder in reversed(places.project_folders):
        sources.append(_inside(SourceKind.PROJECT, "Project workflows", folder, "workflows"))
    return sources


def _inside(kind: SourceKind, label: str, folder: str, name: str) -> Source:
    """Returns the source at `FOLDER/.claude/NAME`."""
    return Source(kind, label, os.path.join(folder, ".claude", name))


class _Trust:
    """Marks the files from the project's folders that the user has not trusted."""

    def __init__(self, places: Places, state: ClientState, workspace: Workspace) -> None:
        self._untrusted = _untrusted_folders(places, state)
        self._workspace = workspace

    def lacks(self, source: Source) -> bool:
        return source.kind is SourceKind.PROJECT and _folder_of(source) in self._untrusted

    def marked(self, source: Source, found: list[Found]) -> list[Found]:
        if not self.lacks(source):
            return found
        folder = self._workspace.shorten(_folder_of(source))
        cause = f"{folder} is not trusted. Start Claude Code there, and trust it too."
        return [item._replace(distrust=cause, usual=None) for item in found]


def _folder_of(source: Source) -> str:
    """Returns the folder whose `.claude` holds the source."""
    return os.path.dirname(os.path.dirname(source.root))


def _untrusted_folders(places: Places, state: ClientState) -> set[str]:
    """Returns the folders above the highest trusted one, as trust reaches only downward.

    While none is trusted the client has yet to ask, and none counts as untrusted.
    """
    trusted_levels = [level for level, folder in enumerate(places.project_folders) if state.trusts(folder)]
    if not trusted_levels or state.trusts(places.repository):
        return set()
    untrusted = set(places.project_folders[max(trusted_levels) + 1 :])
    if places.repository:
        untrusted.add(places.repository)
    return untrusted
