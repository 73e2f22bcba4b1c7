"""Names the folders and files that the client looks in."""

import os
import sys
from collections.abc import Iterator

from skillshelf.disk.scan import Scanner
from skillshelf.formats.jsonc import read_jsonc, strings_at
from skillshelf.model.agent_setup import Workspace
from skillshelf.model.disk import Kind, join
from skillshelf.model.placement import Source, SourceKind

AGENT_ID = "gemini"
_SYSTEM_FOLDERS = {"darwin": ("Library", "Application Support", "GeminiCli"), "win32": ("ProgramData", "gemini-cli")}
_USUAL_SYSTEM_FOLDER = ("etc", "gemini-cli")


def _home(workspace: Workspace) -> str:
    return workspace.absolute(workspace.environment.get("GEMINI_CLI_HOME") or workspace.home)


def config_folder(workspace: Workspace) -> str:
    return join(_home(workspace), ".gemini")


def settings_file(workspace: Workspace, kind: SourceKind = SourceKind.PERSONAL) -> str:
    """Returns the path of the user's settings, or of the project's."""
    folder = workspace.project if kind is SourceKind.PROJECT else _home(workspace)
    return os.path.join(folder, ".gemini", "settings.json")


def system_settings_files(workspace: Workspace) -> list[str]:
    """Returns the path of the settings for all users, or none if the system's folders are ignored."""
    if not workspace.system_root:
        return []
    folder = _SYSTEM_FOLDERS.get(sys.platform, _USUAL_SYSTEM_FOLDER)
    return [os.path.join(workspace.system_root, *folder, "settings.json")]


def enablement_file(workspace: Workspace) -> str:
    """Returns the path of the rules that say in which folders each extension is on."""
    return os.path.join(config_folder(workspace), "extensions", "extension-enablement.json")


def skill_sources(workspace: Workspace) -> list[Source]:
    """Returns the user's and the project's folders of skills, with the lowest precedence first."""
    sources = []
    for kind, folder in ((SourceKind.PERSONAL, _home(workspace)), (SourceKind.PROJECT, workspace.project)):
        for dot_folder in (".gemini", ".agents"):
            label = f"{kind.capitalize()} ({dot_folder})"
            sources.append(Source(kind, label, os.path.join(folder, dot_folder, "skills")))
    return sources


def extension_sources(scanner: Scanner, workspace: Workspace) -> Iterator[tuple[Source, bool]]:
    """Yields each installed extension's folder of skills, and whether the extension is on in this project."""
    enablement = read_jsonc(scanner.disk, enablement_file(workspace), scanner.problems)
    extensions_folder = join(config_folder(workspace), "extensions")
    for child in sorted(scanner.children(extensions_folder)):
        source = _extension_source(scanner, workspace, join(extensions_folder, child))
        if source:
            rules = strings_at(enablement, source.plugin, "overrides")
            yield source, _is_on(rules, workspace.project)


def _extension_source(scanner: Scanner, workspace: Workspace, folder: str) -> Source | None:
    """Returns the skills' source for the extension that is installed in a folder, or None if none is."""
    if scanner.disk.kind(folder) is not Kind.FOLDER:
        return None
    kind = SourceKind.PLUGIN
    if linked_folder := _linked_folder(scanner, workspace, folder):
        kind = SourceKind.PLUGIN_IN_PLACE
        folder = linked_folder
    manifest = read_jsonc(scanner.disk, join(folder, "gemini-extension.json"), scanner.problems)
    name = manifest.get("name")
    if not isinstance(name, str):
        return None
    return Source(kind, f"Extension {name}", root=join(folder, "skills"), plugin=name)


def _linked_folder(scanner: Scanner, workspace: Workspace, folder: str) -> str | None:
    """Returns where an extension really is, if its record says that it was linked and not copied."""
    record = read_jsonc(scanner.disk, join(folder, ".gemini-extension-install.json"), scanner.problems)
    target = record.get("source")
    is_path = isinstance(target, str) and "\0" not in target
    if record.get("type") == "link" and is_path:
        return workspace.absolute(str(target))
    return None


def rule_path(folder: str) -> str:
    """Returns a folder as an extension's rules spell it on every platform: `/home/me/` or `/C:/Users/me/`."""
    inner = folder.replace("\\", "/").strip("/")
    return f"/{inner}/" if inner else "/"


def _is_on(rules: list[str], project: str) -> bool:
    """Returns what the last rule that covers the project says: `!` switches off, and `*` takes in subfolders."""
    here = rule_path(project)
    for rule in reversed(rules):
        folder = rule_path(rule.removeprefix("!").removesuffix("*"))
        takes_in_subfolders = rule.endswith("*")
        if here == folder or (takes_in_subfolders and here.startswith(folder)):
            return not rule.startswith("!")
    return True
