"""The client's switches, and its trust in the project."""

import os
import sys
from typing import Any, NamedTuple

from skillshelf.agents.gemini.places import config_folder, settings_file, system_settings_files
from skillshelf.formats.jsonc import read_jsonc, strings_at, value_at
from skillshelf.model.agent_setup import Problem, Workspace
from skillshelf.model.disk import Disk, is_within, join
from skillshelf.model.placement import SourceKind

_TRUST = {"TRUST_FOLDER": True, "TRUST_PARENT": True, "DO_NOT_TRUST": False}


class Settings(NamedTuple):
    trusted: bool | None  # None while the client has yet to ask
    all_off: str  # the reason, if skills are off altogether
    disabled: dict[str, str]  # the reason, by lowercase name


def read_settings(disk: Disk, workspace: Workspace, problems: list[Problem]) -> Settings:
    def read(path: str) -> dict[str, Any]:
        return read_jsonc(disk, path, problems, trailing_commas=False)

    personal = {settings_file(workspace): read(settings_file(workspace))}
    system = {path: read(path) for path in system_settings_files(workspace)}
    asks = [value_at(layer, "security", "folderTrust", "enabled") for layer in (personal | system).values()]
    rules = read(join(config_folder(workspace), "trustedFolders.json"))
    trusted = _trust(disk, workspace, rules, asks=next((ask for ask in reversed(asks) if ask is not None), True))
    path = settings_file(workspace, SourceKind.PROJECT)
    all_off, disabled = "", {}
    for file, layer in (personal | ({} if trusted is False else {path: read(path)}) | system).items():
        where = workspace.shorten(file)
        if isinstance(enabled := value_at(layer, "skills", "enabled"), bool):
            all_off = "" if enabled else f"skills.enabled is false in {where}."
        for name in strings_at(layer, "skills", "disabled"):
            disabled[name.lower()] = f"It is in skills.disabled in {where}."
    return Settings(trusted, all_off, disabled)


def _as_compared(path: str) -> str:
    """On macOS and Windows the client writes and compares trusted folders in lower case."""
    return path.lower() if sys.platform in ("darwin", "win32") else path


def _trust(disk: Disk, workspace: Workspace, rules: dict[str, Any], asks: bool) -> bool | None:
    stated = workspace.environment.get("GEMINI_CLI_TRUST_WORKSPACE")
    if stated == "false" or workspace.environment.get("GEMINI_RESTRICTED_MODE") == "true":
        return False
    if stated == "true" or not asks:
        return True
    for path in sorted(filter(os.path.isabs, strings_at(list(rules))), key=len, reverse=True):
        folder = os.path.dirname(path) if rules[path] == "TRUST_PARENT" else path
        if is_within(_as_compared(workspace.project), _as_compared(disk.resolve(folder))):
            return _TRUST.get(str(rules[path]))
    return None
