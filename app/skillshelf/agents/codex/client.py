"""Holds the facts that change with the client's version, and names the folders that it looks in."""

import os
import sys
import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from skillshelf.model.agent_setup import Workspace, children_or_problem
from skillshelf.model.disk import Disk, Kind, ancestors, join

AGENT_ID = "codex"
CONFIG_FILE = "config.toml"
PROFILE_VARIABLE = "SKILLSHELF_CODEX_PROFILE"  # stands for the client's --profile, of which the disk has no record


class Family(NamedTuple):
    """Groups the models that have the same context window."""

    names: list[str]  # a model belongs if its name starts with one of these
    window: int  # in tokens; 0 for none
    maximum: int  # the largest window that a setting can give it


class SystemSkill(NamedTuple):
    """Describes a skill that comes with the client."""

    name: str
    length: int = 0  # of its description; 0 if it is not in the catalog


class Client(NamedTuple):
    """Holds what is known of the version that the rules were checked against."""

    version: str
    default_model: str
    families: list[Family]
    system_skills: list[SystemSkill]


def _read_data_file(name: str) -> dict[str, Any]:
    path = Path(__file__).with_name(name)
    return tomllib.loads(path.read_text("utf-8"))


def _read_client() -> Client:
    models = _read_data_file("models.toml")
    system = _read_data_file("system_skills.toml")
    return Client(
        version=models["client_version"],
        default_model=models["default"],
        families=[Family(**family) for family in models["families"]],
        system_skills=[SystemSkill(**skill) for skill in system["skills"]],
    )


CLIENT = _read_client()


def codex_home(workspace: Workspace) -> str:
    folder = workspace.environment.get("CODEX_HOME") or join(workspace.home, ".codex")
    return workspace.absolute(folder)


def user_config(workspace: Workspace) -> str:
    return join(codex_home(workspace), CONFIG_FILE)


def profile_files(disk: Disk, workspace: Workspace) -> dict[str, str]:
    """Returns the path of each NAME.config.toml in the client's home, by the profile's name."""
    home = codex_home(workspace)
    ending = f".{CONFIG_FILE}"
    files = {}
    for name in sorted(children_or_problem(disk, home, problems=[])):
        if name.endswith(ending):
            files[name.removesuffix(ending)] = join(home, name)
    return files


def admin_folder(workspace: Workspace) -> str | None:
    """Returns the folder of the config and skills for all users, or None if the system's folders are ignored."""
    if not workspace.system_root:
        return None
    if sys.platform == "win32":
        shared = workspace.environment.get("PROGRAMDATA") or os.path.join(workspace.system_root, "ProgramData")
        return os.path.join(shared, "OpenAI", "Codex")
    return os.path.join(workspace.system_root, "etc", "codex")


def plugin_cache(workspace: Workspace) -> str:
    return os.path.join(codex_home(workspace), "plugins", "cache")


def project_folders(disk: Disk, workspace: Workspace, markers: Sequence[str], needs_head: bool = False) -> list[str]:
    """Returns the folders from the working directory up to the project root, which is the first to hold a marker.

    Without a root, that is the working directory alone. With `needs_head`, a .git folder counts only if it has a HEAD.
    """
    folders = []
    for folder in ancestors(workspace.project):
        folders.append(folder)
        if any(_holds_marker(disk, folder, marker, needs_head) for marker in markers):
            return folders
    return [workspace.project]


def _holds_marker(disk: Disk, folder: str, marker: str, needs_head: bool) -> bool:
    path = join(folder, marker)
    if needs_head and marker == ".git" and disk.kind(path) is Kind.FOLDER:
        path = join(path, "HEAD")
    return disk.kind(path) is not Kind.MISSING
