"""What a skill or a plugin runs without asking, followed into the scripts that it calls."""

import os
import re
from collections import deque
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from skillshelf.agents import known_agents
from skillshelf.analysis.contents.attachments import is_script
from skillshelf.analysis.contents.downloads import Commands, read_program, read_shell
from skillshelf.formats.encoding import decoded, is_text
from skillshelf.model.checks import WhatItRuns
from skillshelf.model.disk import Disk, Kind, Reader, is_within
from skillshelf.model.errors import UnreadableError
from skillshelf.model.inventory import Inventory, Skill
from skillshelf.model.switches import Plugin

CALLS_LIMIT = 100  # scripts that are followed from one skill or plugin
SCRIPT_BYTES = 300_000
CALLS_BYTES = 1_000_000  # of all those scripts, as parsing is slow
_PATH_PARTS = 12
_NOT_SHELL = (
    ".py", ".js", ".mjs", ".cjs", ".ts", ".mts", ".rb", ".pl", ".php", ".lua", ".go", ".applescript", ".swift", ".rs",
)  # fmt: skip
_OTHER_LANGUAGE = re.compile(rb"#!.*\b(?:python|node|deno|bun|ruby|perl|php|lua|osascript|uv)")


class _Head(NamedTuple):
    is_program: bool
    is_text: bool
    is_shell: bool
    size: int


def _decoded(content: bytes) -> str:
    """A shell runs a script that only starts like UTF-16, so that is read as UTF-8."""
    return decoded(content) if b"\0" in content[:200] else content.decode("utf-8-sig", "replace")


def _head(content: bytes) -> _Head:
    return _Head(content.startswith(b"#!"), is_text(content[:200]), not _OTHER_LANGUAGE.match(content), len(content))


_HEAD = Reader("script head", _Head, _head)
# A script's words can hold secrets.
_SHELL = Reader("shell script", Commands, lambda content: read_shell(_decoded(content)), SCRIPT_BYTES, private=True)
_PROGRAM = Reader("program", Commands, lambda content: read_program(_decoded(content)), SCRIPT_BYTES, private=True)


class Download(NamedTuple):
    starter: str  # such as "A shell substitution"
    words: str
    script: str = ""  # the file that holds the words, if they are not in the starter itself


class Calls(NamedTuple):
    scripts: Sequence[str] = ()  # real paths
    downloads: Sequence[Download] = ()
    unread: Sequence[tuple[str, str]] = ()  # a path, and why


class PluginRuns(NamedTuple):
    plugin: Plugin
    folder: str
    runs: WhatItRuns
    calls: Calls


def labelled(runs: WhatItRuns, calls: Calls) -> list[tuple[str, str]]:
    """Each thing with its kind."""
    lists = {
        "shell substitution": runs.substitutions,
        "hook": runs.hooks,
        "server": runs.servers,
        "script that runs without asking": calls.scripts,
        "agent": runs.agents,
        "pre-approved tool": runs.tools,
    }
    return [(kind, item) for kind, items in lists.items() for item in items]


def skill_runs(disk: Disk, file: str) -> list[tuple[str, WhatItRuns]]:
    """By title. Every known agent is asked, as the skill may be linked into any tomorrow. Raises `UnreadableError`."""
    found = ((agent.title, read(disk, file)) for agent in known_agents().values() if (read := agent.what_it_runs))
    return [(title, runs) for title, runs in found if any(runs)]


def plugins_of(inventory: Inventory, skill: Skill) -> list[Plugin]:
    placed = (placement for placement in skill.placements if placement.source.plugin)
    return list(dict.fromkeys(filter(None, (inventory.switches(p.agent).plugins.get(p.source.plugin) for p in placed))))


def plugin_runs(inventory: Inventory, plugin: Plugin) -> PluginRuns:
    """Agents share one layout for a plugin's hooks and servers, so any that can read it does."""
    disk, folder = inventory.disk, inventory.disk.resolve(plugin.folder)
    read = next(filter(None, (a.plugin_runs for a in (inventory.agents[plugin.agent], *known_agents().values()))))
    runs = read(disk, inventory.setup(plugin.agent), plugin.name, folder)
    return PluginRuns(plugin, folder, runs, follow(disk, runs, [folder], folder))


def follow(disk: Disk, runs: WhatItRuns, bases: Sequence[str], reach: str) -> Calls:
    """Paths are tried against each of `bases`, and none is followed out of them or of `reach`."""
    scripts: list[str] = []
    size = 0
    downloads, unread = [], [(path, why) for path, why in runs.unread]
    waiting = deque((starter, "", read_shell(command)) for starter, command in runs.commands)
    while waiting:
        starter, script, reading = waiting.popleft()
        if reading.download:
            downloads.append(Download(starter, reading.download, script))
        for name in dict.fromkeys((*reading.runs, *reading.names)):
            path = next(_files(disk, name, [os.path.dirname(script), *bases] if script else bases, reach), "")
            if not path or path in scripts:
                continue
            if len(scripts) == CALLS_LIMIT or size > CALLS_BYTES:
                unread.append((path, f"Only {CALLS_LIMIT} scripts are followed, of {CALLS_BYTES:,} bytes in all."))
                continue
            try:
                if called := _read_script(disk, path, name in reading.runs):
                    scripts.append(path)
                    size += disk.own_reading(path, _HEAD).size
                    waiting.append((starter, path, called))
            except UnreadableError as error:
                scripts.append(path)
                unread.append((path, str(error)))
    return Calls(scripts, downloads, unread)


def _read_script(disk: Disk, path: str, is_run: bool) -> Commands | None:
    head = disk.own_reading(path, _HEAD)
    if not (is_run or head.is_program or is_script(path)):
        return None
    if not head.is_text:
        raise UnreadableError("It is a compiled program.")
    return disk.own_reading(path, _SHELL if head.is_shell and not path.lower().endswith(_NOT_SHELL) else _PROGRAM)


def _files(disk: Disk, name: str, bases: Sequence[str], reach: str) -> Iterator[str]:
    """What a variable or the place of an install stands for is not known, so each ending of the path is tried."""
    parts = re.split(r"[/\\]", name.rpartition("=")[2].removesuffix(":*"))[-_PATH_PARTS:]
    for start in range(len(parts)) if "://" not in name and re.fullmatch(r"\w[\w .@+-]{0,200}", parts[-1]) else ():
        for base in bases if parts[start] and "$" not in "".join(parts[start:]) else ():
            path = os.path.normpath(os.path.join(base, *parts[start:]))
            if _is_inside(path, bases, reach) and disk.kind(path) is Kind.FILE:
                yield from (real for real in [disk.resolve(path)] if _is_inside(real, bases, reach))


def _is_inside(path: str, bases: Sequence[str], reach: str) -> bool:
    return any(is_within(path, folder) for folder in (reach, *bases))
