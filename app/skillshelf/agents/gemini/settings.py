"""Reads the client's switches, and its trust in the project."""

import os
import sys
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from skillshelf.agents.gemini.places import config_folder, settings_file, system_settings_files
from skillshelf.formats.jsonc import read_jsonc, strings_at, value_at
from skillshelf.model.agent_setup import Problem, Workspace
from skillshelf.model.disk import Disk, is_within, join
from skillshelf.model.placement import SourceKind

DISABLED_SETTING = ("skills", "disabled")
_TRUST = {"TRUST_FOLDER": True, "TRUST_PARENT": True, "DO_NOT_TRUST": False}

Values = dict[str, Any]


class Settings(NamedTuple):
    """Holds what all the settings files together say about skills."""

    trusted: bool | None  # None while the client has yet to ask
    all_off: str  # the reason, if skills are off altogether
    disabled: dict[str, str]  # the reason, by lowercase name


def read_settings(disk: Disk, workspace: Workspace, problems: list[Problem]) -> Settings:
    """Returns the settings that hold in the workspace. The system's outvote the project's, and those the user's."""

    def read(path: str) -> Values:
        return read_jsonc(disk, path, problems, trailing_commas=False)

    personal_file = settings_file(workspace)
    personal = {personal_file: read(personal_file)}
    system = {path: read(path) for path in system_settings_files(workspace)}

    asks = _asks_for_trust((personal | system).values())
    trust_rules = read(join(config_folder(workspace), "trustedFolders.json"))
    trusted = _trust(disk, workspace, trust_rules, asks)

    project = {}
    if trusted is not False:
        project_file = settings_file(workspace, SourceKind.PROJECT)
        project = {project_file: read(project_file)}

    layers = personal | project | system
    return Settings(trusted, all_off=_why_all_off(workspace, layers), disabled=_disabled(workspace, layers))


def _why_all_off(workspace: Workspace, layers: Mapping[str, Values]) -> str:
    """Returns a sentence if the last file that sets skills.enabled makes it false, and else nothing."""
    for file, values in reversed(list(layers.items())):
        enabled = value_at(values, "skills", "enabled")
        if enabled is True:
            return ""
        if enabled is False:
            return f"skills.enabled is false in {workspace.shorten(file)}."
    return ""


def _disabled(workspace: Workspace, layers: Mapping[str, Values]) -> dict[str, str]:
    """Returns the reason for each disabled skill, by its lowercase name. The lists of all the files add up."""
    reasons = {}
    for file, values in layers.items():
        reason = f"It is in skills.disabled in {workspace.shorten(file)}."
        for name in strings_at(values, *DISABLED_SETTING):
            reasons[name.lower()] = reason
    return reasons


def _asks_for_trust(layers: Iterable[Values]) -> bool:
    """Returns whether the client asks about folders at all. It does unless the last file to say has that off."""
    asks = True
    for values in layers:
        stated = value_at(values, "security", "folderTrust", "enabled")
        if stated is not None:
            asks = bool(stated)
    return asks


def _trust(disk: Disk, workspace: Workspace, rules: Values, asks: bool) -> bool | None:
    """Returns whether the project is trusted, or None if the client has yet to ask."""
    stated = workspace.environment.get("GEMINI_CLI_TRUST_WORKSPACE")
    is_restricted = workspace.environment.get("GEMINI_RESTRICTED_MODE") == "true"
    if stated == "false" or is_restricted:
        return False
    if stated == "true" or not asks:
        return True
    return _recorded_trust(disk, workspace.project, rules)


def _recorded_trust(disk: Disk, project: str, rules: Values) -> bool | None:
    """Returns what trustedFolders.json says of the project. Of the rules that cover it, the longest path decides."""
    paths = [path for path in strings_at(list(rules)) if os.path.isabs(path)]
    for path in sorted(paths, key=len, reverse=True):
        level = str(rules[path])
        folder = os.path.dirname(path) if level == "TRUST_PARENT" else path
        if is_within(_as_compared(project), _as_compared(disk.resolve(folder))):
            return _TRUST.get(level)
    return None


def _as_compared(path: str) -> str:
    """Returns a path as the client compares it, which on macOS and Windows is in lower case."""
    if sys.platform in ("darwin", "win32"):
        return path.lower()
    return path
