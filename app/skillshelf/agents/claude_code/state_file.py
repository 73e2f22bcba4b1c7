"""What skillshelf takes from `.claude.json`. The rest holds account details and is never kept."""

import os
from typing import NamedTuple

from skillshelf.agents.claude_code.json_files import is_number, mapping, parse_object
from skillshelf.agents.claude_code.places import find_places
from skillshelf.formats.jsonc import texts_in
from skillshelf.model.agent_setup import Problem, Workspace
from skillshelf.model.disk import Disk, Kind, Reader
from skillshelf.model.errors import UnreadableError


class ClientState(NamedTuple):
    usage: dict[str, list[float]]  # by name: the count, and the last use in epoch seconds
    projects: list[str]
    trusted: list[str]  # the projects whose trust dialog was accepted
    signed_in: bool

    def trusts(self, folder: str | None) -> bool:
        return any(os.path.normpath(path) == folder for path in self.trusted)


def _parse(content: bytes) -> ClientState:
    state = parse_object(content)
    usage = {}
    for name, record in mapping(state.get("skillUsage")).items():
        count, last_used = (mapping(record).get(key) for key in ("usageCount", "lastUsedAt"))
        if count and last_used and is_number(count) and is_number(last_used):
            usage[name] = [count, last_used / 1000]
    projects = mapping(state.get("projects"))
    trusted = [path for path, record in projects.items() if mapping(record).get("hasTrustDialogAccepted")]
    return ClientState(usage, list(projects), trusted, bool(state.get("oauthAccount")))


_STATE = Reader("claude-code state", ClientState, _parse, limit=200_000_000)


def read_state(disk: Disk, path: str, problems: list[Problem]) -> ClientState:
    try:
        if disk.kind(path) is not Kind.MISSING:
            return disk.read(path, _STATE)
    except UnreadableError as error:
        problems.append(Problem(path, f"Usage counts are unknown, so the ranking may be wrong. {error}"))
    return ClientState({}, [], [], False)


class _Servers(NamedTuple):
    texts: list[tuple[str, str]]  # by server: its command and each argument


def _parse_servers(content: bytes) -> _Servers:
    state = parse_object(content)
    holders = (state, *map(mapping, mapping(state.get("projects")).values()))
    servers = (server for holder in holders for server in mapping(holder.get("mcpServers")).items())
    return _Servers([(name, text) for name, server in servers for text in texts_in(server)])


_SERVERS = Reader("claude-code servers", _Servers, _parse_servers, _STATE.limit, private=True)


def read_servers(disk: Disk, path: str) -> list[tuple[str, str]]:
    try:
        return disk.read(path, _SERVERS).texts
    except UnreadableError:
        return []


def recorded_folders(disk: Disk, workspace: Workspace) -> list[str]:
    return read_state(disk, find_places(disk, workspace).state_file, problems=[]).projects
