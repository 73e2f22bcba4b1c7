"""The parts of a skill or a plugin that the client runs or pre-approves."""

import json
import os
import re
import shlex
from collections.abc import Iterator
from typing import Any, NamedTuple

from skillshelf.agents.claude_code.fields import FIELDS
from skillshelf.agents.claude_code.frontmatter import read_frontmatter
from skillshelf.agents.claude_code.javascript import to_string
from skillshelf.agents.claude_code.json_files import mapping, sequence
from skillshelf.agents.claude_code.loading import ClaudeSetup
from skillshelf.agents.claude_code.plugins.installed import listed_paths, manifest_path
from skillshelf.model.agent_setup import Setup, children_or_problem
from skillshelf.model.checks import WhatItRuns
from skillshelf.model.disk import Disk, Kind, Reader, is_within, join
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
    when: str
    shown: str
    command: str  # as shell text; empty if it runs none


def _parse_runs(content: bytes) -> WhatItRuns:
    fields, body, _ = read_frontmatter(content.decode("utf-8-sig", "replace"))
    found = sorted((*_INLINE.finditer(body), *_FENCED.finditer(body)), key=lambda match: match.start())
    substitutions = [command for match in found if (command := match[1].strip())]
    hooks = list(_hooks(fields.get("hooks")))
    tools = [tool for item in _as_list(fields.get("allowed-tools")) for tool in _TOOL.findall(to_string(item))]
    return WhatItRuns(
        substitutions=substitutions,
        hooks=[f"{hook.when}: {hook.shown}" for hook in hooks],
        tools=tools,
        agents=[to_string(fields.get("agent") or "general-purpose")] if fields.get("context") == "fork" else [],
        commands=[
            *(["A shell substitution", command] for command in substitutions),
            *([f"Its {hook.when} hook", hook.command] for hook in hooks if hook.command),
            *(["A pre-approved command", shell[1]] for tool in tools if (shell := _SHELL_TOOL.fullmatch(tool))),
        ],
    )


def _hooks(events: Any) -> Iterator[_Started]:
    """A shape that is not understood is shown whole, so that a review misses nothing."""
    for event, groups in events.items() if isinstance(events, dict) else [("hooks", events)]:
        for group in _as_list(groups):
            is_group = isinstance(group, dict) and "hooks" in group
            when = f"{event} ({to_string(group['matcher'])})" if is_group and group.get("matcher") else event
            for hook in _as_list(group["hooks"]) if is_group else [group]:
                command = _command(mapping(hook))
                yield _Started(when, command or json.dumps(hook, ensure_ascii=False), command)


def _command(part: dict[str, Any]) -> str:
    words = (shlex.quote(to_string(word)) for word in sequence(part.get("args")))
    return " ".join([to_string(part["command"]), *words]) if part.get("command") else ""


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value] if value else []


_RUNS = Reader("claude-code runs", WhatItRuns, _parse_runs, FIELDS.limit)


def what_it_runs(disk: Disk, file: str) -> WhatItRuns:
    return disk.read(file, _RUNS)


def plugin_runs(disk: Disk, setup: Setup, key: str, folder: str) -> WhatItRuns:
    plugins = setup.plugins if isinstance(setup, ClaudeSetup) else ()
    parts = _PluginParts(disk, folder, next((plugin.listing for plugin in plugins if plugin.key == key), {}))
    hooks = [hook for events in parts.declared("hooks", "hooks/hooks.json") for hook in _hooks(events)]
    servers = list(parts.servers())
    return WhatItRuns(
        hooks=[f"{hook.when}: {hook.shown}" for hook in hooks],
        servers=[f"{server.when}: {server.shown}" for server in servers],
        agents=list(parts.agents()),
        commands=[
            *([f"The plugin's {hook.when} hook", hook.command] for hook in hooks if hook.command),
            *([f"The plugin's {server.when}", server.command] for server in servers if server.command),
        ],
        unread=parts.unread,
    )


class _PluginParts:
    def __init__(self, disk: Disk, folder: str, listing: dict[str, Any]) -> None:
        self._disk, self._folder = disk, folder
        self.unread: list[list[str]] = []
        manifest = mapping(self._read(manifest_path(folder)))
        self._manifests = manifest, mapping(manifest.get("experimental")), listing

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
        names = [usual, *(name for manifest in self._manifests for name in listed_paths(manifest.get(key)))]
        paths = dict.fromkeys(os.path.normpath(os.path.join(self._folder, name)) for name in names)
        return [path for path in paths if is_within(path, self._folder)]

    def declared(self, key: str, usual: str) -> Iterator[Any]:
        """From the usual file, from the files that a manifest names, and from a manifest itself."""
        inline = (part for manifest in self._manifests for part in _as_list(manifest.get(key)))
        for part in (*map(self._read, self._paths(key, usual)), *inline):
            yield from (item.get(key, item) for item in _as_list(part) if isinstance(item, dict))

    def servers(self) -> Iterator[_Started]:
        """Without the values of their environment and headers, which can be secrets."""
        for key, (kind, usual) in _SERVERS.items():
            for part in map(mapping, self.declared(key, usual)):
                for name, server in ({part.get("name", ""): part} if key == "monitors" else part).items():
                    command, helper = _command(mapping(server)), mapping(server).get("headersHelper")
                    yield _Started(f"{kind} {name}", command or to_string(mapping(server).get("url", "")), command)
                    if isinstance(helper, str):
                        yield _Started(f"{kind} {name}, for its headers", helper, helper)

    def agents(self) -> Iterator[str]:
        for path in self._paths("agents", "agents"):
            if self._disk.kind(path) is Kind.FILE:
                yield path
            names = sorted(children_or_problem(self._disk, path, []))
            yield from (join(path, name) for name in names if name.endswith(".md"))
