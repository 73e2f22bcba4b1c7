"""Finds the skill files near the client's folders that it never loads, each with the reason."""

import os
from collections.abc import Iterator, Sequence
from typing import NamedTuple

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
_STALE_CACHES = Source(SourceKind.LEFTOVER, "Stale caches")
_VERSION_DEPTH = 3  # marketplace, plugin and version


class _Candidate(NamedTuple):
    """Names a skill file that is passed over, unless another way leads to it."""

    path: str
    source: Source
    reason: str


def passed_over(
    disk: Disk, skipped: Sequence[tuple[Root, Skipped]], cache: str, plugins: Sequence[Plugin], known: set[str]
) -> Iterator[Placement]:
    """Yields a placement for each file that has none. `known` holds the real paths that have one, and gains these."""
    candidates = [*_in_roots(disk, skipped), *_in_cache(disk, cache, plugins)]
    for candidate in candidates:
        file = parking.follow(disk, candidate.path)
        if file in known:
            continue
        known.add(file)
        yield Placement(
            agent=AGENT_ID,
            name=os.path.basename(os.path.dirname(candidate.path)),
            source=candidate.source,
            path=candidate.path,
            file=file,
            state=State.NOT_LOADED,
            reason=candidate.reason,
        )


def _in_roots(disk: Disk, skipped: Sequence[tuple[Root, Skipped]]) -> Iterator[_Candidate]:
    """Yields the files that the search of a root left, and those in the folders that it did not enter."""
    for root, item in skipped:
        path = join(root.source.root, item.route).rstrip(os.sep)
        if not item.is_folder:
            yield _Candidate(path, root.source, item.reason)
            continue
        for file in skill_files(disk, path):
            yield _Candidate(file, root.source, item.reason)


def _in_cache(disk: Disk, cache: str, plugins: Sequence[Plugin]) -> Iterator[_Candidate]:
    """Yields every skill file in the plugin cache, with the reason that holds if it is not loaded."""
    by_key = {plugin.key: plugin for plugin in plugins}
    for path in skill_files(disk, cache, DEPTH_LIMIT + _VERSION_DEPTH):
        plugin = by_key.get(_plugin_key(cache, path))
        if plugin is None:
            yield _Candidate(path, _STALE_CACHES, _UNLISTED)
        elif is_within(disk.locate(path), plugin.folder):
            yield _Candidate(path, plugin.source(), plugin.inactive or _OUTSIDE)
        else:
            yield _Candidate(path, _STALE_CACHES, _STALE)


def _plugin_key(cache: str, path: str) -> str:
    """Returns NAME@MARKETPLACE for a path that starts with CACHE/MARKETPLACE/NAME."""
    inside_cache = path.removeprefix(cache + os.sep)
    marketplace, _, inside_marketplace = inside_cache.partition(os.sep)
    name, _, _ = inside_marketplace.partition(os.sep)
    return f"{name}@{marketplace}"
