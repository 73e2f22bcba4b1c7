"""Every file where the client looks, in catalog order."""

import os
from collections.abc import Iterator

from skillshelf.agents.claude_code.folders import Folders, Found
from skillshelf.agents.claude_code.places import Places
from skillshelf.agents.claude_code.plugin_contents import PluginContents
from skillshelf.agents.claude_code.plugins import Plugin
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
    ]


def _inside(kind: SourceKind, label: str, folder: str, name: str) -> Source:
    return Source(kind, label, os.path.join(folder, ".claude", name))


def discover(folders: Folders, places: Places, workspace: Workspace, plugins: list[Plugin]) -> Iterator[Found]:
    for source in skill_sources(folders.disk, places, workspace):
        yield from folders.skills(source)
    # Personal and project commands sort as one list; among equal names the earlier folder stays first.
    commands = [command for source in command_sources(folders.disk, places) for command in folders.commands(source)]
    yield from collated(commands, lambda command: command.name)
    contents = [PluginContents(folders, plugin) for plugin in plugins]
    for plugin in contents:
        yield from plugin.commands()
    for plugin in contents:
        yield from plugin.skills()
