"""Every file where the client looks, in catalog order."""

import os
from collections.abc import Callable, Iterator
from functools import partial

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


def _workflow_sources(places: Places) -> list[Source]:
    """Later wins. Neither an added folder nor a worktree's main checkout gives any."""
    return [
        Source(SourceKind.PERSONAL, "Personal workflows", join(places.config, "workflows")),
        *(_inside(SourceKind.PROJECT, "Project workflows", f, "workflows") for f in reversed(places.project_folders)),
    ]


def _untrusted(places: Places, state: ClientState) -> set[str]:
    """Trust in a folder reaches only downward. While none is trusted, the client has yet to ask."""
    trusted = [depth for depth, folder in enumerate(places.project_folders) if state.trusts(folder)]
    if not trusted or state.trusts(places.repository):
        return set()
    return set(filter(None, (*places.project_folders[trusted[-1] + 1 :], places.repository)))


def _inside(kind: SourceKind, label: str, folder: str, name: str) -> Source:
    return Source(kind, label, os.path.join(folder, ".claude", name))


def discover(
    folders: Folders, places: Places, workspace: Workspace, plugins: list[Plugin], state: ClientState
) -> Iterator[Batch]:
    untrusted = _untrusted(places, state)

    def marked(source: Source, found: list[Found]) -> list[Found]:
        folder = os.path.dirname(os.path.dirname(source.root))
        if source.kind is not SourceKind.PROJECT or folder not in untrusted:
            return found
        cause = f"{workspace.shorten(folder)} is not trusted. Start Claude Code there, and trust it too."
        return [item._replace(distrust=cause, usual=None) for item in found]

    def read(sources: list[Source], reader: Callable[[Source], list[Found]]) -> Iterator[Found]:
        return (item for source in sources for item in marked(source, reader(source)))

    for source in skill_sources(folders.disk, places, workspace):
        batch = folders.skills(source)
        yield batch if (found := marked(source, batch.found)) is batch.found else Batch(found)
    # Personal and project commands sort as one list; among equal names the earlier folder stays first.
    commands = read(command_sources(folders.disk, places), folders.commands)
    yield Batch(collated(commands, lambda command: command.name))
    contents = [PluginContents(folders, plugin) for plugin in plugins]
    yield Batch(workflow for plugin in contents for workflow in plugin.workflows())
    workflows = last_wins(read(_workflow_sources(places), partial(workflows_in, folders)))
    yield Batch(collated(workflows, lambda workflow: workflow.name))
    yield Batch(command for plugin in contents for command in plugin.commands())
    for plugin in contents:
        yield from plugin.skills()
