"""Skill files near the client's folders that it never loads, each with the reason."""

import os
from collections.abc import Iterator, Sequence

from skillshelf.agents.codex.client import AGENT_ID
from skillshelf.agents.codex.discovery import Root
from skillshelf.agents.codex.plugins.installed import Plugin
from skillshelf.agents.codex.walk import Skipped
from skillshelf.disk.walk import DEPTH_LIMIT, skill_files
from skillshelf.model import parking
from skillshelf.model.disk import Disk, is_within, join
from skillshelf.model.placement import Placement, Source, SourceKind, State

_OUTSIDE = "It is not in a folder that the plugin loads skills from."
_STALE = "It is in a cached plugin version that is not the one in use."
_UNLISTED = "Its plugin is in the cache, but no config.toml names it."
_VERSION_DEPTH = 3  # marketplace, plugin and version

Candidate = tuple[str, Source, str]


def passed_over(
    disk: Disk, skipped: Sequence[tuple[Root, Skipped]], cache: str, plugins: Sequence[Plugin], known: set[str]
) -> Iterator[Placement]:
    """`known` holds the real paths that already have a placement."""
    for path, source, reason in (*_in_roots(disk, skipped), *_in_cache(disk, cache, plugins)):
        if (file := parking.follow(disk, path)) not in known:
            known.add(file)
            name = os.path.basename(os.path.dirname(path))
            yield Placement(AGENT_ID, name, source, path, file, State.NOT_LOADED, reason)


def _in_roots(disk: Disk, skipped: Sequence[tuple[Root, Skipped]]) -> Iterator[Candidate]:
    for root, (route, reason, is_folder) in skipped:
        path = join(root.source.root, route).rstrip(os.sep)
        for file in skill_files(disk, path) if is_folder else [path]:
            yield file, root.source, reason


def _in_cache(disk: Disk, cache: str, plugins: Sequence[Plugin]) -> Iterator[Candidate]:
    by_key = {plugin.key: plugin for plugin in plugins}
    for path in skill_files(disk, cache, DEPTH_LIMIT + _VERSION_DEPTH):
        marketplace, name, *_ = (*path[len(cache) + 1 :].split(os.sep), "")
        plugin = by_key.get(f"{name}@{marketplace}")
        if plugin and is_within(disk.locate(path), plugin.folder):
            yield path, plugin.source(), plugin.inactive or _OUTSIDE
        else:
            yield path, Source(SourceKind.LEFTOVER, "Stale caches"), _STALE if plugin else _UNLISTED
