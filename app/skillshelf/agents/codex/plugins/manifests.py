"""Reads plugin manifests. One gives its name to the skills below it, whether its plugin is installed or not."""

import json
import os
from typing import Any, NamedTuple

from skillshelf.model.disk import Disk, Kind, Reader, join
from skillshelf.model.errors import UnreadableError

_FOLDERS = (".codex-plugin", ".claude-plugin", ".cursor-plugin")  # the first that holds a manifest counts
_FILE = "plugin.json"
_PORTABLE_SCHEMA = "https://agent-plugins.org/schemas/"


class Manifest(NamedTuple):
    """Holds what a plugin.json says about skills."""

    name: str = ""
    skills: str = ""  # its valid skill paths, one on each line
    portable: bool = False  # it is in the format that several agents share
    error: str = ""  # a sentence on why the client cannot use it


def parse_manifest(content: bytes) -> Manifest:
    try:
        values = json.loads(content.decode("utf-8"))
    except (ValueError, RecursionError) as error:
        return Manifest(error=f"It is not valid JSON: {error}.")
    if not isinstance(values, dict) or not isinstance(values.get("name", ""), str):
        return Manifest(error="It must be a JSON object, with a string as its name.")
    name = values.get("name", "")
    return Manifest(
        name=name if name.strip() else "",
        skills="\n".join(_skill_paths(values.get("skills"))),
        portable=str(values.get("$schema")).startswith(_PORTABLE_SCHEMA),
    )


def _skill_paths(declared: Any) -> list[str]:
    """Returns the valid paths of a `skills` value, which is one path or a list. Anything but text spoils them all."""
    paths = declared if isinstance(declared, list) else [declared]
    if not all(isinstance(path, str) for path in paths):
        return []
    return [path for path in paths if _is_inside_plugin(path)]


def _is_inside_plugin(path: str) -> bool:
    if not path.startswith("./") or path == "./":
        return False
    parts = path.replace(os.sep, "/").split("/")
    return os.pardir not in parts


MANIFEST = Reader("codex manifest", Manifest, parse_manifest)


def find_manifest(disk: Disk, folder: str, installed: bool = False) -> tuple[str, Manifest] | None:
    """Returns the path and contents of a real folder's manifest. A portable one counts only in an installed plugin."""
    if installed:
        path = join(folder, _FILE)
        manifest = _read(disk, path)
        if manifest.portable:
            return path, manifest
    for name in _FOLDERS:
        holder = join(folder, name)
        if disk.own_kind(holder) is Kind.MISSING:
            continue
        path = join(holder, _FILE)
        if disk.kind(path) is Kind.FILE:
            return path, _read(disk, path)
    return None


def _read(disk: Disk, path: str) -> Manifest:
    try:
        return disk.read(path, MANIFEST)
    except UnreadableError as error:
        return Manifest(error=str(error))


class Prefixes:
    """Finds what goes before a skill's name: `NAME:` from the nearest usable manifest at or above its real folder."""

    def __init__(self, disk: Disk) -> None:
        self._disk = disk
        self._known: dict[str, str] = {}

    def of(self, folder: str) -> str:
        """Returns the prefix of the skills in a folder, which is empty if no manifest gives one."""
        if folder in self._known:
            return self._known[folder]
        parent, folder_name = os.path.split(folder)
        prefix = self._declared_in(folder, folder_name)
        if not prefix and parent != folder:
            prefix = self.of(parent)
        self._known[folder] = prefix
        return prefix

    def _declared_in(self, folder: str, folder_name: str) -> str:
        found = find_manifest(self._disk, folder)
        if not found:
            return ""
        _, manifest = found
        if manifest.error:
            return ""
        return f"{manifest.name or folder_name}:"
