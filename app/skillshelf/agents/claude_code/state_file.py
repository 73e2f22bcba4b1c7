"""Takes what skillshelf needs from `.claude.json`. The rest holds account details and is never kept."""

import os
from typing import Any, NamedTuple

from skillshelf.agents.claude_code.json_files import is_number, mapping, parse_object
from skillshelf.agents.claude_code.places import find_places
from skillshelf.formats.jsonc import texts_in
from skillshelf.model.agent_setup import Problem, Workspace
from skillshelf.model.disk import Disk, Kind, Reader
from skillshelf.model.errors import UnreadableError


class ClientState(NamedTuple):
    """Holds what the client has recorded of its own use."""

    usage: dict[str, list[float]]  # by name: the count, and the last use in epoch seconds
    projects: list[str]
    trusted: list[str]  # the projects whose trust dialog was accepted
    signed_in: bool

    def trusts(self, folder: str | None) -> bool:
        """Returns whether the trust dialog was accepted for exactly this folder."""
        return any(os.path.normpath(path) == folder for path in self.trusted)


class _Servers(NamedTuple):
    texts: list[tuple[str, str]]  # by server: its command and each argument


def _parse_state(content: bytes) -> ClientState:
    state = parse_object(content)
    projects = mapping(state.get("projects"))
    return ClientState(
        usage=_usage(mapping(state.get("skillUsage"))),
        projects=list(projects),
        trusted=[path for path, record in projects.items() if mapping(record).get("hasTrustDialogAccepted")],
        signed_in=bool(state.get("oauthAccount")),
    )


def _usage(records: dict[str, Any]) -> dict[str, list[float]]:
    usage = {}
    for name, record in records.items():
        count = mapping(record).get("usageCount")
        milliseconds = mapping(record).get("lastUsedAt")
        if count and milliseconds and is_number(count) and is_number(milliseconds):
            usage[name] = [count, milliseconds / 1000]
    return usage


def _parse_servers(content: bytes) -> _Servers:
    state = parse_object(content)
    projects = mapping(state.get("projects")).values()
    texts = []
    for holder in (state, *projects):
        servers = mapping(mapping(holder).get("mcpServers"))
        for name, server in servers.items():
            texts += [(name, text) for text in texts_in(server)]
    return _Servers(texts)


_STATE = Reader("claude-code state", ClientState, _parse_state, limit=200_000_000)
_SERVERS = Reader("claude-code servers", _Servers, _parse_servers, limit=_STATE.limit, private=True)


def read_state(disk: Disk, path: str, problems: list[Problem]) -> ClientState:
    """Returns an empty state if the file is missing or broken. A broken one is added to the problems."""
    try:
        if disk.kind(path) is not Kind.MISSING:
            return disk.read(path, _STATE)
    except UnreadableError as error:
        problems.append(Problem(path, f"Usage counts are unknown, so the ranking may be wrong. {error}"))
    return ClientState(usage={}, projects=[], trusted=[], signed_in=False)


def read_servers(disk: Disk, path: str) -> list[tuple[str, str]]:
    """Returns each text in the settings of the user's MCP servers, after the name of its server."""
    try:
        return disk.read(path, _SERVERS).texts
    except UnreadableError:
        return []


def recorded_folders(disk: Disk, workspace: Workspace) -> list[str]:
    """Returns the folders in which the client has been started."""
    places = find_places(disk, workspace)
    return read_state(disk, places.state_file, problems=[]).projects
