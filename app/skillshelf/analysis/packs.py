"""Where each skill came from, by the records that its installer left."""

import json
import os
import re
from collections.abc import Iterable, Mapping
from enum import StrEnum
from typing import Any, NamedTuple

from skillshelf.agents import SHARED_FOLDER
from skillshelf.disk.git import main_checkout, repository_of
from skillshelf.disk.walk import SKILL_FILE
from skillshelf.formats.frontmatter import split_fences
from skillshelf.formats.yaml_tree import InvalidYamlError, parse_yaml
from skillshelf.model.checks import PluginOrigin
from skillshelf.model.disk import SKILL_FILE_LIMIT, Disk, Kind, Reader, join
from skillshelf.model.errors import UnreadableError
from skillshelf.model.inventory import Inventory, Skill
from skillshelf.model.keys import short_id
from skillshelf.model.placement import IN_PROJECT, Placement, Source, SourceKind, is_switchable
from skillshelf.model.switches import Plugin

_KEPT = 200  # characters of a record's field
_SHORT_COMMIT = 7
_REMOTE = re.compile(r'^[ \t]*\[remote "([^"\n]*)"\][^\[]*?^[ \t]*url[ \t]*=[ \t]*"?([^\s"]+)', re.MULTILINE)
_DAY = re.compile(r"\d{4}-\d\d-\d\d")


class Installer(StrEnum):
    PLUGIN = "plugin"
    NPX = "npx skills"
    GH = "gh skill"
    GIT = "git clone"


class Pack(NamedTuple):
    name: str  # such as owner/repository, or a plugin's key
    installer: Installer
    origin: str = ""  # an address, without any credential
    version: str = ""
    installed: str = ""  # these two are days, as 2026-08-30
    updated: str = ""

    @property
    def id(self) -> str:
        return short_id(self.name)

    @property
    def details(self) -> str:
        """All but its name, for the user."""
        origin = f"{self.installer} from {self.origin}" if self.origin else self.installer
        updated = self.updated != self.installed and self.updated
        days = (self.installed and f"installed {self.installed}", updated and f"updated {updated}")
        return ", ".join(part for part in (origin, self.version, *days) if part)


def pack_of(inventory: Inventory, skill: Skill, has_metadata: bool = True) -> Pack | None:
    """None for a skill of which no installer has a record, such as one that the user wrote.

    A caller that knows the skill to have no `metadata` field saves a read of its file.
    """
    return _records(inventory).pack_of(skill, has_metadata)


def packs_of(inventory: Inventory, skills: Iterable[Skill]) -> list[Pack | None]:
    """`pack_of` for many."""
    return list(map(_records(inventory).pack_of, skills))


def _records(inventory: Inventory) -> "_Records":
    return inventory.cached(Pack, lambda: _Records(inventory))


def is_installed(skill: Skill) -> bool:
    """On or off. Not a built-in, an earlier parked copy, or a file that never loads, as a marketplace's clone is."""
    return skill.has_file and not skill.built_in and not skill.superseded and any(map(is_switchable, skill.placements))


def pack_of_plugin(inventory: Inventory, plugin: Plugin) -> Pack:
    return _records(inventory).plugin(plugin.agent, plugin.name)


def without_credential(address: str) -> str:
    """As host/path. A token can stand before the host, or in the query."""
    rest = re.sub(r"^[\w+.-]+://", "", address.strip()).rpartition("@")[2] if "://" in address else address.strip()
    rest = re.sub(r"^[^/]*@([^/:]+):", r"\1/", rest)
    return re.split("[?#]", rest)[0].rstrip("/").removesuffix(".git")[:_KEPT]


def _name_of(address: str) -> str:
    """The host is left out where the rest reads as owner/repository."""
    host, _, path = (bare := without_credential(address)).partition("/")
    return path if "." in host.strip(".") and "/" in path else bare


def _text(value: Any) -> str:
    return value.strip()[:_KEPT] if isinstance(value, str) else ""


def _day(value: Any) -> str:
    return found[0] if (found := _DAY.match(_text(value))) else ""


class _Stamp(NamedTuple):
    """What `gh skill` writes into the frontmatter."""

    repository: str = ""
    version: str = ""


def _read_stamp(content: bytes) -> _Stamp:
    parts = b"github-repo" in content and split_fences(content.decode("utf-8-sig", "replace"))
    try:
        fields = parts and parse_yaml(parts[0]).value
    except InvalidYamlError:
        return _Stamp()
    if not isinstance(fields, dict) or not isinstance(metadata := fields.get("metadata"), dict):
        return _Stamp()
    ref = re.sub("^refs/(tags|heads)/", "", _text(metadata.get("github-ref")))
    tree = _text(metadata.get("github-tree-sha"))[:_SHORT_COMMIT]
    return _Stamp(without_credential(_text(metadata.get("github-repo"))), ref or tree)


_STAMP = Reader("gh skill stamp", _Stamp, _read_stamp, SKILL_FILE_LIMIT)


class _Records:
    """Reads each lock file and each clone once."""

    def __init__(self, inventory: Inventory) -> None:
        self._inventory = inventory
        self._disk = inventory.disk
        self._packs: dict[str, Pack | None] = {}
        self._locks: dict[str, dict[str, Any]] = {}
        self._locks_by_source: dict[Source, tuple[str, list[str]]] = {}
        self._origins: dict[str, Mapping[str, PluginOrigin]] = {}
        self._repositories: dict[str, str | None] = {}  # by the folder that skills lie in
        self._clones: dict[str, Pack | None] = {}
        workspace = inventory.workspace
        folders = [join(workspace.home, SHARED_FOLDER)]
        if state := workspace.environment.get("XDG_STATE_HOME"):
            folders.insert(0, join(workspace.absolute(state), "skills"))
        self._user_locks = [join(folder, ".skill-lock.json") for folder in folders]

    def pack_of(self, skill: Skill, has_metadata: bool = True) -> Pack | None:
        if skill.file not in self._packs:
            self._packs[skill.file] = self._first_record(skill, has_metadata)
        return self._packs[skill.file]

    def _first_record(self, skill: Skill, has_metadata: bool) -> Pack | None:
        for placement in skill.placements:
            if placement.source.plugin:
                return self.plugin(placement.agent, placement.source.plugin)
        if not skill.has_file or skill.built_in:
            return None
        pack = self._stamped(skill) if has_metadata else None
        for placement in skill.placements:
            pack = pack or self._locked(skill, placement)
        return pack or self._cloned(skill)

    def plugin(self, agent: str, key: str) -> Pack:
        if agent not in self._origins:
            read = self._inventory.agents[agent].plugin_origins
            self._origins[agent] = read(self._inventory.setup(agent)) if read else {}
        address, version, installed, updated = self._origins[agent].get(key, PluginOrigin())
        return Pack(key, Installer.PLUGIN, without_credential(address), _text(version), _day(installed), _day(updated))

    def _stamped(self, skill: Skill) -> Pack | None:
        try:
            stamp = self._disk.own_reading(skill.file, _STAMP)
        except UnreadableError:
            return None
        return Pack(_name_of(stamp.repository), Installer.GH, *stamp) if stamp.repository else None

    def _locked(self, skill: Skill, placement: Placement) -> Pack | None:
        if placement.source not in self._locks_by_source:
            self._locks_by_source[placement.source] = self._locks_of(placement.source)
        top, locks = self._locks_by_source[placement.source]
        for lock in locks if locks and placement.path.endswith(os.sep + SKILL_FILE) else ():
            for name in (os.path.basename(os.path.dirname(skill.key.place)), placement.name):
                record = self._lock(lock).get(name)
                if isinstance(record, dict) and (origin := _text(record.get("source"))):
                    if self._is_namesake(skill, os.path.join(top, SHARED_FOLDER, "skills"), name):
                        return None
                    version = _text(record.get("ref")) or _text(record.get("skillFolderHash"))[:_SHORT_COMMIT]
                    days = _day(record.get("installedAt")), _day(record.get("updatedAt"))
                    address = without_credential(_text(record.get("sourceUrl")) or origin)
                    return Pack(_name_of(origin), Installer.NPX, address, version, *days)
        return None

    def _locks_of(self, source: Source) -> tuple[str, list[str]]:
        """The home or project that it belongs to, and the lock files there that hold any record."""
        if source.root and source.kind in IN_PROJECT:
            top = os.path.dirname(os.path.dirname(source.root))
            return top, list(filter(self._lock, [join(top, "skills-lock.json")]))
        locks = self._user_locks if source.root and source.kind is SourceKind.PERSONAL else []
        return self._inventory.workspace.home, list(filter(self._lock, locks))

    def _is_namesake(self, skill: Skill, installed_in: str, name: str) -> bool:
        """A lock goes by name alone, so the user's own skill of that name must not pass for the installed one."""
        original = self._disk.resolve(os.path.join(installed_in, name, SKILL_FILE))
        if original == skill.file or self._disk.kind(original) is not Kind.FILE:
            return False
        return _content(self._disk, original) != _content(self._disk, skill.file)

    def _lock(self, path: str) -> dict[str, Any]:
        if path not in self._locks:
            try:
                content = json.loads(_content(self._disk, path))
            except (ValueError, RecursionError):
                content = None
            skills = content.get("skills") if isinstance(content, dict) else None
            self._locks[path] = skills if isinstance(skills, dict) else {}
        return self._locks[path]

    def _cloned(self, skill: Skill) -> Pack | None:
        """A repository that holds the agent's own folder is the user's project or dotfiles, and no pack."""
        folder = skill.file.rpartition(os.sep)[0]
        if (shelf := folder.rpartition(os.sep)[0]) not in self._repositories:
            self._repositories[shelf] = repository_of(self._disk, folder)
        is_clone = self._disk.own_kind(join(folder, ".git")) is not Kind.MISSING
        if (root := folder if is_clone else self._repositories[shelf]) is None:
            return None
        holders = (self._disk.resolve(os.path.dirname(p.source.root)) for p in skill.placements if p.source.root)
        if any(join(holder, "").startswith(join(root, "")) for holder in holders):
            return None
        if root not in self._clones:
            self._clones[root] = _clone(self._disk, root)
        return self._clones[root]


def _clone(disk: Disk, root: str) -> Pack | None:
    git = join(main_checkout(disk, root), ".git")
    if pointer := _content(disk, git).removeprefix("gitdir:").strip():  # a submodule
        git = os.path.join(root, pointer)
    if not (remotes := dict(_REMOTE.findall(_content(disk, join(git, "config"))))):
        return None
    address = remotes.get("origin") or next(iter(remotes.values()))
    version = _commit(disk, git) if main_checkout(disk, root) == root else ""
    return Pack(_name_of(address), Installer.GIT, without_credential(address), version)


def _commit(disk: Disk, git: str) -> str:
    head = _content(disk, join(git, "HEAD")).strip()
    if ref := re.fullmatch(r"ref: (refs/[\w./-]+)", head):
        head = _content(disk, os.path.join(git, ref[1])) or next(
            (line for line in _content(disk, join(git, "packed-refs")).splitlines() if line.endswith(f" {ref[1]}")), ""
        )
    return head[:_SHORT_COMMIT] if re.match("[0-9a-f]{40}", head) else ""


def _content(disk: Disk, path: str) -> str:
    """Never through a `Reader`: these files can hold credentials, which the index must not keep."""
    try:
        return disk.content(path).decode("utf-8-sig", "replace")
    except UnreadableError:
        return ""
