"""Names the folders and files that the client looks in."""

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
# The folders that the client shares with other agents, each with the variables that make it skip that folder.
_NO_EXTERNAL_SKILLS = "OPENCODE_DISABLE_EXTERNAL_SKILLS"
_EXTERNAL_FOLDERS = {
    ".claude": (_NO_EXTERNAL_SKILLS, "OPENCODE_DISABLE_CLAUDE_CODE", "OPENCODE_DISABLE_CLAUDE_CODE_SKILLS"),
    ".agents": (_NO_EXTERNAL_SKILLS,),
}


class Root(NamedTuple):
    """Names a folder of skills."""

    source: Source
    dot_folders: bool = False  # whether the search enters them
    why_off: str = ""  # a sentence, if the client skips this root


class ConfigFolders(NamedTuple):
    """Names the user's two config folders."""

    main: str  # usually ~/.config/opencode
    in_home: str  # ~/.opencode


def config_folders(workspace: Workspace) -> ConfigFolders:
    base = _xdg_folder(workspace, "XDG_CONFIG_HOME", default=".config")
    return ConfigFolders(main=join(base, "opencode"), in_home=join(workspace.home, ".opencode"))


def cache_folder(workspace: Workspace) -> str:
    return join(_xdg_folder(workspace, "XDG_CACHE_HOME", default=".cache"), "opencode")


def _xdg_folder(workspace: Workspace, variable: str, default: str) -> str:
    folder = workspace.environment.get(variable) or join(workspace.home, default)
    return workspace.absolute(folder)


def _searched_folders(disk: Disk, workspace: Workspace) -> list[str]:
    """Returns the folders from the working directory upward. Outside a repository they go on above the home."""
    counts_system_folders = workspace.system_root is not None
    return project_folders(disk, workspace, past_home=counts_system_folders)


def own_folders(disk: Disk, workspace: Workspace) -> Iterator[tuple[SourceKind, str]]:
    """Yields the client's own config folders in the order in which it reads them, each with whose it is."""
    user_folders = config_folders(workspace)
    yield SourceKind.PERSONAL, user_folders.main
    for folder in _searched_folders(disk, workspace):
        if folder != workspace.home:
            yield SourceKind.PROJECT, join(folder, ".opencode")
    yield SourceKind.PERSONAL, user_folders.in_home
    if extra_folder := workspace.environment.get("OPENCODE_CONFIG_DIR"):
        yield SourceKind.PERSONAL, workspace.absolute(extra_folder)


def config_sources(disk: Disk, workspace: Workspace) -> list[str]:
    """Returns the config files, and the folders of agents' files that are read between them. Later wins."""
    main, *others = (folder for _, folder in own_folders(disk, workspace))
    paths = [join(main, name) for name in ("config.json", *CONFIG_NAMES)]
    if extra_file := workspace.environment.get("OPENCODE_CONFIG"):
        paths.append(workspace.absolute(extra_file))
    for folder in reversed(_searched_folders(disk, workspace)):
        paths += [join(folder, name) for name in CONFIG_NAMES]
    paths += [join(main, name) for name in AGENT_FOLDERS]
    for folder in others:
        paths += [join(folder, name) for name in CONFIG_NAMES + AGENT_FOLDERS]
    return paths


def is_agent_folder(config_source: str) -> bool:
    return os.path.basename(config_source) in AGENT_FOLDERS


def config_files(disk: Disk, workspace: Workspace) -> list[str]:
    """Returns the config files alone. Later wins."""
    return [path for path in config_sources(disk, workspace) if not is_agent_folder(path)]


def skill_roots(disk: Disk, workspace: Workspace, paths: Sequence[str], has_urls: bool) -> Iterator[Root]:
    """Yields the folders of skills. `paths` and `has_urls` are what the config has in skills.paths and skills.urls."""
    yield from _external_roots(disk, workspace)

    for kind, folder in own_folders(disk, workspace):
        label = f"{kind.capitalize()} ({os.path.basename(folder)})"
        yield Root(Source(kind, label, join(folder, "skills")))
        yield Root(Source(kind, label, join(folder, "skill")))

    for path in paths:
        folder = workspace.absolute(path)
        yield Root(Source(SourceKind.ADDED, f"Added {workspace.shorten(folder)}", folder))

    if has_urls:
        yield Root(Source(SourceKind.SYNCED, "Downloaded", join(cache_folder(workspace), "skills")))


def _external_roots(disk: Disk, workspace: Workspace) -> Iterator[Root]:
    """Yields the folders of skills that other agents read too, in the home and then in the project."""
    for folder in (workspace.home, *_searched_folders(disk, workspace)):
        kind = SourceKind.PERSONAL if folder == workspace.home else SourceKind.PROJECT
        for dot_folder, variables in _EXTERNAL_FOLDERS.items():
            label = f"{kind.capitalize()} ({dot_folder})"
            source = Source(kind, label, os.path.join(folder, dot_folder, "skills"))
            yield Root(source, dot_folders=True, why_off=_why_off(workspace, variables))


def _why_off(workspace: Workspace, variables: Sequence[str]) -> str:
    for variable in variables:
        if workspace.environment.get(variable, "").lower() in ("1", "true"):
            return f"{variable} is set."
    return ""
