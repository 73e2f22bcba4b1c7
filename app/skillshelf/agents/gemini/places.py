"""The folders and files that the client looks in."""

import os
import sys
from collections.abc import Iterator

from skillshelf.disk.scan import Scanner
from skillshelf.formats.jsonc import read_jsonc, strings_at
from skillshelf.model.agent_setup import Workspace
from skillshelf.model.disk import Kind, join
from skillshelf.model.placement import Source, SourceKind

AGENT_ID = "gemini"
_SYSTEM = {"darwin": ("Library", "Application Support", "GeminiCli"), "win32": ("ProgramData", "gemini-cli")}


def _home(workspace: Workspace) -> str:
    return workspace.absolute(workspace.environment.get("GEMINI_CLI_HOME") or workspace.home)


def config_folder(workspace: Workspace) -> str:
    return join(_home(workspace), ".gemini")


def settings_file(workspace: Workspace, kind: SourceKind = SourceKind.PERSONAL) -> str:
    return os.path.join(
        workspace.project if kind is SourceKind.PROJECT else _home(workspace), ".gemini", "settings.json"
    )


def system_settings_files(workspace: Workspace) -> list[str]:
    folder = _SYSTEM.get(sys.platform, ("etc", "gemini-cli"))
    return [os.path.join(workspace.system_root, *folder, "settings.json")] if workspace.system_root else []


def skill_sources(workspace: Workspace) -> list[Source]:
    """Lowest precedence first."""
    return [
        Source(kind, f"{kind.capitalize()} ({name})", os.path.join(folder, name, "skills"))
        for kind, folder in ((SourceKind.PERSONAL, _home(workspace)), (SourceKind.PROJECT, workspace.project))
        for name in (".gemini", ".agents")
    ]


def extension_sources(scanner: Scanner, workspace: Workspace) -> Iterator[tuple[Source, bool]]:
    """Each installed extension's skills, and whether it is on in this project."""
    disk, problems, installed = scanner.disk, scanner.problems, join(config_folder(workspace), "extensions")
    enablement = read_jsonc(disk, join(installed, "extension-enablement.json"), problems)
    for folder in (join(installed, name) for name in sorted(scanner.children(installed))):
        if disk.kind(folder) is not Kind.FOLDER:
            continue
        record = read_jsonc(disk, join(folder, ".gemini-extension-install.json"), problems)
        linked = strings_at([record.get("source")]) if record.get("type") == "link" else []
        folder, kind = (
            (workspace.absolute(linked[0]), SourceKind.PLUGIN_IN_PLACE) if linked else (folder, SourceKind.PLUGIN)
        )
        if isinstance(name := read_jsonc(disk, join(folder, "gemini-extension.json"), problems).get("name"), str):
            is_on = _is_on(strings_at(enablement, name, "overrides"), workspace.project)
            yield Source(kind, f"Extension {name}", join(folder, "skills"), name), is_on


def rule_path(folder: str) -> str:
    """A folder as an extension's rules spell it on every platform: `/home/me/` or `/C:/Users/me/`."""
    inner = folder.replace("\\", "/").strip("/")
    return f"/{inner}/" if inner else "/"


def _is_on(overrides: list[str], project: str) -> bool:
    """The last rule that covers the project decides: `!` switches off, and `*` takes in subfolders."""
    here = rule_path(project)
    for rule in reversed(overrides):
        folder = rule_path(rule.removeprefix("!").removesuffix("*"))
        if here == folder or (rule.endswith("*") and here.startswith(folder)):
            return not rule.startswith("!")
    return True
