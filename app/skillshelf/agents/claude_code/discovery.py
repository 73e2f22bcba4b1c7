"""Every file where the client looks, in catalog order."""

import os
from collections.abc import Iterator

from skillshelf.agents.claude_code.folders import Folders, Found
from skillshelf.agents.claude_code.places import Places
from skillshelf.agents.claude_code.plugin_contents import PluginContents
from skillshelf.agents.claude_code.plugins import Plugin
from skillshelf.agents.claude_code.state_file import ClientState
from skillshelf.agents.claude_code.workflows import last_wins, workflows_in
from skillshelf.formats.collation import collated
from skillshelf.model.disk import Disk, join
from skillshelf.model.loadout import Workspace
from skillshelf.model.placement import Source, SourceKind


def skill_sources(disk: Disk, places: Places, workspace: Workspace) -> list[Source]:
    managed = [_inside(SourceKind.MANAGED, "Managed", places.managed, "skills")] if places.managed else []
    return [
        *managed,
        Source(SourceKind.PERSONAL, "Personal", join(places.config, "skills")),
        *(_inside(SourceKind.PROJECT, "Project", folder, "skills") for folder in places.folders_with(disk, "skills")),
        *(_inside(SourceKind.ADDED, f"Added {workspace.shorten(f)}", f, "skills") for f in workspace.added),
    ]


def command_sources(disk: Disk, places: Places) -> list[Source]:
    return [
        Source(SourceKind.PERSONAL, "Personal commands", join(places.config, "commands")),
        *(
            _inside(SourceKind.PROJECT, "Project commands", f, "commands")
            for f in places.folders_with(disk, "commands")
        ),
        *(_inside(SourceKind.ADDED, "Added commands", folder, "commands") for folder in places.added),
    ]


def _workflows(folders: Folders, places: Places, workspace: Workspace, state: ClientState) -> Iterator[Found]:
    """Later wins. Neither an added folder nor a worktree's main checkout gives any."""
    yield from workflows_in(
        folders, Source(SourceKind.PERSONAL, "Personal workflows", join(places.config, "workflows"))
    )
    # Trust in a folder reaches downward. While none is trusted, the client has yet to ask.
    trusted = state.trusts(places.repository) or not any(map(state.trusts, places.project_folders))
    for folder in reversed(places.project_folders):
        trusted = trusted or state.trusts(folder)
        cause = f"You trust only a folder below {workspace.shorten(folder)}. Start Claude Code there and trust it too."
        for found in workflows_in(folders, _inside(SourceKind.PROJECT, "Project workflows", folder, "workflows")):
            yield found if trusted else found._replace(fields=None, cause=cause)


def _inside(kind: SourceKind, label: str, folder: str, name: str) -> Source:
    return Source(kind, label, os.path.join(folder, ".claude", name))


def discover(
    folders: Folders, places: Places, workspace: Workspace, plugins: list[Plugin], state: ClientState
) -> Iterator[Found]:
    for source in skill_sources(folders.disk, places, workspace):
        yield from folders.skills(source)
    # Personal and project commands sort as one list; among equal names the earlier folder stays first.
    commands = [command for source in command_sources(folders.disk, places) for command in folders.commands(source)]
    yield from collated(commands, lambda command: command.name)
    contents = [PluginContents(folders, plugin) for plugin in plugins]
    for plugin in contents:
        yield from plugin.workflows()
    yield from collated(last_wins(_workflows(folders, places, workspace, state)), lambda workflow: workflow.name)
    for plugin in contents:
        yield from plugin.commands()
    for plugin in contents:
        yield from plugin.skills()
