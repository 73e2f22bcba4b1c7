"""Finds the plugins in the client's cache, and says which of them load.

The cache holds each plugin in MARKETPLACE/NAME/VERSION.
"""

import os
import re
from collections.abc import Iterator
from functools import cmp_to_key
from typing import Any, NamedTuple

from skillshelf.agents.codex.client import plugin_cache
from skillshelf.agents.codex.config import Config
from skillshelf.agents.codex.plugins.manifests import Manifest, find_manifest
from skillshelf.model.agent_setup import Problem, Workspace, children_or_problem
from skillshelf.model.disk import Disk, Kind, join
from skillshelf.model.placement import Source, SourceKind

_MIGRATED_COMMANDS = os.path.join(".codex-plugin", "migrated-command-skills")
_ACCOUNT_MARKETPLACE = "openai-curated-remote"
_ACCOUNT_MARK = ".codex-remote-plugin-install.json"
_NO_MANIFEST = Manifest(error="It has no manifest.")
_VERSION_NAME = re.compile(r"[A-Za-z0-9._+-]+")
_SEMANTIC_VERSION = re.compile(
    r"(?P<major>0|[1-9]\d*)\.(?P<minor>0|[1-9]\d*)\.(?P<patch>0|[1-9]\d*)"
    r"(?:-(?P<prerelease>[\w.-]+))?"
    r"(?:\+(?P<build>[\w.-]+))?"
)


class Plugin(NamedTuple):
    """Describes the version in use of one installed plugin."""

    key: str  # "name@marketplace", as in the config
    name: str  # which goes before its skills' names
    marketplace: str  # the real path of that folder in the cache
    folder: str  # the real path of the version in use
    roots: list[str]  # the folders that are searched for its skills
    portable: bool  # its manifest is in the format that several agents share
    inactive: str  # why it does not load; empty if it does
    from_account: bool = False

    def source(self, root: str = "") -> Source:
        """Returns the source of the skills in one of its roots, or of those in none."""
        name, _, _ = self.key.rpartition("@")
        if self.from_account:
            label = f"Plugin {name}, from your account (unverified)"
            return Source(SourceKind.SYNCED, label, root=root, plugin=self.key)
        return Source(SourceKind.PLUGIN, f"Plugin {name}", root=root, plugin=self.key)


def find_plugins(disk: Disk, workspace: Workspace, config: Config, problems: list[Problem]) -> Iterator[Plugin]:
    """Yields the plugins that the config names and the cache holds, and those from the account."""
    account_keys = _account_keys(disk, workspace, problems)
    for key in sorted(config.plugin_keys | account_keys):
        name, _, marketplace = key.rpartition("@")
        if not name:
            continue
        versions_folder = os.path.join(plugin_cache(workspace), marketplace, name)
        version = _version_in_use(disk, versions_folder, problems)
        if not version:
            continue

        folder = disk.resolve(join(versions_folder, version))
        manifest_path, manifest = find_manifest(disk, folder, installed=True) or (folder, _NO_MANIFEST)
        from_account = key in account_keys
        inactive = _why_off(workspace, config, key, from_account)
        if manifest.error and not inactive:
            problems.append(Problem(manifest_path, f"Codex does not load the plugin {key}. {manifest.error}"))
            inactive = "Its plugin has no manifest that Codex can read."

        yield Plugin(
            key=key,
            name=manifest.name or version,
            marketplace=disk.resolve(os.path.dirname(versions_folder)),
            folder=folder,
            roots=_roots(folder, manifest),
            portable=manifest.portable,
            inactive=inactive,
            from_account=from_account,
        )


def _roots(folder: str, manifest: Manifest) -> list[str]:
    """Returns the folders in which the client looks for a plugin's skills."""
    if manifest.portable:
        paths = ["skills"]
    else:
        paths = manifest.skills.splitlines() or ["skills"]
        paths.append(_MIGRATED_COMMANDS)
    return [os.path.normpath(join(folder, path)) for path in paths]


def _account_keys(disk: Disk, workspace: Workspace, problems: list[Problem]) -> set[str]:
    """Returns the keys of the account's plugins. This follows the client's source, as it takes an account to see."""
    marketplace = join(plugin_cache(workspace), _ACCOUNT_MARKETPLACE)
    keys = set()
    for name in children_or_problem(disk, marketplace, problems):
        if disk.kind(os.path.join(marketplace, name, _ACCOUNT_MARK)) is Kind.FILE:
            keys.add(f"{name}@{_ACCOUNT_MARKETPLACE}")
    return keys


def _why_off(workspace: Workspace, config: Config, key: str, from_account: bool) -> str:
    """Returns a sentence on the setting that switches a plugin off, or nothing if none does."""
    if layer := config.switched_off_in("features", "plugins"):
        return f"All plugins are switched off in {workspace.shorten(layer.path)}."
    if from_account:
        return ""  # users report that such a plugin ignores its own switch
    if layer := config.switched_off_in("plugins", key, "enabled"):
        return f"{key} is switched off in {workspace.shorten(layer.path)}."
    return ""


def _version_in_use(disk: Disk, versions_folder: str, problems: list[Problem]) -> str | None:
    """Returns the name of the folder that the client takes: `local`, or else the highest version."""
    versions = []
    for name, kind in children_or_problem(disk, versions_folder, problems).items():
        if kind is Kind.FOLDER and _VERSION_NAME.fullmatch(name):
            versions.append(name)
    if "local" in versions:
        return "local"
    return max(sorted(versions), key=cmp_to_key(_compare_versions), default=None)


def _compare_versions(left: str, right: str) -> int:
    """Compares two names as versions if both are semantic ones, and else as text."""
    left_rank = _semantic_rank(left)
    right_rank = _semantic_rank(right)
    if left_rank and right_rank:
        return _compare(left_rank, right_rank)
    return _compare(left, right)


def _compare(left: Any, right: Any) -> int:
    if left == right:
        return 0
    return 1 if left > right else -1


def _semantic_rank(version: str) -> tuple[Any, ...] | None:
    """Returns the key by which a semantic version sorts, or None for any other name."""
    found = _SEMANTIC_VERSION.fullmatch(version)
    if not found:
        return None
    numbers = (int(found["major"]), int(found["minor"]), int(found["patch"]))
    prerelease = found["prerelease"] or ""
    build = found["build"] or ""
    is_release = not prerelease
    return numbers, is_release, _tag_rank(prerelease), _tag_rank(build)


def _tag_rank(tag: str) -> list[tuple[int, int | str]]:
    """Returns the key by which a tag such as `beta.2` sorts: part by part, with numbers before words."""
    rank: list[tuple[int, int | str]] = []
    for part in tag.split("."):
        if part.isdigit():
            rank.append((0, int(part)))
        elif part:
            rank.append((1, part))
    return rank
