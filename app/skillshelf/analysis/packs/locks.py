"""Reads the lock files in which `npx skills` records what it installed, for the user and for each project."""

import json
import os
import re
import shlex
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from skillshelf.agents import SHARED_FOLDER
from skillshelf.analysis.packs.pack import (
    SHORT_COMMIT,
    Installer,
    Pack,
    field_day,
    field_text,
    name_from_address,
    read_record,
    without_credential,
)
from skillshelf.disk.git import repository_folders
from skillshelf.disk.walk import SKILL_FILE
from skillshelf.model.agent_setup import Workspace, children_or_problem
from skillshelf.model.disk import Disk, Kind, join
from skillshelf.model.inventory import Inventory, Skill
from skillshelf.model.parked_names import SUFFIX
from skillshelf.model.placement import IN_PROJECT, Placement, Source, SourceKind

_PROJECT_LOCK = "skills-lock.json"
_NOT_IN_FOLDER_NAMES = re.compile(r"[^a-z0-9._]+")


class MissingSkill(NamedTuple):
    """Describes a skill that a lock file lists, and that was not found on disk."""

    name: str
    lock: str
    path: str  # where the installer would put its file
    fix: str


class _Lock(NamedTuple):
    """Holds one lock file."""

    records: Mapping[str, Any]  # by the skills' names
    installed_in: str  # the folder in which the installer puts those skills


class Locks:
    """Finds skills in the lock files, and reads each of those once."""

    def __init__(self, disk: Disk, workspace: Workspace) -> None:
        self._disk = disk
        self._workspace = workspace
        self._records_by_path: dict[str, Mapping[str, Any]] = {}
        self._locks_by_source: dict[Source, list[_Lock]] = {}

    def pack_of(self, skill: Skill, placement: Placement) -> Pack | None:
        """Returns the pack that a lock of the placement's source gives for the skill's folder or name."""
        locks = self._locks_of(placement.source)
        if not locks or not placement.path.endswith(os.sep + SKILL_FILE):
            return None

        folder_name = os.path.basename(os.path.dirname(skill.key.place))
        for lock in locks:
            for name in (folder_name, placement.name):
                pack = _pack_in_record(lock.records.get(name))
                if pack is None:
                    continue
                if self._is_only_namesake(skill, os.path.join(lock.installed_in, name, SKILL_FILE)):
                    return None
                return pack
        return None

    def _is_only_namesake(self, skill: Skill, installed_path: str) -> bool:
        """Returns whether the installed skill is another file, with another text.

        A lock goes by name alone, so the user's own skill of that name must not pass for the installed one.
        """
        installed = self._disk.resolve(installed_path)
        if installed == skill.file or self._disk.kind(installed) is not Kind.FILE:
            return False
        return read_record(self._disk, installed) != read_record(self._disk, skill.file)

    def _locks_of(self, source: Source) -> list[_Lock]:
        if source not in self._locks_by_source:
            self._locks_by_source[source] = self._find_locks(source)
        return self._locks_by_source[source]

    def _find_locks(self, source: Source) -> list[_Lock]:
        """Returns the locks of the home or project that the source belongs to, if they hold any record."""
        if not source.root:
            return []
        if source.kind in IN_PROJECT:
            top = os.path.dirname(os.path.dirname(source.root))
            paths = [join(top, _PROJECT_LOCK)]
        elif source.kind is SourceKind.PERSONAL:
            top = self._workspace.home
            paths = _user_lock_files(self._workspace)
        else:
            return []

        installed_in = os.path.join(top, SHARED_FOLDER, "skills")
        locks = [_Lock(self._records(path), installed_in) for path in paths]
        return [lock for lock in locks if lock.records]

    def _records(self, path: str) -> Mapping[str, Any]:
        if path not in self._records_by_path:
            self._records_by_path[path] = _parse_records(read_record(self._disk, path))
        return self._records_by_path[path]


def missing_skills(inventory: Inventory) -> list[MissingSkill]:
    """Returns those of the user's lock file, and of the project's."""
    return inventory.cached(MissingSkill, lambda: list(_missing_skills(inventory)))


def _missing_skills(inventory: Inventory) -> Iterator[MissingSkill]:
    workspace = inventory.workspace
    for lock in _user_lock_files(workspace):
        if inventory.disk.kind(lock) is Kind.FILE:
            yield from _missing_from(inventory, lock, workspace.home, options=["--global"])
            break
    for folder in repository_folders(inventory.disk, workspace.project):
        yield from _missing_from(inventory, join(folder, _PROJECT_LOCK), folder, options=[])


def _missing_from(inventory: Inventory, lock: str, top: str, options: list[str]) -> Iterator[MissingSkill]:
    """Yields the missing skills of one lock file. `top` is the home or the project that it is for."""
    disk = inventory.disk
    records = _parse_records(read_record(disk, lock))
    if not records:
        return

    names_in_use = _names_in_use(inventory)
    for name, record in records.items():
        pack = _pack_in_record(record)
        folder_name = _folder_name(name)
        if pack is None or not folder_name or folder_name in names_in_use or _is_in_dot_folder(disk, top, folder_name):
            continue
        command = shlex.join(["npx", "skills", "add", pack.origin, "--skill", field_text(name), *options])
        path = os.path.join(top, SHARED_FOLDER, "skills", folder_name, SKILL_FILE)
        yield MissingSkill(name=field_text(name), lock=lock, path=path, fix=f"Install it again: `{command}`.")


def _folder_name(name: str) -> str:
    """Returns the name of the folder in which the installer puts a skill."""
    return _NOT_IN_FOLDER_NAMES.sub("-", name.lower()).strip(".-")


def _names_in_use(inventory: Inventory) -> set[str]:
    """Returns the folder names of the skills outside plugins, on or off. A broken link does not count."""
    names = set()
    for skill in inventory.skills:
        placement = skill.placements[0]
        is_own = placement.source.kind in (SourceKind.PERSONAL, *IN_PROJECT)
        if is_own and inventory.disk.own_kind(skill.file) is Kind.FILE:
            names.add(_folder_name(placement.name))
            names.add(_folder_name(os.path.basename(os.path.dirname(placement.path))))
    return names


def _is_in_dot_folder(disk: Disk, top: str, folder_name: str) -> bool:
    """Returns whether the skill is in some `.NAME/skills`, as the installer serves many more agents than are known."""
    for name in children_or_problem(disk, top, []):
        if not name.startswith("."):
            continue
        for root in ("skills", f"skills{SUFFIX}"):
            if disk.kind(os.path.join(top, name, root, folder_name, SKILL_FILE)) is Kind.FILE:
                return True
    return False


def _user_lock_files(workspace: Workspace) -> list[str]:
    """Returns where the user's own lock file may be, the likelier place first."""
    folders = []
    if state_home := workspace.environment.get("XDG_STATE_HOME"):
        folders.append(join(workspace.absolute(state_home), "skills"))
    folders.append(join(workspace.home, SHARED_FOLDER))
    return [join(folder, ".skill-lock.json") for folder in folders]


def _parse_records(text: str) -> Mapping[str, Any]:
    """Returns a lock file's records by name. A damaged file has none."""
    try:
        content = json.loads(text)
    except (ValueError, RecursionError):
        return {}
    if not isinstance(content, dict):
        return {}
    records = content.get("skills")
    return records if isinstance(records, dict) else {}


def _pack_in_record(record: Any) -> Pack | None:
    """Returns the pack of one skill's record, or None if that names no source."""
    if not isinstance(record, dict):
        return None
    source = field_text(record.get("source"))
    if not source:
        return None

    address = field_text(record.get("sourceUrl")) or source
    folder_hash = field_text(record.get("skillFolderHash"))[:SHORT_COMMIT]
    return Pack(
        name=name_from_address(source),
        installer=Installer.NPX,
        origin=without_credential(address),
        version=field_text(record.get("ref")) or folder_hash,
        installed=field_day(record.get("installedAt")),
        updated=field_day(record.get("updatedAt")),
    )
