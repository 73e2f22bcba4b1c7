"""The plugins in the client's cache, and which of them load."""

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
_VERSION_NAME = re.compile(r"[A-Za-z0-9._+-]+")
_SEMANTIC_VERSION = re.compile(r"(0|[1-9]\d*)\.(0|[1-9]\d*)\.(0|[1-9]\d*)(?:-([\w.-]+))?(?:\+([\w.-]+))?")


class Plugin(NamedTuple):
    key: str  # "name@marketplace", as in the config
    name: str  # which goes before its skills' names
    marketplace: str  # the real path of that folder in the cache
    folder: str  # the real path of the version in use
    roots: list[str]
    portable: bool
    inactive: str  # why it does not load; empty if it does
    from_account: bool = False

    def source(self, root: str = "") -> Source:
        label = f"Plugin {self.key.rpartition('@')[0]}"
        if self.from_account:
            return Source(SourceKind.SYNCED, f"{label}, from your account (unverified)", root, self.key)
        return Source(SourceKind.PLUGIN, label, root, self.key)


def find_plugins(disk: Disk, workspace: Workspace, config: Config, problems: list[Problem]) -> Iterator[Plugin]:
    """Those that the config names and the cache holds, and those from the account."""
    from_account = _from_account(disk, workspace, problems)
    for key in sorted(config.plugin_keys | from_account):
        name, _, marketplace = key.rpartition("@")
        base = os.path.join(plugin_cache(workspace), marketplace, name)
        if not name or not (version := _version_in_use(disk, base, problems)):
            continue
        folder = disk.resolve(join(base, version))
        path, manifest = find_manifest(disk, folder, installed=True) or (folder, Manifest(error="It has no manifest."))
        inactive = _why_off(workspace, config, key, key in from_account)
        if manifest.error and not inactive:
            problems.append(Problem(path, f"Codex does not load the plugin {key}. {manifest.error}"))
            inactive = "Its plugin has no manifest that Codex can read."
        paths = ["skills"] if manifest.portable else [*(manifest.skills.splitlines() or ["skills"]), _MIGRATED_COMMANDS]
        roots = [os.path.normpath(join(folder, path)) for path in paths]
        marketplace = disk.resolve(os.path.dirname(base))
        yield Plugin(
            key, manifest.name or version, marketplace, folder, roots, manifest.portable, inactive, key in from_account
        )


def _from_account(disk: Disk, workspace: Workspace, problems: list[Problem]) -> set[str]:
    """By the client's source: they cannot be observed without an account."""
    folder = join(plugin_cache(workspace), _ACCOUNT_MARKETPLACE)
    names = children_or_problem(disk, folder, problems)
    marked = (name for name in names if disk.kind(os.path.join(folder, name, _ACCOUNT_MARK)) is Kind.FILE)
    return {f"{name}@{_ACCOUNT_MARKETPLACE}" for name in marked}


def _why_off(workspace: Workspace, config: Config, key: str, from_account: bool) -> str:
    """Users report that a plugin from the account ignores its own switch."""
    switches = [(("features", "plugins"), "All plugins are"), (("plugins", key, "enabled"), f"{key} is")]
    for keys, what in switches[:1] if from_account else switches:
        if (layer := config.origin(*keys)) and not layer.get(*keys):
            return f"{what} switched off in {workspace.shorten(layer.path)}."
    return ""


def _version_in_use(disk: Disk, base: str, problems: list[Problem]) -> str | None:
    children = children_or_problem(disk, base, problems)
    versions = sorted(name for name, kind in children.items() if kind is Kind.FOLDER and _VERSION_NAME.fullmatch(name))
    return "local" if "local" in versions else max(versions, key=cmp_to_key(_compare), default=None)


def _compare(left: str, right: str) -> int:
    """As versions if both are semantic ones, and else as text."""
    ranks = _rank(left), _rank(right)
    first, second = ranks if all(ranks) else ((left,), (right,))
    return (first > second) - (first < second)


def _rank(version: str) -> tuple[Any, ...]:
    if not (found := _SEMANTIC_VERSION.fullmatch(version)):
        return ()
    tags = [
        [(0, int(part)) if part.isdigit() else (1, part) for part in tag.split(".") if part]
        for tag in (found[4] or "", found[5] or "")
    ]
    return (*map(int, found.group(1, 2, 3)), not found[4], *tags)
