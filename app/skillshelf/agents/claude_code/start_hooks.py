"""Finds the commands that the client runs as a conversation starts. What they print goes to the model."""

import os
from collections.abc import Iterator
from typing import Any

from skillshelf.agents.claude_code.json_files import mapping, read_object, sequence
from skillshelf.agents.claude_code.loading import ClaudeSetup
from skillshelf.agents.claude_code.plugins.installed import Plugin, listed_paths
from skillshelf.model.disk import Disk, Kind
from skillshelf.model.switches import Mention


def start_hooks(setup: ClaudeSetup) -> Iterator[tuple[Mention, tuple[str, ...]]]:
    """Yields each command, with the folders in which the files that it names may lie."""
    if setup.settings.is_on("disableAllHooks"):
        return
    for file, values in setup.settings.layers.items():
        what = f"A SessionStart hook in {setup.workspace.shorten(file)}"
        for command in _commands(values):
            yield Mention(what, command), (setup.workspace.project,)
    for plugin in setup.plugins:
        if plugin.inactive:
            continue
        what = f"A SessionStart hook of the plugin {plugin.key}"
        for values in _hook_tables(setup.disk, plugin):
            for command in _commands(values):
                yield Mention(what, command), (plugin.folder,)


def _hook_tables(disk: Disk, plugin: Plugin) -> Iterator[dict[str, Any]]:
    """Yields the hooks in the manifest itself, in the usual file, and in the files that the manifest names."""
    declared = (plugin.listing | plugin.manifest).get("hooks")
    yield mapping(declared)
    for name in (os.path.join("hooks", "hooks.json"), *listed_paths(declared)):
        path = os.path.join(plugin.folder, name)
        if disk.kind(path) is Kind.FILE:
            yield read_object(disk, path, problems=[]) or {}


def _commands(values: dict[str, Any]) -> Iterator[str]:
    """Yields the commands that run at startup. The events are under `hooks`, or are the values themselves."""
    events = mapping(values.get("hooks", values))
    for group in map(mapping, sequence(events.get("SessionStart"))):
        matcher = str(group.get("matcher") or "*")
        if "startup" not in matcher and "*" not in matcher:
            continue
        for hook in map(mapping, sequence(group.get("hooks"))):
            yield from _command_and_script(hook)


def _command_and_script(hook: dict[str, Any]) -> Iterator[str]:
    """Yields a hook's command, and then the path of the script that it may launch."""
    program = hook.get("command")
    if not isinstance(program, str):
        return
    arguments = [str(argument) for argument in sequence(hook.get("args"))]
    command = " ".join([program, *arguments])
    yield command
    # A launcher is often given the bare name of the script beside it.
    unquoted = command.replace('"', "").replace("'", "")
    launcher, _, script = unquoted.rpartition(" ")
    if "/" in launcher:
        folder = launcher.rpartition("/")[0]
        yield f"{folder}/{script}"
