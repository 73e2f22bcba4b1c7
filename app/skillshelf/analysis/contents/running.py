"""Finds what a skill or a plugin runs without asking, and follows that into the scripts that it calls."""

import os
import re
from collections import deque
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from skillshelf.agents import known_agents
from skillshelf.analysis.contents.attachments import is_script
from skillshelf.analysis.contents.downloads import Commands, read_program, read_shell
from skillshelf.analysis.contents.folder import reach_of
from skillshelf.analysis.contents.secrets import masked
from skillshelf.formats.encoding import decoded, is_text
from skillshelf.model.checks import WhatItRuns
from skillshelf.model.disk import Disk, Kind, Reader, is_within
from skillshelf.model.errors import UnreadableError
from skillshelf.model.inventory import Inventory, Skill
from skillshelf.model.switches import Plugin

CALLS_LIMIT = 100  # scripts that are followed from one skill or plugin
SCRIPT_BYTES = 300_000
CALLS_BYTES = 1_000_000  # of all those scripts, as parsing is slow
PRE_APPROVED = "pre-approved tool"
_HEAD_BYTES = 200
_PATH_PARTS = 12
_FILE_NAME = re.compile(r"\w[\w .@+-]{0,200}")
_OTHER_SUFFIX = re.compile(r"\.(?:py|js|mjs|cjs|ts|mts|rb|pl|php|lua|go|applescript|swift|rs)\Z", re.IGNORECASE)
_OTHER_LANGUAGE = re.compile(rb"#!.*\b(?:python|node|deno|bun|ruby|perl|php|lua|osascript|uv)")


class _Head(NamedTuple):
    """Tells what the first bytes of a file show."""

    is_program: bool
    is_text: bool
    is_shell: bool
    size: int


def _head(content: bytes) -> _Head:
    return _Head(
        is_program=content.startswith(b"#!"),
        is_text=is_text(content[:_HEAD_BYTES]),
        is_shell=not _OTHER_LANGUAGE.match(content),
        size=len(content),
    )


def _decoded(content: bytes) -> str:
    """Returns a script's text. A shell runs one that only starts like UTF-16, so that is read as UTF-8."""
    if b"\0" in content[:_HEAD_BYTES]:
        return decoded(content)
    return content.decode("utf-8-sig", "replace")


_HEAD = Reader("script head", _Head, _head)
# A script's words can hold secrets.
_SHELL = Reader("shell script", Commands, lambda content: read_shell(_decoded(content)), SCRIPT_BYTES, private=True)
_PROGRAM = Reader("program", Commands, lambda content: read_program(_decoded(content)), SCRIPT_BYTES, private=True)


class Download(NamedTuple):
    starter: str  # such as "A shell substitution"
    words: str
    script: str = ""  # the file that holds the words, if they are not in the starter itself


class Calls(NamedTuple):
    """Holds what some commands lead to."""

    scripts: Sequence[str] = ()  # real paths
    downloads: Sequence[Download] = ()
    unread: Sequence[tuple[str, str]] = ()  # a path, and why


class SkillRuns(NamedTuple):
    """Holds what one agent would run of a skill."""

    title: str  # the agent's
    runs: WhatItRuns
    calls: Calls


class PluginRuns(NamedTuple):
    plugin: Plugin
    folder: str
    runs: WhatItRuns
    calls: Calls


def without_keys(commands: Sequence[str]) -> list[str]:
    """Returns hooks or servers without the keys that their arguments and addresses can hold."""
    return [masked(command) for command in commands]


def labelled(runs: WhatItRuns, calls: Calls) -> list[tuple[str, str]]:
    """Returns each thing that can run, after its kind."""
    lists = {
        "shell substitution": runs.substitutions,
        "hook": without_keys(runs.hooks),
        "server": without_keys(runs.servers),
        "script that runs without asking": calls.scripts,
        "agent": runs.agents,
        PRE_APPROVED: runs.tools,
    }
    pairs: list[tuple[str, str]] = []
    for kind, items in lists.items():
        pairs += [(kind, item) for item in items]
    return pairs


def skill_runs(inventory: Inventory, file: str, folder: str, plugins: Sequence[Plugin]) -> list[SkillRuns]:
    """Returns what each agent would run of the skill in this real file and folder. Raises `UnreadableError`.

    Every known agent is asked, as the skill may be linked into any tomorrow.
    """
    disk = inventory.disk
    bases = [folder, *(disk.resolve(plugin.folder) for plugin in plugins)]
    reach = reach_of(folder, inventory.workspace.home)
    found = []
    for agent in known_agents().values():
        if not agent.what_it_runs:
            continue
        runs = agent.what_it_runs(disk, file)
        if any(runs):
            found.append(SkillRuns(agent.title, runs, follow(disk, runs, bases, reach)))
    return found


def plugins_of(inventory: Inventory, skill: Skill) -> list[Plugin]:
    """Returns the installed plugins that bring the skill."""
    plugins = []
    for placement in skill.placements:
        if not placement.source.plugin:
            continue
        plugin = inventory.switches(placement.agent).plugins.get(placement.source.plugin)
        if plugin and plugin not in plugins:
            plugins.append(plugin)
    return plugins


def plugin_runs(inventory: Inventory, plugin: Plugin) -> PluginRuns:
    """Returns a plugin's hooks, servers and agents. Agents share one layout, so any that can read it does."""
    disk = inventory.disk
    folder = disk.resolve(plugin.folder)
    agents = (inventory.agents[plugin.agent], *known_agents().values())
    read = next(agent.plugin_runs for agent in agents if agent.plugin_runs)
    runs = read(disk, inventory.setup(plugin.agent), plugin.name, folder)
    return PluginRuns(plugin, folder, runs, follow(disk, runs, [folder], folder))


def follow(disk: Disk, runs: WhatItRuns, bases: Sequence[str], reach: str) -> Calls:
    """Returns the scripts that the commands call, those that these call in turn, and the downloads in any of them.

    Paths are tried against each of `bases`, and none is followed out of them or of `reach`.
    """
    scripts: list[str] = []
    downloads = []
    unread = [(path, why) for path, why in runs.unread]
    size = 0
    waiting = deque((starter, "", read_shell(command)) for starter, command in runs.commands)
    while waiting:
        starter, script, commands = waiting.popleft()
        if commands.download:
            downloads.append(Download(starter, commands.download, script))
        folders = [os.path.dirname(script), *bases] if script else bases
        for name in dict.fromkeys((*commands.runs, *commands.names)):
            path = _find_file(disk, name, folders, reach)
            if not path or path in scripts:
                continue
            if len(scripts) == CALLS_LIMIT or size > CALLS_BYTES:
                unread.append((path, f"Only {CALLS_LIMIT} scripts are followed, of {CALLS_BYTES:,} bytes in all."))
                continue
            try:
                called = _read_script(disk, path, is_run=name in commands.runs)
            except UnreadableError as error:
                scripts.append(path)
                unread.append((path, str(error)))
                continue
            if called:
                scripts.append(path)
                size += disk.own_reading(path, _HEAD).size
                waiting.append((starter, path, called))
    return Calls(scripts, downloads, unread)


def _read_script(disk: Disk, path: str, is_run: bool) -> Commands | None:
    """Returns the commands in a file, or None if it is only named and is no script."""
    head = disk.own_reading(path, _HEAD)
    if not (is_run or head.is_program or is_script(path)):
        return None
    if not head.is_text:
        raise UnreadableError("It is a compiled program.")
    if head.is_shell and not _OTHER_SUFFIX.search(path):
        return disk.own_reading(path, _SHELL)
    return disk.own_reading(path, _PROGRAM)


def _find_file(disk: Disk, word: str, bases: Sequence[str], reach: str) -> str:
    """Returns the real path of the file that a word of a command names, or nothing."""
    for ending in _endings(word):
        for base in bases:
            path = os.path.normpath(os.path.join(base, *ending))
            if not _is_inside(path, bases, reach) or disk.kind(path) is not Kind.FILE:
                continue
            real = disk.resolve(path)
            if _is_inside(real, bases, reach):
                return real
    return ""


def _endings(word: str) -> Iterator[list[str]]:
    """Yields each ending of a path, longest first, as what a variable or an install's place stands for is not known."""
    path = word.rpartition("=")[2].removesuffix(":*")
    parts = re.split(r"[/\\]", path)[-_PATH_PARTS:]
    if "://" in word or not _FILE_NAME.fullmatch(parts[-1]):
        return
    for start, first in enumerate(parts):
        ending = parts[start:]
        if first and "$" not in "".join(ending):
            yield ending


def _is_inside(path: str, bases: Sequence[str], reach: str) -> bool:
    return any(is_within(path, folder) for folder in (reach, *bases))
