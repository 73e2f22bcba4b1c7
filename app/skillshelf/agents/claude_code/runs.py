"""Finds the parts of a skill or a plugin that the client runs or pre-approves."""

import json
import re
import shlex
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from skillshelf.agents.claude_code.fields import FIELDS
from skillshelf.agents.claude_code.frontmatter import read_frontmatter
from skillshelf.agents.claude_code.javascript import to_string
from skillshelf.agents.claude_code.json_files import mapping, sequence
from skillshelf.agents.claude_code.loading import ClaudeSetup
from skillshelf.agents.claude_code.plugins.installed import manifest_path, paths_inside
from skillshelf.model.agent_setup import Setup, children_or_problem
from skillshelf.model.checks import WhatItRuns
from skillshelf.model.disk import Disk, Kind, Reader, join
from skillshelf.model.errors import UnreadableError

# A mark that follows any other character, as in `#REF!` or `x`, is prose. U+FEFF is white space to JavaScript.
_INLINE = re.compile(r"(?<![^\s\ufeff])!`([^`]+)`")
_FENCED = re.compile(r"```!(.*?)```", re.DOTALL)
_TOOL = re.compile(r"(?:[^\s,(]|\([^)]*\)?)+")
_SHELL_TOOL = re.compile(r"(?:Bash|PowerShell)\((.+)\)", re.DOTALL)
# By the manifest's key: what to call one, and the file that counts without being named.
_SERVERS = {
    "mcpServers": ("MCP server", ".mcp.json"),
    "lspServers": ("language server", ".lsp.json"),
    "monitors": ("monitor", "monitors/monitors.json"),
}


class _Started(NamedTuple):
    """Holds a hook or a server."""

    label: str  # a hook's event, or a server's kind and name
    shown: str
    command: str  # as shell text; empty if it runs none


def _parse_runs(content: bytes) -> WhatItRuns:
    fields, body, _ = read_frontmatter(content.decode("utf-8-sig", "replace"))
    substitutions = _substitutions(body)
    hooks = list(_hooks(fields.get("hooks")))
    tools = []
    for item in _as_list(fields.get("allowed-tools")):
        tools += _TOOL.findall(to_string(item))
    agents = []
    if fields.get("context") == "fork":
        agents.append(to_string(fields.get("agent") or "general-purpose"))

    commands = [["A shell substitution", command] for command in substitutions]
    commands += [[f"Its {hook.label} hook", hook.command] for hook in hooks if hook.command]
    for tool in tools:
        if shell_tool := _SHELL_TOOL.fullmatch(tool):
            commands.append(["A pre-approved command", shell_tool[1]])
    return WhatItRuns(substitutions=substitutions, hooks=_lines(hooks), tools=tools, agents=agents, commands=commands)


def _substitutions(body: str) -> list[str]:
    """Returns the commands that the client runs as the skill loads, in the order of the text."""
    matches = [*_INLINE.finditer(body), *_FENCED.finditer(body)]
    matches.sort(key=lambda match: match.start())
    commands = [match[1].strip() for match in matches]
    return [command for command in commands if command]


def _hooks(events: Any) -> Iterator[_Started]:
    """Yields each hook. A shape that is not understood is shown whole, so that a review misses nothing."""
    if not isinstance(events, dict):
        events = {"hooks": events}
    for event, groups in events.items():
        for group in _as_list(groups):
            yield from _hooks_in_group(event, group)


def _hooks_in_group(event: str, group: Any) -> Iterator[_Started]:
    label = event
    if isinstance(group, dict) and "hooks" in group:
        hooks = _as_list(group["hooks"])
        if group.get("matcher"):
            label = f"{event} ({to_string(group['matcher'])})"
    else:
        hooks = [group]
    for hook in hooks:
        command = _command(mapping(hook))
        shown = command or json.dumps(hook, ensure_ascii=False)
        yield _Started(label, shown, command)


def _command(part: dict[str, Any]) -> str:
    """Returns the command of a hook or a server with its arguments, as shell text."""
    if not part.get("command"):
        return ""
    arguments = [shlex.quote(to_string(word)) for word in sequence(part.get("args"))]
    return " ".join([to_string(part["command"]), *arguments])


def _lines(parts: Sequence[_Started]) -> list[str]:
    return [f"{part.label}: {part.shown}" for part in parts]


def _as_list(value: Any) -> list[Any]:
    """Returns a list as it is, any other value as its only item, and no items for an empty value."""
    if isinstance(value, list):
        return value
    return [value] if value else []


_RUNS = Reader("claude-code runs", WhatItRuns, _parse_runs, FIELDS.limit)


def what_it_runs(disk: Disk, file: str) -> WhatItRuns:
    """Returns what one skill or command file runs, or raises `UnreadableError`."""
    return disk.read(file, _RUNS)


def plugin_runs(disk: Disk, setup: Setup, key: str, folder: str) -> WhatItRuns:
    """Returns the hooks, servers and agents of the plugin in a folder."""
    entry = _marketplace_entry(setup, key)
    parts = _PluginParts(disk, folder, entry)
    hooks: list[_Started] = []
    for events in parts.declared("hooks", "hooks/hooks.json"):
        hooks += _hooks(events)
    servers = list(parts.servers())
    commands = [[f"The plugin's {hook.label} hook", hook.command] for hook in hooks if hook.command]
    commands += [[f"The plugin's {server.label}", server.command] for server in servers if server.command]
    return WhatItRuns(
        hooks=_lines(hooks),
        servers=_lines(servers),
        agents=list(parts.agents()),
        commands=commands,
        unread=parts.unread,
        marketplace_servers=_servers_as_json(entry),
    )


def _servers_as_json(entry: dict[str, Any]) -> str:
    """Returns all that a marketplace entry says of servers and monitors, or nothing."""
    servers = {key: entry[key] for key in _SERVERS if entry.get(key)}
    if not servers:
        return ""
    return json.dumps(servers, indent=2, sort_keys=True)


def _marketplace_entry(setup: Setup, key: str) -> dict[str, Any]:
    if isinstance(setup, ClaudeSetup):
        for plugin in setup.plugins:
            if plugin.key == key:
                return plugin.listing
    return {}


class _PluginParts:
    """Reads what a plugin declares in its manifest, its marketplace entry and its usual files."""

    def __init__(self, disk: Disk, folder: str, listing: dict[str, Any]) -> None:
        self._disk = disk
        self._folder = folder
        self.unread: list[list[str]] = []  # each file that could not be read, and why
        manifest = mapping(self._read(manifest_path(folder)))
        self._manifests = (manifest, mapping(manifest.get("experimental")), listing)

    def _read(self, path: str) -> Any:
        try:
            if self._disk.kind(path) is not Kind.MISSING:
                return json.loads(self._disk.content(path).decode("utf-8-sig", "replace"))
        except UnreadableError as error:
            self.unread.append([path, str(error)])
        except (ValueError, RecursionError):
            self.unread.append([path, "It is not valid JSON."])
        return None

    def _paths(self, key: str, usual: str) -> list[str]:
        """Returns the usual path, and those that a manifest names under the key."""
        paths = paths_inside(self._folder, usual)
        for manifest in self._manifests:
            paths += paths_inside(self._folder, manifest.get(key))
        return list(dict.fromkeys(paths))

    def declared(self, key: str, usual: str) -> Iterator[Any]:
        """Yields the key's tables from the usual file, from files that a manifest names, and from a manifest itself."""
        parts = [self._read(path) for path in self._paths(key, usual)]
        for manifest in self._manifests:
            parts += _as_list(manifest.get(key))
        for part in parts:
            for table in _as_list(part):
                if isinstance(table, dict):
                    yield table.get(key, table)  # a file may wrap it in its key

    def servers(self) -> Iterator[_Started]:
        """Yields the servers and monitors, without their environment and headers, which can be secrets."""
        for key, (kind, usual) in _SERVERS.items():
            for table in map(mapping, self.declared(key, usual)):
                # A monitor's table holds its own name. Servers come as a map by name.
                by_name = {table.get("name", ""): table} if key == "monitors" else table
                for name, server in by_name.items():
                    yield from _started_by_server(f"{kind} {name}", mapping(server))

    def agents(self) -> Iterator[str]:
        """Yields the file of each subagent."""
        for path in self._paths("agents", "agents"):
            if self._disk.kind(path) is Kind.FILE:
                yield path
            for name in sorted(children_or_problem(self._disk, path, [])):
                if name.endswith(".md"):
                    yield join(path, name)


def _started_by_server(label: str, server: dict[str, Any]) -> Iterator[_Started]:
    command = _command(server)
    shown = command or to_string(server.get("url", ""))
    yield _Started(label, shown, command)
    helper = server.get("headersHelper")
    if isinstance(helper, str):
        yield _Started(f"{label}, for its headers", shown=helper, command=helper)
