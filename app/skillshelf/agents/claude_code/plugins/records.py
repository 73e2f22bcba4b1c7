"""The client's records of its marketplaces and of the plugins it has installed."""

import os
from typing import Any, NamedTuple

from skillshelf.agents.claude_code.json_files import mapping, read_object, sequence
from skillshelf.agents.claude_code.plugins import validity
from skillshelf.agents.claude_code.plugins.marketplace_sources import Origin, github_repository
from skillshelf.model.agent_setup import Problem
from skillshelf.model.disk import Disk, Kind, join

META_FOLDER = ".claude-plugin"


class Marketplace(NamedTuple):
    folder: str
    in_place: bool
    listings: dict[str, dict[str, Any]]
    origin: Origin
    fault: str = ""  # why none of its plugins loads


NO_MARKETPLACE = Marketplace("", False, {}, {})


class PluginRecords:
    def __init__(self, disk: Disk, config: str, problems: list[Problem]) -> None:
        self._disk = disk
        self._problems = problems
        self._base = join(config, "plugins")
        self.installed: dict[str, list[dict[str, Any]]] = {}  # by name@marketplace
        self.fault = ""  # why no installed copy loads
        self._read_installed(join(self._base, "installed_plugins.json"))
        self.marketplaces = self._read_marketplaces(join(self._base, "known_marketplaces.json"))

    def cached(self, key: str, version: Any) -> str:
        name, _, market = key.rpartition("@")
        return os.path.join(self._base, "cache", market, name, str(version))

    def _read_installed(self, path: str) -> None:
        if self._disk.kind(path) is Kind.MISSING:
            return
        content = read_object(self._disk, path, self._problems)
        if content is not None and (fault := validity.installed_plugins_fault(content)):
            self._problems.append(Problem(path, f"Claude Code loads no installed plugin, because {fault}."))
        if content is None or fault:
            self.fault = "Claude Code ignores installed_plugins.json, which has a fault."
        for key, value in mapping(mapping(content).get("plugins")).items():
            if isinstance(value, dict):  # the first format, whose path the client works out afresh
                value = [{"installPath": self.cached(key, value.get("version"))}]
            self.installed[key] = [r for r in map(mapping, sequence(value)) if isinstance(r.get("installPath"), str)]

    def _read_marketplaces(self, path: str) -> dict[str, Marketplace]:
        known = read_object(self._disk, path, self._problems) or {}
        markets = {name: self._marketplace(name, mapping(record), path) for name, record in known.items()}
        if any(market.in_place for market in markets.values()) and (fault := validity.known_marketplaces_fault(known)):
            self._problems.append(Problem(path, f"Claude Code loads no plugin from its own folder, because {fault}."))
            return {name: market._replace(in_place=False) for name, market in markets.items()}
        return markets

    def _marketplace(self, name: str, record: dict[str, Any], record_path: str) -> Marketplace:
        folder = record.get("installLocation")
        if not isinstance(folder, str) or not os.path.isabs(folder):
            return NO_MARKETPLACE
        is_file = self._disk.kind(folder) is Kind.FILE
        path = folder if is_file else os.path.join(folder, META_FOLDER, "marketplace.json")
        content = read_object(self._disk, path, self._problems)
        if content is None:
            return NO_MARKETPLACE
        listings = {str(mapping(entry).get("name")): mapping(entry) for entry in sequence(content.get("plugins"))}
        origin = mapping(record.get("source"))
        in_place = not is_file and origin.get("source") in ("directory", "file")
        if fault := validity.origin_fault(record) or validity.borrowed_name_fault(name, github_repository(origin)):
            path, fault = record_path, f"the source of the marketplace “{name}” {fault}"
        elif fault := validity.marketplace_fault(content):
            fault = f"its marketplace.json {fault}"
        if fault:
            self._problems.append(Problem(path, f"Claude Code loads no plugin of this marketplace, because {fault}."))
        return Marketplace(folder, in_place, listings, origin, fault and f"Claude Code ignores it, because {fault}.")
