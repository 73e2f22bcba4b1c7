"""Reads the client's records of its marketplaces and of the plugins it has installed."""

import os
from typing import Any, NamedTuple

from skillshelf.agents.claude_code.json_files import mapping, read_object, sequence
from skillshelf.agents.claude_code.marketplace_sources import Origin, github_repository
from skillshelf.agents.claude_code.plugins import validity
from skillshelf.agents.claude_code.plugins.stores import SEED_VARIABLE, Stores
from skillshelf.model.agent_setup import Problem, children_or_problem
from skillshelf.model.disk import Disk, Kind, join

META_FOLDER = ".claude-plugin"
_INSTALLED_IGNORED = "Claude Code ignores installed_plugins.json, which has a fault."
_KNOWN_MARKETPLACES = "known_marketplaces.json"
_SEED_IS_NEW = (
    f"Claude Code has yet to find its marketplace in {SEED_VARIABLE}. "
    "It does so at its next start, and loads the plugin from the start after that."
)


class Marketplace(NamedTuple):
    """Holds a marketplace that the client knows."""

    folder: str
    in_place: bool  # its plugins load from its own folder, and not from an installed copy
    listings: dict[str, dict[str, Any]]  # its entries, by the plugin's name
    origin: Origin
    fault: str = ""  # why none of its plugins loads


NO_MARKETPLACE = Marketplace(folder="", in_place=False, listings={}, origin={})


def marketplace_path(folder: str) -> str:
    return os.path.join(folder, META_FOLDER, "marketplace.json")


def _versions_folder(store: str, key: str) -> str:
    name, _, market = key.rpartition("@")
    return os.path.join(store, "cache", market, name)


class PluginRecords:
    """Reads installed_plugins.json and known_marketplaces.json, and adds their faults to the problems."""

    def __init__(self, disk: Disk, stores: Stores, problems: list[Problem]) -> None:
        self._disk = disk
        self._problems = problems
        self._stores = stores
        self.installed: dict[str, list[dict[str, Any]]] = {}  # by name@marketplace
        self.fault = ""  # why no installed copy loads
        self._read_installed(stores.installed_file)
        self.marketplaces = self._read_marketplaces(join(stores.own, _KNOWN_MARKETPLACES))
        self.marketplaces |= self._seeded_marketplaces()

    def cached(self, key: str, version: Any) -> str:
        """Returns the folder in which the client caches this version of a plugin."""
        return join(_versions_folder(self._stores.own, key), str(version))

    def seeded(self, key: str, version: Any) -> str:
        """Returns a seed's copy of this version of a plugin, or else its only copy, or else an empty text."""
        only_copies = []
        for seed in self._stores.seeds:
            folder = _versions_folder(seed, key)
            versions = list(children_or_problem(self._disk, folder, self._problems))
            if version in versions:
                return join(folder, version)
            if len(versions) == 1:
                only_copies.append(join(folder, versions[0]))
        return only_copies[0] if only_copies else ""

    def _seeded_marketplaces(self) -> dict[str, Marketplace]:
        """Returns the seeds' marketplaces. Each lies in its seed, whatever location its record names."""
        markets = {}
        for seed in reversed(self._stores.seeds):
            path = join(seed, _KNOWN_MARKETPLACES)
            known = read_object(self._disk, path, self._problems) or {}
            for name, record in known.items():
                located = mapping(record) | {"installLocation": os.path.join(seed, "marketplaces", name)}
                market = self._marketplace(name, located, path)
                if market is NO_MARKETPLACE:
                    continue
                is_new = name not in self.marketplaces and not self._stores.waits_for_seeds
                if is_new and not market.fault:
                    market = market._replace(fault=_SEED_IS_NEW)
                markets[name] = market
        return markets

    def _read_installed(self, path: str) -> None:
        if self._disk.kind(path) is Kind.MISSING:
            return
        content = read_object(self._disk, path, self._problems)
        if content is None:
            self.fault = _INSTALLED_IGNORED
            return
        if fault := validity.installed_plugins_fault(content):
            self._problems.append(Problem(path, f"Claude Code loads no installed plugin, because {fault}."))
            self.fault = _INSTALLED_IGNORED
        for key, value in mapping(content.get("plugins")).items():
            self.installed[key] = self._usable_records(key, value)

    def _usable_records(self, key: str, value: Any) -> list[dict[str, Any]]:
        """Returns the records of one plugin that name a folder."""
        if isinstance(value, dict):  # the first format, whose path the client works out afresh
            return [{"installPath": self.cached(key, value.get("version"))}]
        records = map(mapping, sequence(value))
        return [record for record in records if isinstance(record.get("installPath"), str)]

    def _read_marketplaces(self, path: str) -> dict[str, Marketplace]:
        known = read_object(self._disk, path, self._problems) or {}
        markets = {name: self._marketplace(name, mapping(record), path) for name, record in known.items()}
        if not any(market.in_place for market in markets.values()):
            return markets
        if fault := validity.known_marketplaces_fault(known):
            self._problems.append(Problem(path, f"Claude Code loads no plugin from its own folder, because {fault}."))
            return {name: market._replace(in_place=False) for name, market in markets.items()}
        return markets

    def _marketplace(self, name: str, record: dict[str, Any], record_path: str) -> Marketplace:
        """Reads the marketplace that a record names. Its location is a folder, or the marketplace.json itself."""
        location = record.get("installLocation")
        if not isinstance(location, str) or not os.path.isabs(location):
            return NO_MARKETPLACE
        is_file = self._disk.kind(location) is Kind.FILE
        path = location if is_file else marketplace_path(location)
        content = read_object(self._disk, path, self._problems)
        if content is None:
            return NO_MARKETPLACE
        origin = mapping(record.get("source"))
        entries = map(mapping, sequence(content.get("plugins")))
        market = Marketplace(
            folder=location,
            in_place=not is_file and origin.get("source") in ("directory", "file"),
            listings={str(entry.get("name")): entry for entry in entries},
            origin=origin,
        )
        if fault := validity.origin_fault(record) or validity.borrowed_name_fault(name, github_repository(origin)):
            return self._ignored(market, record_path, f"the source of the marketplace “{name}” {fault}")
        if fault := validity.marketplace_fault(content):
            return self._ignored(market, path, f"its marketplace.json {fault}")
        return market

    def _ignored(self, market: Marketplace, faulty_file: str, cause: str) -> Marketplace:
        problem = Problem(faulty_file, f"Claude Code loads no plugin of this marketplace, because {cause}.")
        self._problems.append(problem)
        return market._replace(fault=f"Claude Code ignores it, because {cause}.")
