"""Names the folders that the client looks in."""

import os
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from skillshelf.agents.copilot.plugins import Installed, read_manifest
from skillshelf.agents.copilot.settings import config_folder
from skillshelf.disk.scan import project_folders
from skillshelf.formats.jsonc import strings_at, value_at
from skillshelf.model.agent_setup import Problem, Workspace
from skillshelf.model.disk import Disk, is_within, join
from skillshelf.model.placement import Source, SourceKind

AGENT_ID = "copilot"


class Root(NamedTuple):
    """Names a folder of skills or commands."""

    source: Source
    location: str  # the catalog's word for it
    group: str  # neighbouring skills of one group are sorted together
    why_off: str = ""  # a sentence, if it belongs to a plugin that is off


def skill_roots(
    disk: Disk, workspace: Workspace, settings: dict[str, Any], plugins: Sequence[Installed], problems: list[Problem]
) -> Iterator[Root]:
    """Yields the folders of skills, with the highest precedence first."""
    for dot_folder in (".github", ".agents", ".claude"):
        yield from _project_roots(disk, workspace, dot_folder, part="skills", label=f"({dot_folder})")
    yield from _personal_roots(workspace)
    yield from _plugin_roots(disk, [plugin for plugin in plugins if not plugin.why_off], "skills", problems)
    yield from _added_roots(workspace, settings)
    # These come last, as a folder is scanned once, and the user may have added one of them.
    yield from _plugin_roots(disk, [plugin for plugin in plugins if plugin.why_off], "skills", problems)


def command_roots(
    disk: Disk, workspace: Workspace, plugins: Sequence[Installed], problems: list[Problem]
) -> Iterator[Root]:
    """Yields the folders of commands, with the highest precedence first."""
    yield from _project_roots(disk, workspace, ".claude", part="commands", label="commands")
    yield from _plugin_roots(disk, plugins, "commands", problems)


def _project_roots(disk: Disk, workspace: Workspace, dot_folder: str, part: str, label: str) -> Iterator[Root]:
    """Yields DOT_FOLDER/PART in each folder of the project, from the working directory upward."""
    for folder in project_folders(disk, workspace):
        # Outside a repository the search reaches the home folder, whose skills the client then calls the project's.
        is_home = folder == workspace.home
        if is_home and dot_folder == ".claude":
            continue
        kind = SourceKind.PERSONAL if is_home else SourceKind.PROJECT
        source = Source(kind, f"{kind.capitalize()} {label}", os.path.join(folder, dot_folder, part))
        where = "here" if folder == workspace.project else "above"
        yield Root(source, location="project", group=f"{part} {where}")


def _personal_roots(workspace: Workspace) -> Iterator[Root]:
    own = Source(SourceKind.PERSONAL, "Personal (.copilot)", join(config_folder(workspace), "skills"))
    yield Root(own, location="user", group="own")
    if not workspace.environment.get("COPILOT_HOME"):
        shared = Source(SourceKind.PERSONAL, "Personal (.agents)", os.path.join(workspace.home, ".agents", "skills"))
        yield Root(shared, location="user", group="shared")


def _added_roots(workspace: Workspace, settings: dict[str, Any]) -> Iterator[Root]:
    """Yields the folders that the settings name, and then those that the variable does."""
    folders = strings_at(settings, "skillDirectories")
    folders += [folder.strip() for folder in workspace.environment.get("COPILOT_SKILLS_DIRS", "").split(",")]
    for folder in folders:
        if not folder:
            continue
        path = os.path.normpath(os.path.join(workspace.project, folder))  # the client does not expand ~ here
        source = Source(SourceKind.ADDED, f"Added {workspace.shorten(path)}", path)
        yield Root(source, location="custom", group="custom")


def _plugin_roots(disk: Disk, plugins: Sequence[Installed], part: str, problems: list[Problem]) -> Iterator[Root]:
    """Yields the folders of one part, "skills" or "commands", of each plugin."""
    for plugin in plugins:
        for folder in _declared_roots(disk, plugin.folder, part, problems):
            source = Source(SourceKind.PLUGIN, f"Plugin {plugin.name}", root=folder, plugin=plugin.key)
            yield Root(source, location="plugin", group=f"plugin {part}", why_off=plugin.why_off)


def _declared_roots(disk: Disk, plugin_folder: str, part: str, problems: list[Problem]) -> list[str]:
    """Returns the folders that a plugin's manifest gives for one part, less any outside the plugin."""
    manifest = read_manifest(disk, plugin_folder, problems)
    paths = _declared_paths(manifest.get(part), usual_path=part)
    roots = dict.fromkeys(os.path.normpath(os.path.join(plugin_folder, path)) for path in paths)
    return [root for root in roots if is_within(root, plugin_folder)]


def _declared_paths(declared: Any, usual_path: str) -> list[str]:
    """Returns the paths to search. A path or a list replaces the usual one, and a map adds to it unless exclusive."""
    if isinstance(declared, str):
        return strings_at([declared])
    if isinstance(declared, list):
        return strings_at(declared)
    paths = strings_at(declared, "paths")
    if value_at(declared, "exclusive"):
        return paths
    return [usual_path, *paths]
