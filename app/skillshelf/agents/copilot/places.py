"""The folders that the client looks in."""

import os
from collections.abc import Iterator
from typing import Any, NamedTuple

from skillshelf.disk.scan import project_folders
from skillshelf.formats.jsonc import read_jsonc, strings_at, value_at
from skillshelf.model.agent_setup import Problem, Workspace
from skillshelf.model.disk import Disk, Kind, is_within, join
from skillshelf.model.placement import Source, SourceKind

AGENT_ID = "copilot"
_MANIFEST_FOLDERS = (".plugin", "", os.path.join(".github", "plugin"), ".claude-plugin")  # the first one found counts


class Root(NamedTuple):
    source: Source
    location: str  # the catalog's word for it
    run: str  # neighbouring skills of one run are sorted together


def config_folder(workspace: Workspace) -> str:
    return workspace.absolute(workspace.environment.get("COPILOT_HOME") or join(workspace.home, ".copilot"))


def settings_file(workspace: Workspace) -> str:
    return join(config_folder(workspace), "settings.json")


def skill_roots(disk: Disk, workspace: Workspace, settings: dict[str, Any], problems: list[Problem]) -> Iterator[Root]:
    """Highest precedence first."""
    for name in (".github", ".agents", ".claude"):
        yield from _project_roots(disk, workspace, name, "skills", f"({name})")
    yield Root(
        Source(SourceKind.PERSONAL, "Personal (.copilot)", join(config_folder(workspace), "skills")), "user", "own"
    )
    if not workspace.environment.get("COPILOT_HOME"):
        shared = os.path.join(workspace.home, ".agents", "skills")
        yield Root(Source(SourceKind.PERSONAL, "Personal (.agents)", shared), "user", "shared")
    for source in _plugin_sources(disk, workspace, "skills", problems):
        yield Root(source, "plugin", "plugins")
    from_variable = workspace.environment.get("COPILOT_SKILLS_DIRS", "").split(",")
    for folder in filter(None, [*strings_at(settings, "skillDirectories"), *map(str.strip, from_variable)]):
        root = os.path.normpath(os.path.join(workspace.project, folder))  # the client does not expand ~ here
        yield Root(Source(SourceKind.ADDED, f"Added {workspace.shorten(root)}", root), "custom", "custom")


def command_roots(disk: Disk, workspace: Workspace, problems: list[Problem]) -> Iterator[Root]:
    yield from _project_roots(disk, workspace, ".claude", "commands", "commands")
    for source in _plugin_sources(disk, workspace, "commands", problems):
        yield Root(source, "plugin", "plugin commands")


def _project_roots(disk: Disk, workspace: Workspace, name: str, inner: str, label: str) -> Iterator[Root]:
    for folder in project_folders(disk, workspace):
        # Outside a repository the search reaches the home folder, whose skills the client then calls the project's.
        kind = SourceKind.PERSONAL if folder == workspace.home else SourceKind.PROJECT
        if (kind, name) != (SourceKind.PERSONAL, ".claude"):
            source = Source(kind, f"{kind.capitalize()} {label}", os.path.join(folder, name, inner))
            yield Root(source, "project", f"{inner} {'here' if folder == workspace.project else 'above'}")


def _plugin_sources(disk: Disk, workspace: Workspace, part: str, problems: list[Problem]) -> Iterator[Source]:
    records = read_jsonc(disk, join(config_folder(workspace), "config.json"), problems).get("installedPlugins")
    for record in records if isinstance(records, list) else ():
        name, folder = value_at(record, "name"), value_at(record, "cache_path")
        if isinstance(folder, str) and "\0" not in folder and record.get("enabled"):
            for root in _declared_roots(disk, workspace.absolute(folder), part, problems):
                yield Source(SourceKind.PLUGIN, f"Plugin {name}", root, f"{name}@{record.get('marketplace', '')}")


def _declared_roots(disk: Disk, folder: str, part: str, problems: list[Problem]) -> list[str]:
    """A path or a list replaces the usual folder. A map's `paths` add to it, unless it is `exclusive`."""
    manifests = (os.path.join(folder, inner, "plugin.json") for inner in _MANIFEST_FOLDERS)
    manifest = next((read_jsonc(disk, path, problems) for path in manifests if disk.kind(path) is Kind.FILE), {})
    match manifest.get(part):
        case str(path):
            paths = strings_at([path])
        case list(listed):
            paths = strings_at(listed)
        case other:
            paths = ([] if value_at(other, "exclusive") else [part]) + strings_at(other, "paths")
    roots = dict.fromkeys(os.path.normpath(os.path.join(folder, path)) for path in paths)
    return [root for root in roots if is_within(root, folder)]
