"""Plugin manifests. One names the skills below it, whether its plugin is installed or not."""

import json
import os
from typing import NamedTuple

from skillshelf.model.disk import Disk, Kind, Reader, join
from skillshelf.model.errors import UnreadableError

_FOLDERS = (".codex-plugin", ".claude-plugin", ".cursor-plugin")  # the first that holds a manifest counts
_FILE = "plugin.json"
_PORTABLE_SCHEMA = "https://agent-plugins.org/schemas/"


class Manifest(NamedTuple):
    name: str = ""
    skills: str = ""  # its valid skill paths, one on each line
    portable: bool = False
    error: str = ""


def parse_manifest(content: bytes) -> Manifest:
    try:
        values = json.loads(content.decode("utf-8"))
    except (ValueError, RecursionError) as error:
        return Manifest(error=f"It is not valid JSON: {error}.")
    if not isinstance(values, dict) or not isinstance(name := values.get("name", ""), str):
        return Manifest(error="It must be a JSON object, with a string as its name.")
    paths = values.get("skills")
    paths = paths if isinstance(paths, list) else [paths]
    valid = filter(_is_inside, paths) if all(isinstance(path, str) for path in paths) else ()
    portable = str(values.get("$schema")).startswith(_PORTABLE_SCHEMA)
    return Manifest(name if name.strip() else "", "\n".join(valid), portable)


def _is_inside(path: str) -> bool:
    return path.startswith("./") and path != "./" and os.pardir not in path.replace(os.sep, "/").split("/")


MANIFEST = Reader("codex manifest", Manifest, parse_manifest)


def find_manifest(disk: Disk, folder: str, installed: bool = False) -> tuple[str, Manifest] | None:
    """With its path. `folder` is a real path. The portable format counts only in an installed plugin."""
    if installed and (manifest := _read(disk, path := join(folder, _FILE))).portable:
        return path, manifest
    for name in _FOLDERS:
        holder = join(folder, name)
        if disk.own_kind(holder) is not Kind.MISSING and disk.kind(path := join(holder, _FILE)) is Kind.FILE:
            return path, _read(disk, path)
    return None


def _read(disk: Disk, path: str) -> Manifest:
    try:
        return disk.read(path, MANIFEST)
    except UnreadableError as error:
        return Manifest(error=str(error))


class Prefixes:
    """What goes before a skill's name: `NAME:` from the nearest usable manifest at or above its real folder."""

    def __init__(self, disk: Disk) -> None:
        self._disk = disk
        self._known: dict[str, str] = {}

    def of(self, folder: str) -> str:
        if folder not in self._known:
            above, name = os.path.split(folder)
            if (found := find_manifest(self._disk, folder)) and not found[1].error:
                self._known[folder] = f"{found[1].name or name}:"
            else:
                self._known[folder] = self.of(above) if above != folder else ""
        return self._known[folder]
