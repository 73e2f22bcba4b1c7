"""The folders and files that the client looks in."""

import os
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from skillshelf.disk.scan import project_folders
from skillshelf.model.agent_setup import Workspace
from skillshelf.model.disk import Disk, join
from skillshelf.model.placement import Source, SourceKind

AGENT_ID = "opencode"
CONFIG_NAMES = ("opencode.json", "opencode.jsonc")
AGENT_FOLDERS = ("agent", "agents", "mode", "modes")
_ALL_OFF = ("OPENCODE_DISABLE_EXTERNAL_SKILLS",)
_VARIABLES = {
    ".claude": (*_ALL_OFF, "OPENCODE_DISABLE_CLAUDE_CODE", "OPENCODE_DISABLE_CLAUDE_CODE_SKILLS"),
    ".agents": _ALL_OFF,
}


class Root(NamedTuple):
    source: Source
    dot_folders: bool = False
    off: str = ""  # why the client skips it


def config_folders(workspace: Workspace) -> tuple[str, str]:
    base = workspace.absolute(workspace.environment.get("XDG_CONFIG_HOME") or join(workspace.home, ".config"))
    return join(base, "opencode"), join(workspace.home, ".opencode")


def _searched(disk: Disk, workspace: Workspace) -> list[str]:
    """Outside a repository the client goes on above the home, where the folders are the system's."""
    return project_folders(disk, workspace, past_home=workspace.system_root is not None)


def _own_folders(disk: Disk, workspace: Workspace) -> list[tuple[SourceKind, str]]:
    main, in_home = config_folders(workspace)
    in_project = [join(folder, ".opencode") for folder in _searched(disk, workspace) if folder != workspace.home]
    extra = workspace.environment.get("OPENCODE_CONFIG_DIR")
    return [
        (SourceKind.PERSONAL, main),
        *((SourceKind.PROJECT, folder) for folder in in_project),
        (SourceKind.PERSONAL, in_home),
        *([(SourceKind.PERSONAL, workspace.absolute(extra))] if extra else []),
    ]


def config_sources(disk: Disk, workspace: Workspace) -> list[str]:
    """The config files, and the folders of agents' files that are read between them. Later wins."""
    main, *others = (folder for _, folder in _own_folders(disk, workspace))
    paths = [join(main, name) for name in ("config.json", *CONFIG_NAMES)]
    if extra := workspace.environment.get("OPENCODE_CONFIG"):
        paths.append(workspace.absolute(extra))
    paths += [join(folder, name) for folder in reversed(_searched(disk, workspace)) for name in CONFIG_NAMES]
    paths += [join(main, name) for name in AGENT_FOLDERS]
    return paths + [join(folder, name) for folder in others for name in (*CONFIG_NAMES, *AGENT_FOLDERS)]


def config_files(disk: Disk, workspace: Workspace) -> list[str]:
    return [path for path in config_sources(disk, workspace) if os.path.basename(path) not in AGENT_FOLDERS]


def skill_roots(disk: Disk, workspace: Workspace, paths: Sequence[str], has_urls: bool) -> Iterator[Root]:
    for folder in (workspace.home, *_searched(disk, workspace)):
        kind = SourceKind.PERSONAL if folder == workspace.home else SourceKind.PROJECT
        for name, variables in _VARIABLES.items():
            stated = [v for v in variables if workspace.environment.get(v, "").lower() in ("1", "true")]
            source = Source(kind, f"{kind.capitalize()} ({name})", os.path.join(folder, name, "skills"))
            yield Root(source, dot_folders=True, off=f"{stated[0]} is set." if stated else "")
    for kind, folder in _own_folders(disk, workspace):
        for name in ("skills", "skill"):
            yield Root(Source(kind, f"{kind.capitalize()} ({os.path.basename(folder)})", join(folder, name)))
    for root in map(workspace.absolute, paths):
        yield Root(Source(SourceKind.ADDED, f"Added {workspace.shorten(root)}", root))
    if has_urls:
        cache = workspace.absolute(workspace.environment.get("XDG_CACHE_HOME") or join(workspace.home, ".cache"))
        yield Root(Source(SourceKind.SYNCED, "Downloaded", os.path.join(cache, "opencode", "skills")))
