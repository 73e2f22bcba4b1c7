"""The commands that the client runs as a conversation starts. What they print goes to the model."""

import os
from collections.abc import Iterator
from typing import Any

from skillshelf.agents.claude_code.json_files import mapping, read_object, sequence
from skillshelf.agents.claude_code.loading import ClaudeSetup
from skillshelf.agents.claude_code.plugins.installed import listed_paths
from skillshelf.model.disk import Kind
from skillshelf.model.switches import Mention


def start_hooks(setup: ClaudeSetup) -> Iterator[tuple[Mention, tuple[str, ...]]]:
    disk, layers, project = setup.disk, setup.settings.layers, setup.workspace.project
    if setup.settings.is_on("disableAllHooks"):
        return
    for file, values in layers.items():
        what = f"A SessionStart hook in {setup.workspace.shorten(file)}"
        yield from ((Mention(what, command), (project,)) for command in _commands(values))
    for plugin in (plugin for plugin in setup.plugins if not plugin.inactive):
        declared = (plugin.listing | plugin.manifest).get("hooks")
        paths = (os.path.join(plugin.folder, p) for p in (os.path.join("hooks", "hooks.json"), *listed_paths(declared)))
        files = [read_object(disk, path, []) for path in paths if disk.kind(path) is Kind.FILE]
        for values in map(mapping, (declared, *files)):
            what = f"A SessionStart hook of the plugin {plugin.key}"
            yield from ((Mention(what, command), (plugin.folder,)) for command in _commands(values))


def _commands(values: Any) -> Iterator[str]:
    for group in map(mapping, sequence(mapping(values.get("hooks", values)).get("SessionStart"))):
        matcher = str(group.get("matcher") or "*")
        for hook in map(mapping, sequence(group.get("hooks"))) if "startup" in matcher or "*" in matcher else ():
            if isinstance(command := hook.get("command"), str):
                yield (command := " ".join([command, *map(str, sequence(hook.get("args")))]))
                # A launcher is often given the bare name of the script beside it.
                launcher, _, script = command.replace('"', "").replace("'", "").rpartition(" ")
                if "/" in launcher:
                    yield f"{launcher.rpartition('/')[0]}/{script}"
