"""The facts that change with the client's version, and the folders that it looks in."""

import os
import sys
import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from skillshelf.model.agent_setup import Workspace, children_or_problem
from skillshelf.model.disk import Disk, Kind, ancestors, join

AGENT_ID = "codex"
CONFIG_FILE = "config.toml"
PROFILE_VARIABLE = "SKILLSHELF_CODEX_PROFILE"  # stands for the client's --profile, of which the disk has no record


class Family(NamedTuple):
    names: list[str]
    window: int  # 0 for none
    maximum: int


class SystemSkill(NamedTuple):
    name: str
    length: int = 0


class Client(NamedTuple):
    version: str
    default_model: str
    families: list[Family]
    system_skills: list[SystemSkill]


def _read() -> Client:
    models, system = (
        tomllib.loads(Path(__file__).with_name(name).read_text("utf-8"))
        for name in ("models.toml", "system_skills.toml")
    )
    return Client(
        version=models["client_version"],
        default_model=models["default"],
        families=[Family(**family) for family in models["families"]],
        system_skills=[SystemSkill(**skill) for skill in system["skills"]],
    )


CLIENT = _read()


def codex_home(workspace: Workspace) -> str:
    return workspace.absolute(workspace.environment.get("CODEX_HOME") or join(workspace.home, ".codex"))


def user_config(workspace: Workspace) -> str:
    return join(codex_home(workspace), CONFIG_FILE)


def profile_files(disk: Disk, workspace: Workspace) -> dict[str, str]:
    """By name."""
    home, ending = codex_home(workspace), f".{CONFIG_FILE}"
    names = sorted(children_or_problem(disk, home, []))
    return {name.removesuffix(ending): join(home, name) for name in names if name.endswith(ending)}


def admin_folder(workspace: Workspace) -> str | None:
    if not workspace.system_root:
        return None
    if sys.platform == "win32":
        shared = workspace.environment.get("PROGRAMDATA") or os.path.join(workspace.system_root, "ProgramData")
        return os.path.join(shared, "OpenAI", "Codex")
    return os.path.join(workspace.system_root, "etc", "codex")


def plugin_cache(workspace: Workspace) -> str:
    return os.path.join(codex_home(workspace), "plugins", "cache")


def project_folders(disk: Disk, workspace: Workspace, markers: Sequence[str], needs_head: bool = False) -> list[str]:
    """From the working directory up to the project root; the working directory alone if no marker is found."""
    folders = []
    for folder in ancestors(workspace.project):
        folders.append(folder)
        for marker in markers:
            path = join(folder, marker)
            if needs_head and marker == ".git" and disk.kind(path) is Kind.FOLDER:
                path = join(path, "HEAD")
            if disk.kind(path) is not Kind.MISSING:
                return folders
    return folders[:1]
